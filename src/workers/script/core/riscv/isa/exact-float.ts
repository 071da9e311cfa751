// The float instructions that `float.ts` declines, from the bits of their sources to the bits of their result.

import {
  DOUBLE,
  type FloatFormat,
  finite,
  isNan,
  isZero,
  negated,
  type Real,
  SINGLE,
  type SoftFloat,
} from "./soft-float.ts";

const BOX = 0xffff_ffffn << 32n;
const FORMATS: Record<string, FloatFormat> = { s: SINGLE, d: DOUBLE };

const ARITHMETIC: Record<string, (unit: SoftFloat, a: Real, b: Real, c: Real) => Real> = {
  fadd: (unit, a, b) => unit.add(a, b),
  fsub: (unit, a, b) => unit.add(a, negated(b)),
  fmul: (unit, a, b) => unit.multiply(a, b),
  fdiv: (unit, a, b) => unit.divide(a, b),
  fsqrt: (unit, a) => unit.squareRoot(a),
  fmadd: (unit, a, b, c) => unit.add(unit.multiply(a, b), c),
  fmsub: (unit, a, b, c) => unit.add(unit.multiply(a, b), negated(c)),
  fnmsub: (unit, a, b, c) => unit.add(unit.multiply(negated(a), b), c),
  fnmadd: (unit, a, b, c) => unit.add(unit.multiply(negated(a), b), negated(c)),
};

/** `name` is the instruction's, such as `fcvt.w.s`. Sources are whole registers, without a sign. */
export function exactFloat(name: string, unit: SoftFloat, sources: readonly bigint[]): bigint {
  const [operation = "", to = "", from = ""] = name.split(".");
  if (operation === "fcvt") return convert(unit, to, from, sources[0]!);
  const format = FORMATS[to]!;
  const [first, second, third] = sources.map((bits) => unbox(format, bits)) as [bigint, bigint, bigint];
  const [a, b] = [format.unpack(first), format.unpack(second)];
  switch (operation) {
    case "fclass":
      return 1n << BigInt(classOf(a, format));
    case "fsgnj":
      return box(format, first ^ ((first ^ second) & format.sign));
    case "fsgnjn":
      return box(format, first ^ (~(first ^ second) & format.sign));
    case "fsgnjx":
      return box(format, first ^ (second & format.sign));
    // These five come here only with a NaN.
    case "fmin":
    case "fmax":
      unit.hasNan(a, b);
      return box(format, !isNan(a) ? first : !isNan(b) ? second : format.nan);
    case "feq":
      unit.hasNan(a, b);
      return 0n;
    case "flt":
    case "fle":
      unit.invalid();
      return 0n;
    default:
      return box(format, unit.pack(ARITHMETIC[operation]!(unit, a, b, format.unpack(third)), format));
  }
}

function convert(unit: SoftFloat, to: string, from: string, bits: bigint): bigint {
  const [source, target] = [FORMATS[from], FORMATS[to]];
  const value = source ? source.unpack(unbox(source, bits)) : fromInteger(from, bits);
  if (target) return box(target, unit.pack(value, target));
  const width = widthOf(to);
  const least = to.endsWith("u") ? 0n : -1n << BigInt(width - 1);
  return BigInt.asIntN(width, unit.toInteger(value, least, least + (1n << BigInt(width)) - 1n));
}

function fromInteger(type: string, bits: bigint): Real {
  const whole = (type.endsWith("u") ? BigInt.asUintN : BigInt.asIntN)(widthOf(type), bits);
  return finite(whole < 0n, whole < 0n ? -whole : whole);
}

const widthOf = (integer: string) => (integer.startsWith("w") ? 32 : 64);
const box = (format: FloatFormat, bits: bigint) => (format === SINGLE ? BOX | bits : bits);

/** A single that is not under all ones counts as NaN. */
function unbox(format: FloatFormat, bits: bigint): bigint {
  return format === DOUBLE ? bits : bits >= BOX ? bits - BOX : format.nan;
}

/** From 0 for minus infinity up to 7 for plus infinity, then the two kinds of NaN. */
function classOf(a: Real, format: FloatFormat): number {
  if (isNan(a)) return a.kind === "quiet" ? 9 : 8;
  const rank = a.kind === "infinite" ? 3 : isZero(a) ? 0 : a.size < format.unit ? 1 : 2;
  return a.isNegative ? 3 - rank : 4 + rank;
}
