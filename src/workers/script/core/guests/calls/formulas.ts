// Godot's global maths functions, by their numbers in the utility call, with the same bits on every host.

import {
  acos,
  asin,
  atan,
  atan2,
  cos,
  exp,
  log,
  pow,
  sin,
  tan,
} from "../../../../../shared/simulation/math.ts";

export type Formula = (a: number, b: number, c: number, d: number, e: number) => number | boolean;

const TAU = 2 * Math.PI;
const EPSILON = 1e-5;

export const lerp = (from: number, to: number, share: number): number => from + (to - from) * share;
export const clamp = (value: number, least: number, most: number): number =>
  Math.max(least, Math.min(value, most));
const inverseLerp = (from: number, to: number, value: number) => (value - from) / (to - from);
const isNear = (a: number, b: number) =>
  a === b || Math.abs(a - b) < Math.max(EPSILON, EPSILON * Math.abs(a));
const positiveRemainder = (a: number, b: number) => (a % b) + ((a % b) * b < 0 ? b : 0);
const angleDifference = (from: number, to: number) => ((2 * ((to - from) % TAU)) % TAU) - ((to - from) % TAU);
const cube = (value: number) => value * value * value;

export function smoothstep(from: number, to: number, value: number): number {
  if (isNear(from, to)) return from;
  const share = clamp(inverseLerp(from, to, value), 0, 1);
  return share * share * (3 - 2 * share);
}

export const lerpAngle = (from: number, to: number, share: number): number =>
  from + angleDifference(from, to) * share;

function rotateToward(from: number, to: number, step: number): number {
  const turn = angleDifference(from, to);
  return from + clamp(step, Math.abs(turn) - Math.PI, Math.abs(turn)) * (turn >= 0 ? 1 : -1);
}

function ease(given: number, curve: number): number {
  const x = clamp(given, 0, 1);
  if (curve > 0) return curve < 1 ? 1 - pow(1 - x, 1 / curve) : pow(x, curve);
  if (curve === 0) return 0;
  return x < 0.5 ? pow(2 * x, -curve) / 2 : 1 - pow(2 - 2 * x, -curve) / 2;
}

function catmullRom(from: number, to: number, before: number, after: number, t: number): number {
  const [bend, twist] = [2 * before - 5 * from + 4 * to - after, 3 * (from - to) + after - before];
  return from + (t * (to - before + t * (bend + t * twist))) / 2;
}

/** In the order of calls 533 and 534. */
export const LIBRARY: readonly Formula[] = [sin, cos, tan, asin, acos, atan, atan2, pow];

export const FORMULAS: Readonly<Record<number, Formula>> = {
  2: (x) => Math.floor(x),
  3: Math.ceil,
  4: (x) => Math.sign(x) * Math.round(Math.abs(x)),
  5: (x) => Math.sign(x) || 0,
  6: sin,
  7: cos,
  8: tan,
  9: (x) => asin(clamp(x, -1, 1)),
  10: (x) => acos(clamp(x, -1, 1)),
  11: atan,
  12: (x) => (exp(x) - exp(-x)) / 2,
  13: (x) => (exp(x) + exp(-x)) / 2,
  14: (x) => 1 - 2 / (exp(2 * x) + 1),
  15: (x) => Math.sign(x) * log(Math.abs(x) + Math.sqrt(x * x + 1)),
  16: (x) => (x < 1 ? 0 : log(x + Math.sqrt(x * x - 1))),
  17: (x) => log((1 + clamp(x, -1, 1)) / (1 - clamp(x, -1, 1))) / 2,
  18: exp,
  19: log,
  20: (degrees) => degrees * (Math.PI / 180),
  21: (radians) => radians * (180 / Math.PI),
  22: (linear) => (20 * log(linear)) / Math.LN10,
  23: (decibels) => exp((decibels * Math.LN10) / 20),
  24: Number.isNaN,
  25: (x) => Math.abs(x) === Number.POSITIVE_INFINITY,
  26: Number.isFinite,
  27: (x) => Math.abs(x) < EPSILON,
  28: atan2,
  29: pow,
  30: (a, b) => a % b,
  31: positiveRemainder,
  32: (value, step) => (step === 0 ? value : Math.floor(value / step + 0.5) * step),
  33: isNear,
  34: angleDifference,
  35: (value, length) =>
    length === 0 ? 0 : Math.abs(positiveRemainder(value - length, 2 * length) - length),
  36: lerp,
  37: inverseLerp,
  38: smoothstep,
  39: (from, to, step) => (Math.abs(to - from) <= step ? to : from + Math.sign(to - from) * step),
  40: lerpAngle,
  41: rotateToward,
  42: (value, least, most) =>
    isNear(least, most) ? least : least + positiveRemainder(value - least, most - least),
  43: (value, from, to, start, end) => lerp(start, end, inverseLerp(from, to, value)),
  44: catmullRom,
  45: (a, b, c, d, t) => a * cube(1 - t) + 3 * t * (1 - t) * lerp(b, c, t) + d * cube(t),
  46: (a, b, c, d, t) => 3 * lerp(lerp(b - a, c - b, t), lerp(c - b, d - c, t), t),
  55: ease,
};
