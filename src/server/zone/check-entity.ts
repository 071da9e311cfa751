import { SkeinError } from "../../shared/errors.ts";
import type { Vec3 } from "../../shared/vectors.ts";
import type { EntityState, WireLimits } from "../../shared/wire/encode.ts";

type CheckedField = Exclude<keyof EntityState, "payload" | "reset">;

/** The first field that the wire cannot carry, or null. Allocates nothing. */
export function findBadField(entity: EntityState, limits: WireLimits): CheckedField | null {
  if (!isWhole(entity.id, limits.maxId)) return "id";
  if (!isWhole(entity.class, 0xff)) return "class";
  if (!isWhole(entity.owner, 0xffff)) return "owner";
  if (!isWhole(entity.flags, 0xff)) return "flags";
  if (!isWithin(entity.position, limits.maxCoordinate)) return "position";
  if (!isWithin(entity.velocity, Number.MAX_VALUE)) return "velocity";
  if (!isWithin(entity.acceleration, Number.MAX_VALUE)) return "acceleration";
  if (!isWithin(entity.rotation, Number.MAX_VALUE) || !Number.isFinite(entity.rotation.w)) return "rotation";
  return null;
}

export function explainBadField(
  field: CheckedField,
  entity: EntityState,
  index: number,
  limits: WireLimits,
): SkeinError {
  const value = entity[field];
  const shown = typeof value === "object" && value ? `(${Object.values(value).join(", ")})` : value;
  const hasReach = limits.maxCoordinate < Number.MAX_VALUE;
  const wanted = {
    id: `a whole number from 0 to ${limits.maxId}`,
    class: "a whole number from 0 to 255",
    owner: "a whole number from 0 to 65535",
    flags: "a whole number from 0 to 255",
    position: hasReach ? `numbers within ${limits.maxCoordinate} m of 0` : "finite numbers",
    velocity: "finite numbers",
    acceleration: "finite numbers",
    rotation: "finite numbers",
  }[field];
  return new SkeinError(
    "bad-source",
    `The source gave the entity at index ${index} the ${field} ${shown}, which cannot be sent.`,
    `Make read() set it to ${wanted}.`,
  );
}

function isWhole(value: number, max: number): boolean {
  return Number.isInteger(value) && value >= 0 && value <= max;
}

/** False for NaN too. */
function isWithin(vector: Vec3, reach: number): boolean {
  return Math.abs(vector.x) <= reach && Math.abs(vector.y) <= reach && Math.abs(vector.z) <= reach;
}
