// Calls on floats and vectors, and the utility call of compiled GDScript.

import { cos, log, sin } from "../../../../../shared/simulation/math.ts";
import { A0 } from "../../riscv/index.ts";
import { describe } from "../describe.ts";
import type { Exchange } from "../exchange.ts";
import { callMethod, parseFloatOrZero, parseInteger } from "../methods.ts";
import { asFloat, asInt, isTrue, textIn, tuple, type Variant, VECTOR3 } from "../variant.ts";
import {
  angleBetween,
  cross,
  difference,
  dot,
  lengthOf,
  normalized,
  type Parts,
  turned,
} from "../vectors.ts";
import { clamp, FORMULAS, type Formula, LIBRARY, lerp, lerpAngle, smoothstep } from "./formulas.ts";
import { type Host, type HostCall, type HostCalls, unknownOperation } from "./host.ts";
import { MOST_PRINTED } from "./values.ts";

const BLENDS: readonly Formula[] = [lerp, smoothstep, clamp, lerpAngle];

const singles = ({ machine }: Exchange, count: number) =>
  Array.from({ length: count }, (_, index) => machine.registers.getFloat32(A0 + index));

function giveSingles({ machine }: Exchange, values: Parts): void {
  for (const [index, value] of values.entries()) machine.registers.setFloat32(A0 + index, value);
}

function calculate({ machine: { registers } }: Exchange, formula: Formula, isSingle: boolean): void {
  const float = (index: number) =>
    isSingle ? registers.getFloat32(A0 + index) : registers.getFloat64(A0 + index);
  const result = Number(formula(float(0), float(1), float(2), float(3), float(4)));
  if (isSingle) registers.setFloat32(A0, result);
  else registers.setFloat64(A0, result);
}

const oneOf =
  (formulas: readonly Formula[], isSingle: boolean): HostCall =>
  (guest) => {
    const formula = formulas[guest.int(0)];
    if (!formula) throw unknownOperation("the maths calls", guest.int(0));
    calculate(guest, formula, isSingle);
  };

function useVector3(guest: Exchange, operation: number): unknown {
  const read = (register: number) => guest.readTuple(guest.address(register), VECTOR3).parts;
  const self = read(0);
  switch (operation) {
    case 1:
      return giveSingles(guest, [lengthOf(self)]);
    case 2:
      return guest.writeTuple(guest.address(0), tuple(VECTOR3, normalized(self)));
    case 3:
      return giveSingles(guest, [dot(self, read(1))]);
    case 4:
      return guest.writeTuple(guest.address(3), tuple(VECTOR3, cross(self, read(1))));
    case 5:
      return giveSingles(guest, [lengthOf(difference(self, read(1)))]);
    case 6:
      return giveSingles(guest, [dot(difference(self, read(1)), difference(self, read(1)))]);
    case 7:
      return giveSingles(guest, [angleBetween(self, read(1))]);
    case 11:
      return giveSingles(guest, self.map(Math.floor));
    default:
      throw unknownOperation("Vector3", operation);
  }
}

function useUtility(guest: Exchange, host: Host, operation: number): unknown {
  const { handles, machine } = guest;
  const convert = (change: (value: Variant, text: string | undefined) => Variant) => {
    const [value = null] = guest.variants(2, 1);
    handles.spend(textIn(value)?.length ?? 0);
    guest.put(1, change(value, textIn(value)));
  };
  const chance = (formula: Formula) => calculate(guest, formula, false);
  switch (operation) {
    case 0:
      return guest.put(
        1,
        guest
          .variants(2, MOST_PRINTED)
          .map((value) => describe(value, handles))
          .join(""),
      );
    case 1:
      return convert((value, text) => callMethod(value, text === undefined ? "size" : "length", [], handles));
    case 47:
      return convert((value, text) => (text === undefined ? asInt(value) : parseInteger(text)));
    case 48:
      return convert((value, text) => (text === undefined ? asFloat(value) : parseFloatOrZero(text)));
    case 49:
      return convert(isTrue);
    case 50:
      return chance(() => host.random());
    case 51:
      return chance((from, to) => lerp(from, to, host.random()));
    case 52:
      return chance(
        (mean, spread) =>
          mean + spread * Math.sqrt(-2 * log(1 - host.random())) * cos(2 * Math.PI * host.random()),
      );
    case 53:
      return guest.give(host.random() * 2 ** 32);
    case 54: {
      const [a, b] = [machine.registers.getBigInt64(A0 + 1), machine.registers.getBigInt64(A0 + 2)];
      const [least, most] = a < b ? [a, b] : [b, a];
      return guest.give(least + (((most - least + 1n) * BigInt(host.random() * 2 ** 32)) >> 32n));
    }
  }
  const formula = FORMULAS[operation];
  if (!formula) throw unknownOperation("GDScript's global functions", operation);
  return calculate(guest, formula, false);
}

export const MATHS_CALLS: HostCalls = {
  513: (guest) =>
    giveSingles(
      guest,
      [sin, cos].map((wave) => wave(singles(guest, 1)[0]!)),
    ),
  514: (guest) => giveSingles(guest, [lengthOf(singles(guest, 2))]),
  515: (guest) => giveSingles(guest, normalized(singles(guest, 2))),
  516: (guest) => giveSingles(guest, turned(singles(guest, 2), singles(guest, 3)[2]!)),
  533: oneOf(LIBRARY, true),
  534: oneOf(LIBRARY, false),
  535: oneOf(BLENDS, true),
  536: oneOf(BLENDS, false),
  537: (guest) => useVector3(guest, guest.int(2)),
  549: (guest, host) => useUtility(guest, host, guest.int(0)),
};
