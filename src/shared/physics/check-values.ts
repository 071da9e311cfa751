// Each check names the call that was given the value, and returns a copy that the caller cannot change.

import { SkeinError } from "../errors.ts";
import type { Quat, RotationLike, Vec3, VectorLike } from "../vectors.ts";

/** Engines work in single precision, which is good to a centimetre here. */
export const MAX_COORDINATE = 100_000;
export const MIN_SIZE = 0.0001;
export const MAX_SPEED = 100_000;
export const MAX_FORCE = 1e12;

export function refusal(call: string, problem: string, fix: string): SkeinError {
  return new SkeinError("bad-argument", `${call}: ${problem}.`, fix);
}

const shown = (value: unknown) => (typeof value === "string" ? `"${value.slice(0, 40)}"` : String(value));

export function number(call: string, name: string, value: unknown, min: number, max: number): number {
  if (typeof value === "number" && value >= min && value <= max) return value;
  throw refusal(call, `${name} is ${shown(value)}`, `Give a number from ${min} to ${max}.`);
}

export function integer(call: string, name: string, value: unknown, min: number, max: number): number {
  if (Number.isInteger(value)) return number(call, name, value, min, max);
  throw refusal(call, `${name} is ${shown(value)}`, `Give a whole number from ${min} to ${max}.`);
}

export function size(call: string, name: string, value: unknown): number {
  return number(call, name, value, MIN_SIZE, MAX_COORDINATE);
}

export function flag(call: string, name: string, value: unknown): boolean {
  if (typeof value === "boolean") return value;
  throw refusal(call, `${name} is ${shown(value)}`, "Give true or false.");
}

export function choice<Choice>(call: string, name: string, value: Choice, all: readonly Choice[]): Choice {
  if (all.includes(value)) return value;
  throw refusal(call, `${name} is ${shown(value)}`, `Use one of ${all.join(", ")}.`);
}

/** A mistyped key would otherwise do nothing, and say nothing. */
export function keys(call: string, name: string, value: unknown, known: readonly string[]): void {
  if (typeof value !== "object" || value === null) {
    throw refusal(call, `${name} is ${shown(value)}`, `Give an object with some of ${known.join(", ")}.`);
  }
  for (const key in value) {
    if (!known.includes(key))
      throw refusal(call, `${name} has ${shown(key)}`, `It may have ${known.join(", ")}.`);
  }
}

function component(value: VectorLike | RotationLike, index: number, key: keyof Quat): unknown {
  return (value as Partial<Quat> | undefined)?.[key] ?? (value as ArrayLike<number> | undefined)?.[index];
}

const isWithin = (value: unknown, limit: number): value is number =>
  typeof value === "number" && Math.abs(value) <= limit;

export function vector(
  call: string,
  name: string,
  value: VectorLike,
  limit = MAX_COORDINATE,
  out: Vec3 = { x: 0, y: 0, z: 0 },
): Vec3 {
  const x = component(value, 0, "x");
  const y = component(value, 1, "y");
  const z = component(value, 2, "z");
  if (!(isWithin(x, limit) && isWithin(y, limit) && isWithin(z, limit))) {
    const fix = `Give { x, y, z } or [x, y, z], each within ${limit} of 0.`;
    throw refusal(call, `${name} is (${shown(x)}, ${shown(y)}, ${shown(z)})`, fix);
  }
  out.x = x;
  out.y = y;
  out.z = z;
  return out;
}

export function direction(call: string, name: string, value: VectorLike, out?: Vec3): Vec3 {
  const unit = vector(call, name, value, MAX_FORCE, out);
  const length = Math.sqrt(unit.x * unit.x + unit.y * unit.y + unit.z * unit.z);
  if (length < 1e-9) throw refusal(call, `${name} has no length`, "Give a vector other than (0, 0, 0).");
  unit.x /= length;
  unit.y /= length;
  unit.z /= length;
  return unit;
}

export function rotation(
  call: string,
  name: string,
  value: RotationLike,
  out: Quat = { x: 0, y: 0, z: 0, w: 1 },
): Quat {
  const x = component(value, 0, "x") as number;
  const y = component(value, 1, "y") as number;
  const z = component(value, 2, "z") as number;
  const w = component(value, 3, "w") as number;
  const length = Math.sqrt(x * x + y * y + z * z + w * w);
  if (!(length > 1e-6 && length < 1e6)) {
    const given = [x, y, z, w].map(shown).join(", ");
    throw refusal(call, `${name} is (${given})`, "Give a quaternion, as { x, y, z, w } or [x, y, z, w].");
  }
  out.x = x / length;
  out.y = y / length;
  out.z = z / length;
  out.w = w / length;
  return out;
}

/** How many items of `stride` numbers an array holds. */
export function itemCount(
  call: string,
  name: string,
  values: ArrayLike<number> | undefined,
  stride: number,
  min: number,
  max: number,
): number {
  const count = (values?.length ?? Number.NaN) / stride;
  if (Number.isInteger(count) && count >= min && count <= max) return count;
  const wanted = min === max ? min : `from ${min} to ${max}`;
  const problem = values?.length === undefined ? "is not an array" : `has ${values.length} numbers`;
  throw refusal(
    call,
    `${name} ${problem}`,
    `Give ${wanted} items, of ${stride} number${stride > 1 ? "s" : ""} each.`,
  );
}

export function floats(call: string, name: string, values: ArrayLike<number>, limit: number): Float32Array {
  const copy = new Float32Array(values);
  for (let at = 0; at < copy.length; at++) {
    if (!(Math.abs(copy[at]!) <= limit)) number(call, `${name}[${at}]`, values[at], -limit, limit);
  }
  return copy;
}
