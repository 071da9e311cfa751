// Godot's operators on Variants, by their numbers. Undefined means that one does not apply to those types.

import { pow } from "../../../../shared/simulation/math.ts";
import { quote } from "../../../../shared/wording.ts";
import { describe } from "./describe.ts";
import { appended } from "./text.ts";
import {
  asFloat,
  asInt,
  badCall,
  FIELDS,
  ITEM_BYTES,
  isDictionary,
  isList,
  isNumeric,
  isTrue,
  isTuple,
  isWholeTuple,
  keyOf,
  type Meter,
  QUATERNION,
  type Tuple,
  textIn,
  tuple,
  typeOf,
  type Variant,
  VECTOR2,
  VECTOR3,
  VECTOR4,
} from "./variant.ts";
import { quaternionProduct, rotate } from "./vectors.ts";

type Operator = (a: Variant, b: Variant, meter: Meter) => Variant | undefined;
type OnInts = (a: bigint, b: bigint) => bigint | undefined;

export function areEqual(a: Variant, b: Variant, meter: Meter): boolean {
  if (isNumeric(a) && isNumeric(b)) return compare(a, b, meter) === 0;
  return keyOf(a, meter) === keyOf(b, meter);
}

/** Below 0, 0 or above; NaN for floats with no order. */
export function compare(a: Variant, b: Variant, meter: Meter): number | undefined {
  const order = <Value>(x: Value, y: Value) => (x < y ? -1 : x > y ? 1 : x === y ? 0 : Number.NaN);
  if (isNumeric(a) && isNumeric(b)) return typeof a === typeof b ? order(a, b) : order(Number(a), Number(b));
  const [first, second] = [textIn(a), textIn(b)];
  if (first !== undefined && second !== undefined) {
    meter.spend(Math.min(first.length, second.length) >> 3);
    return order(first, second);
  }
  if (typeof a === "boolean" && typeof b === "boolean") return order(a, b);
  if (!isTuple(a) || !isTuple(b) || a.type !== b.type) return undefined;
  return a.parts.map((part, index) => order(part, b.parts[index]!)).find((each) => each !== 0) ?? 0;
}

const ordering =
  (test: (order: number) => boolean): Operator =>
  (a, b, meter) => {
    const order = compare(a, b, meter);
    return order === undefined ? undefined : test(order);
  };

const bitwise =
  (onInts: OnInts): Operator =>
  (a, b) => {
    const result = typeof a === "bigint" && typeof b === "bigint" ? onInts(a, b) : undefined;
    return result === undefined ? undefined : BigInt.asIntN(64, result);
  };

/** On numbers, and part by part on vectors. Those that `scale` also take a vector and a number. */
function arithmetic(onInts: OnInts, onFloats: (a: number, b: number) => number, scales = false): Operator {
  return (a, b, meter) => {
    if (typeof a === "bigint" && typeof b === "bigint") return bitwise(onInts)(a, b, meter);
    if (isNumeric(a) && isNumeric(b)) return onFloats(Number(a), Number(b));
    const shape = isTuple(a) ? a : isTuple(b) ? b : undefined;
    if (!shape || !(typeOf(a) === typeOf(b) || (scales && (isNumeric(a) || isNumeric(b))))) return undefined;
    const part = (value: Variant, index: number) => (isTuple(value) ? value.parts[index]! : Number(value));
    const becomesFloat = isWholeTuple(shape.type) && (typeof a === "number" || typeof b === "number");
    const type = becomesFloat ? [VECTOR2, VECTOR3, VECTOR4][FIELDS[shape.type]!.length - 2]! : shape.type;
    return tuple(
      type,
      shape.parts.map((_, index) => onFloats(part(a, index), part(b, index))),
    );
  };
}

const sum = arithmetic(
  (a, b) => a + b,
  (a, b) => a + b,
);
const product = arithmetic(
  (a, b) => a * b,
  (a, b) => a * b,
  true,
);
const remainder = arithmetic(
  (a, b) => (b ? a % b : undefined),
  (a, b) => a % b,
  true,
);

const difference = arithmetic(
  (a, b) => a - b,
  (a, b) => a - b,
);

/** godot-sandbox's GDScript compiler writes `-vector` as `0 - vector`. */
const subtract: Operator = (a, b, meter) =>
  a === 0n && isTuple(b) ? product(b, -1n, meter) : difference(a, b, meter);

const add: Operator = (a, b, meter) => {
  const [first, second] = [textIn(a), textIn(b)];
  if (first !== undefined && second !== undefined) {
    meter.spend(first.length + second.length);
    return appended(first, second);
  }
  if (!isList(a) || !isList(b) || a.type !== b.type) return sum(a, b, meter);
  meter.spend(ITEM_BYTES * (a.items.length + b.items.length));
  return { type: a.type, items: a.items.concat(b.items) };
};

const multiply: Operator = (a, b, meter) => {
  if (typeOf(a) !== QUATERNION || !isTuple(b)) return product(a, b, meter);
  const { parts } = a as Tuple;
  if (b.type === VECTOR3) return tuple(VECTOR3, rotate(parts, b.parts));
  return b.type === QUATERNION ? tuple(QUATERNION, quaternionProduct(parts, b.parts)) : undefined;
};

/** `"%d of %s" % [3, "them"]`, with widths and decimals. */
function format(pattern: string, given: Variant, meter: Meter): string {
  const values = isList(given) ? given.items : [given];
  let used = 0;
  meter.spend(pattern.length);
  return pattern.replace(
    /%([-0]?)(\d{0,3})(?:\.(\d\d?))?(.?)/gs,
    (whole, flag, width, decimals = "6", kind) => {
      if (kind === "%") return "%";
      if (!/[sdfx]/.test(kind)) throw badCall(`used the format ${quote(whole)}, which needs Godot`);
      const value = values[used++];
      if (value === undefined) throw badCall("gave too few values for a format");
      meter.spend(ITEM_BYTES + Number(width) + Number(decimals));
      const shown =
        kind === "s"
          ? describe(value, meter)
          : kind === "f"
            ? asFloat(value).toFixed(Number(decimals))
            : asInt(value).toString(kind === "x" ? 16 : 10);
      if (flag === "-") return shown.padEnd(Number(width));
      return flag === "0"
        ? shown.padStart(Number(width), "0").replace(/^(0+)-/, "-$1")
        : shown.padStart(Number(width));
    },
  );
}

function wholePower(base: bigint, power: bigint): bigint {
  if (power < 0n) return base * base === 1n ? (power & 1n ? base : 1n) : 0n;
  let result = 1n;
  for (let left = power, square = base; left > 0n; left >>= 1n, square = BigInt.asIntN(64, square * square))
    if (left & 1n) result = BigInt.asIntN(64, result * square);
  return result;
}

export function indexIn(items: readonly Variant[], wanted: Variant, meter: Meter, from = 0): number {
  const key = keyOf(wanted, meter);
  for (let at = from; at < items.length; at++) if (keyOf(items[at] as Variant, meter) === key) return at;
  return -1;
}

/** Searching can take the product of the lengths. */
export function spendOnSearch(within: string, wanted: string, meter: Meter): void {
  meter.spend(within.length * (1 + (wanted.length >> 8)));
}

const isIn: Operator = (a, b, meter) => {
  if (isList(b)) return indexIn(b.items, a, meter) >= 0;
  if (isDictionary(b)) return b.entries.has(keyOf(a, meter));
  const [wanted, within] = [textIn(a), textIn(b)];
  if (wanted === undefined || within === undefined) return undefined;
  spendOnSearch(within, wanted, meter);
  return within.includes(wanted);
};

export const OPERATORS: readonly Operator[] = [
  areEqual,
  (a, b, meter) => !areEqual(a, b, meter),
  ordering((order) => order < 0),
  ordering((order) => order <= 0),
  ordering((order) => order > 0),
  ordering((order) => order >= 0),
  add,
  subtract,
  multiply,
  arithmetic(
    (a, b) => (b ? a / b : undefined),
    (a, b) => a / b,
    true,
  ),
  (a, _, meter) => product(a, -1n, meter),
  (a, _, meter) => product(a, 1n, meter),
  (a, b, meter) => (typeof a === "string" ? format(a, b, meter) : remainder(a, b, meter)),
  arithmetic(wholePower, pow),
  bitwise((a, b) => (b < 0n ? undefined : a << (b & 63n))),
  bitwise((a, b) => (b < 0n ? undefined : a >> (b & 63n))),
  bitwise((a, b) => a & b),
  bitwise((a, b) => a | b),
  bitwise((a, b) => a ^ b),
  (a) => (typeof a === "bigint" ? ~a : undefined),
  (a, b) => isTrue(a) && isTrue(b),
  (a, b) => isTrue(a) || isTrue(b),
  (a, b) => isTrue(a) !== isTrue(b),
  (a) => !isTrue(a),
  isIn,
];

/** Negate, plus, `~` and `not`, whose second operand may be anything. */
export const UNARY_OPERATORS: readonly number[] = [10, 11, 19, 23];
