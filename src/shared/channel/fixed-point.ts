// A coordinate is a signed low word, plus 10 signed high bits that count in steps of 2^32 units.

import { SkeinError } from "../errors.ts";
import type { Vec3 } from "../vectors.ts";
import { HIGH_BITS, isInWorld, UNITS_PER_METRE, WORLD_RADIUS } from "./record.ts";

const WORD = 2 ** 32;
const SPARE_BITS = 32 - HIGH_BITS;

export function toUnits(metres: number): number {
  return Math.floor(metres * UNITS_PER_METRE + 0.5);
}

/** Within 131 km of the origin, the low words hold it all. False for NaN too. */
export function isNear(x: number, y: number, z: number): boolean {
  return (x | 0) === x && (y | 0) === y && (z | 0) === z;
}

/** The same test on the bits of one 32-bit float, which is cheaper. 0x48000000 is 2^17 m. */
export function isNearFloat(bits: number): boolean {
  return (bits & 0x7fffffff) < 0x48000000;
}

/** `high` holds all three axes. */
export function toMetres(low: number, high: number, axis: number): number {
  return (((high << (SPARE_BITS - axis * HIGH_BITS)) >> SPARE_BITS) * WORD + low) / UNITS_PER_METRE;
}

export function highBits(position: Vec3): number {
  if (isInWorld(position)) {
    return (
      highPart(position.x) | (highPart(position.y) << HIGH_BITS) | (highPart(position.z) << (2 * HIGH_BITS))
    );
  }
  throw new SkeinError(
    "bad-argument",
    `(${position.x}, ${position.y}, ${position.z}) is not a position in the world.`,
    `Keep each coordinate finite and within ${WORLD_RADIUS} m of 0.`,
  );
}

function highPart(metres: number): number {
  const units = toUnits(metres);
  return ((units - (units | 0)) / WORD) & ((1 << HIGH_BITS) - 1);
}
