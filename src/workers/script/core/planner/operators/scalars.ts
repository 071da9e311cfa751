// The operators on numbers, truth and order. Each one's parameters say how many operands it has.

import { float, integer, isInteger, isLess, isSmall, longOf, numberOf, type Value } from "../values.ts";

export type Operator = (...operands: Value[]) => Value;

const real = (run: (a: number) => number) => (a: Value) => float(run(numberOf(a)));
const bits = (a: Value) => (isSmall(a) ? (a as number) | 0 : Number(BigInt.asIntN(32, longOf(a))));
const saturate = (a: number) => (a < 0 ? 0 : Math.min(a, 1));

/** What is left when the operands are not small integers with a small result. */
function widely(a: Value, b: Value, exact: (a: bigint, b: bigint) => bigint, result: number): Value {
  return isInteger(a) && isInteger(b) ? integer(exact(longOf(a), longOf(b))) : float(result);
}

/** Adding 0 turns -0, which no integer is, into 0. */
function add(a: Value, b: Value): Value {
  const sum = numberOf(a) + numberOf(b);
  return isSmall(a) && isSmall(b) && isSmall(sum) ? sum + 0 : widely(a, b, (x, y) => x + y, sum);
}

function sub(a: Value, b: Value): Value {
  const rest = numberOf(a) - numberOf(b);
  return isSmall(a) && isSmall(b) && isSmall(rest) ? rest + 0 : widely(a, b, (x, y) => x - y, rest);
}

function mul(a: Value, b: Value): Value {
  const product = numberOf(a) * numberOf(b);
  return isSmall(a) && isSmall(b) && isSmall(product) ? product + 0 : widely(a, b, (x, y) => x * y, product);
}

function div(a: Value, b: Value): Value {
  if (numberOf(b) === 0) return null;
  const ratio = numberOf(a) / numberOf(b);
  return isSmall(a) && isSmall(b) ? Math.trunc(ratio) + 0 : widely(a, b, (x, y) => x / y, ratio);
}

function rem(a: Value, b: Value): Value {
  if (numberOf(b) === 0) return isInteger(a) && isInteger(b) ? 0 : float(0);
  const rest = numberOf(a) % numberOf(b);
  return isSmall(a) && isSmall(b) ? rest + 0 : widely(a, b, (x, y) => x % y, rest);
}

const neg = (a: Value) => (isInteger(a) ? sub(0, a) : float(-numberOf(a)));

/** C's, which differs from JavaScript's at 1 and -1. */
function pow(base: number, power: number): number {
  return base === 1 || (base === -1 && Math.abs(power) === Infinity) ? 1 : base ** power;
}

function smoothStep(from: number, to: number, at: number): number {
  const share = saturate((at - Math.min(from, to)) / Math.abs(to - from));
  return share * share * (3 - 2 * share);
}

function countOnes(word: number): number {
  let ones = 0;
  for (let left = word; left !== 0; left &= left - 1) ones++;
  return ones;
}

const OF_MATH = [
  ...(["floor", "ceil", "sqrt", "cbrt", "exp", "log", "log2", "log10"] as const),
  ...([
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "sinh",
    "cosh",
    "tanh",
    "asinh",
    "acosh",
    "atanh",
  ] as const),
];

export const SCALAR_OPERATORS: Record<string, Operator> = {
  min: (a, b) => (isLess(a, b) ? a : b),
  max: (a, b) => (isLess(b, a) ? a : b),
  clamp: (a, low, high) => (isLess(a, low) ? low : isLess(high, a) ? high : a),

  add,
  sub,
  mul,
  div,
  rem,
  neg,
  abs: (a) => (isInteger(a) ? (numberOf(a) < 0 ? neg(a) : a) : float(Math.abs(numberOf(a)))),
  sign: (a) => (isInteger(a) ? Math.sign(numberOf(a)) : float(Math.sign(numberOf(a)) || 0)),

  not: (a) => (isInteger(a) ? ~bits(a) : a !== true),
  xor: (a, b) => (isInteger(a) && isInteger(b) ? bits(a) ^ bits(b) : (a === true) !== (b === true)),

  ...Object.fromEntries(OF_MATH.map((name) => [name, real(Math[name])])),
  round: real((a) => (a < 0 ? -Math.round(-a) : Math.round(a))),
  trunc: (a) => (isInteger(a) ? a : float(Math.trunc(numberOf(a)))),
  fract: real((a) => a - Math.floor(a)),
  saturate: real(saturate),
  mix: (a, b, c) => float((1 - numberOf(c)) * numberOf(a) + numberOf(c) * numberOf(b)),
  smoothStep: (a, b, c) => float(smoothStep(numberOf(a), numberOf(b), numberOf(c))),
  pow: (a, b) => float(pow(numberOf(a), numberOf(b))),
  atan2: (a, b) => float(Math.atan2(numberOf(a), numberOf(b))),
  deg: real((a) => a * (180 / Math.PI)),
  rad: real((a) => a * (Math.PI / 180)),
  isNaN: (a) => Number.isNaN(numberOf(a)),
  isInf: (a) => Math.abs(numberOf(a)) === Infinity,
  E: () => Math.E,
  Pi: () => Math.PI,
  Tau: () => 2 * Math.PI,
  Inf: () => Infinity,
  NaN: () => NaN,

  asr: (a, b) => bits(a) >> bits(b),
  lsl: (a, b) => bits(a) << bits(b),
  clz: (a) => Math.clz32(bits(a)),
  ctz: (a) => 32 - Math.clz32(~bits(a) & (bits(a) - 1)),
  popcnt: (a) => countOnes(bits(a)),

  boolToInt: (a) => Number(a === true),
  boolToFloat: (a) => float(Number(a === true)),
  intToBool: (a) => isInteger(a) && numberOf(a) !== 0,
  intToFloat: real((a) => a),
  // What does not fit becomes the least integer, as on x86.
  floatToInt: (a) => integer(Math.abs(numberOf(a)) < 2 ** 63 ? BigInt(Math.trunc(numberOf(a))) : 1n << 63n),
  floatToBool: (a) => numberOf(a) !== 0,
};
