// taskweft's values. It tells integers from floats, and JavaScript does not. So a `number` is an integer if it
// is a safe one and else a float, and the two rare cases that this leaves out are boxed.

import { MAX_ITEMS, MAX_NESTING, type PlanValue } from "../../../../shared/planner/terms.ts";

export class Boxed {
  constructor(
    readonly number: number,
    /** An integer of over 53 bits. Undefined for a float with no fraction. */
    readonly long?: bigint,
  ) {}
}

export type Value = null | boolean | number | string | Boxed | readonly Value[] | Map<string, Value>;

/** Ends a search that would take too much time or memory. */
export class LimitReached {
  constructor(readonly reason: string) {}
}

export const isList = Array.isArray as (value: unknown) => value is readonly Value[];
export const isSmall = Number.isSafeInteger as (value: unknown) => boolean;

export function isInteger(value: Value): boolean {
  return isSmall(value) || (value instanceof Boxed && value.long !== undefined);
}

export function float(number: number): Value {
  return isSmall(number) ? new Boxed(number) : number;
}

/** It wraps at 64 bits. */
export function integer(exact: bigint): Value {
  const long = BigInt.asIntN(64, exact);
  const number = Number(long);
  return isSmall(number) ? number : new Boxed(number, long);
}

/** 0 for anything but a number. */
export function numberOf(value: Value): number {
  if (typeof value === "number") return value;
  return value instanceof Boxed ? value.number : 0;
}

/** 0 for anything but an integer. */
export function longOf(value: Value): bigint {
  if (value instanceof Boxed) return value.long ?? 0n;
  return isSmall(value) ? BigInt(value as number) : 0n;
}

export function isEqual(a: Value, b: Value): boolean {
  if (typeof a !== "object" && typeof b !== "object") return a === b;
  if (isList(a)) return isList(b) && a.length === b.length && a.every((item, at) => isEqual(item, b[at]!));
  return a === null
    ? b === null
    : rankOf(a) === NUMBER && rankOf(b) === NUMBER && numberOf(a) === numberOf(b);
}

const NUMBER = 2;

function rankOf(value: Value): number {
  if (value === null) return 0;
  if (typeof value === "boolean") return 1;
  if (typeof value === "number" || value instanceof Boxed) return NUMBER;
  if (typeof value === "string") return 3;
  return isList(value) ? 4 : 5;
}

export function isLess(a: Value, b: Value): boolean {
  if (typeof a === "number" && typeof b === "number") return a < b;
  if (typeof a === "string" && typeof b === "string") {
    // In the order of UTF-8's bytes, which is not that of UTF-16's units.
    let at = 0;
    while (at < a.length && a.charCodeAt(at) === b.charCodeAt(at)) at++;
    return (a.codePointAt(at) ?? -1) < (b.codePointAt(at) ?? -1);
  }
  return rankOf(a) === rankOf(b) ? numberOf(a) < numberOf(b) : rankOf(a) < rankOf(b);
}

export function textOf(value: Value): string {
  if (typeof value === "string") return value;
  if (typeof value === "number") return isSmall(value) ? `${value}` : floatText(value);
  if (value === null) return "nil";
  if (value instanceof Boxed) return value.long === undefined ? floatText(value.number) : `${value.long}`;
  if (isList(value)) return `[${value.map(textOf).join(", ")}]`;
  if (value instanceof Map)
    return `{${[...value].map(([key, item]) => `${key}: ${textOf(item)}`).join(", ")}}`;
  return `${value}`;
}

/** C's `%g`. */
function floatText(number: number): string {
  if (Number.isNaN(number)) return "nan";
  const sign = number < 0 || Object.is(number, -0) ? "-" : "";
  if (!Number.isFinite(number)) return `${sign}inf`;
  // C rounds an exact tie to even, and JavaScript rounds it up.
  const exact = Math.abs(number).toExponential(40);
  const isTieDown = /^.{6}[02468]50+e/.test(exact);
  const rounded = isTieDown ? exact.replace(/50+e/, "e") : Math.abs(number).toExponential(5);
  const [digits, power] = rounded.split("e").map(Number) as [number, number];
  if (power >= -4 && power < 6) return `${sign}${Number(rounded)}`;
  return `${sign}${digits}e${power < 0 ? "-" : "+"}${`${Math.abs(power)}`.padStart(2, "0")}`;
}

export function toPlain(value: Value): PlanValue {
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof Boxed) return value.number;
  if (isList(value)) return value.map(toPlain);
  return Object.fromEntries([...value].map(([key, item]) => [key, toPlain(item)]));
}

export function fromPlain(value: PlanValue): Value {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(fromPlain);
  return new Map(Object.entries(value).map(([key, item]) => [key, fromPlain(item)]));
}

/** Whether a value is within the limits on items and nesting. It looks no further than those. */
export function fits(value: Value): boolean {
  let items = 0;
  const check = (inner: Value, depth: number): boolean => {
    if (items++ > MAX_ITEMS || depth > MAX_NESTING) return false;
    const list = inner instanceof Map ? [...inner.values()] : inner;
    return !isList(list) || list.every((item) => check(item, depth + 1));
  };
  return check(value, 0);
}
