// How godot-sandbox passes arguments: in registers by the type of each value, or boxed, as pointers to Variants.

import { SkeinError } from "../../../../shared/errors.ts";
import { A0, A7 } from "../riscv/index.ts";
import { type Exchange, isInlineTuple, PAYLOAD, VARIANT_BYTES } from "./exchange.ts";
import {
  FLOAT,
  INT,
  isTuple,
  NIL,
  OBJECT,
  RECT2,
  RECT2I,
  TYPE_NAMES,
  typeOf,
  type Variant,
  VECTOR2,
} from "./variant.ts";

export const MOST_PASSED = 16;

/** What a registered function declares. A `Variant` is boxed, and has no type. */
export interface Parameter {
  readonly type: number | undefined;
  readonly isBoxed: boolean;
}

export function parseParameters(declaration: string): Parameter[] {
  return declaration
    .split(",")
    .filter((part) => !/^\s*(void)?\s*$/.test(part))
    .map((part) => {
      const word = /(?!const\b)\b\w+/.exec(part)?.[0] ?? "";
      return { type: typeCalled(word), isBoxed: word === "Variant" };
    });
}

function typeCalled(word: string): number | undefined {
  if (word === "double") return FLOAT;
  if (/^(u?int\d*(_t)?|long|short|unsigned|size_t)$/.test(word)) return INT;
  if (/^Node([23]D)?$/.test(word)) return OBJECT;
  return TYPE_NAMES.includes(word) ? TYPE_NAMES.indexOf(word) : undefined;
}

/** After `beginCall`. Gives the address of the Variant for the result. */
export function passArguments(
  guest: Exchange,
  values: readonly Variant[],
  isBoxed: (index: number) => boolean,
): number {
  const { machine, memory } = guest;
  const { registers } = machine;
  const result = machine.push(VARIANT_BYTES * (1 + values.length));
  memory.setInt32(result, NIL);
  registers.set(A0, result);
  let [integer, float] = [A0 + 1, A0];
  const onStack: number[] = [];
  for (let index = 0; index < values.length; index++) {
    const value = values[index] as Variant;
    const [type, box] = [typeOf(value), result + VARIANT_BYTES * (1 + index)];
    const isInRegisters = type !== NIL && type !== RECT2 && type !== RECT2I && !isBoxed(index);
    if (!isInRegisters) {
      guest.write(box, value);
      if (integer <= A7) registers.set(integer++, box);
      else onStack.push(box);
    } else if (typeof value === "number") registers.setFloat64(inRange(float++), value);
    else if (typeof value === "bigint") registers.set(inRange(integer++), value);
    else if (isTuple(value) && type === VECTOR2)
      for (const part of value.parts) registers.setFloat32(inRange(float++), part);
    else {
      // The registers get the payload of its Variant.
      memory.setAddress(box + PAYLOAD + 8, 0);
      guest.write(box, value);
      const words = isInlineTuple(type) && isTuple(value) && value.parts.length > 2 ? 2 : 1;
      for (let word = 0; word < words; word++)
        registers.set(inRange(integer++), memory.getBigInt64(box + PAYLOAD + 8 * word));
    }
  }
  const stack = machine.push(8 * onStack.length);
  for (const [index, box] of onStack.entries()) memory.setAddress(stack + 8 * index, box);
  return result;
}

function inRange(register: number): number {
  if (register <= A7) return register;
  throw new SkeinError(
    "bad-argument",
    "These arguments need more registers than there are.",
    "Pass fewer, or box them.",
  );
}
