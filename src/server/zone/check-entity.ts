import { SkeinError } from "../../shared/errors.ts";
import type { Vec3 } from "../../shared/vectors.ts";
import type { EntityState, WireLimits } from "../../shared/wire/encode.ts";

type CheckedField = Exclude<keyof EntityState, "payload" | "reset">;

/** The first field that the wire cannot carry, or null. Allocates nothing. */
export function findBadField(entity: EntityState, limits: WireLimits): CheckedField | null {
  if (entity.id >>> 0 !== entity.id || entity.id > limits.maxId) return "id";
  if ((entity.class & 0xff) !== entity.class) return "class";
  if ((entity.owner & 0xffff) !== entity.owner) return "owner";
  if ((entity.flags & 0xff) !== entity.flags) return "flags";
  if (!isWithin(entity.position, limits.maxCoordinate)) return "position";
  if (!isWithin(entity.velocity, Number.MAX_VALUE)) return "velocity";
  if (!isWithin(entity.acceleration, Number.MAX_VALUE)) return "acceleration";
  const { x, y, z, w } = entity.rotation;
  return Number.isFinite(x + y + z + w) ? null : "rotation";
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

/** False for NaN too. */
function isWithin(vector: Vec3, reach: number): boolean {
  return Math.abs(vector.x) <= reach && Math.abs(vector.y) <= reach && Math.abs(vector.z) <= reach;
}
