import { fromHalf, toHalf } from "../../shared/channel/half.ts";
import type { Vec3 } from "../../shared/vectors.ts";
import type { EntityState } from "../../shared/wire/encode.ts";
import {
  ACCELERATION,
  MAX_PRECISION,
  MAX_RATE,
  MIN_PRECISION,
  type PackedRecord,
  VELOCITY,
} from "../../shared/wire/packed/records.ts";
import { packRotation } from "../../shared/wire/packed/rotation.ts";
import { PAYLOAD_WORDS } from "../../shared/wire/record.ts";

/** Half floats hold every whole number up to here. */
const EXACT_IN_HALF = 2048;

/** Rounding then takes at most three fifths of the tolerance. Finer costs more bits than it saves records. */
export function precisionFor(toleranceMetres: number): number {
  return Math.max(MIN_PRECISION, Math.min(MAX_PRECISION, Math.ceil(Math.log2(1.5 / toleranceMetres))));
}

export function quantise(entity: EntityState, unitsPerMetre: number, out: PackedRecord): void {
  const { motion, fields } = out;
  out.id = entity.id | 0;
  out.class = entity.class;
  out.owner = entity.owner;
  out.flags = entity.flags;
  out.fieldMask = 0;
  for (let word = 1; word < PAYLOAD_WORDS; word++) {
    fields[word] = entity.payload[word]!;
    if (fields[word] !== 0) out.fieldMask |= 1 << (word - 1);
  }
  roundInto(motion, 0, entity.position, unitsPerMetre);
  roundInto(motion, VELOCITY, entity.velocity, unitsPerMetre);
  roundInto(motion, ACCELERATION, entity.acceleration, unitsPerMetre / 2);
  for (let at = VELOCITY; at < motion.length; at++) {
    if (Math.abs(motion[at]!) <= EXACT_IN_HALF) continue;
    // Clients keep rates as half floats, and must hold exactly what the next change is measured from.
    const clamped = Math.max(-MAX_RATE, Math.min(MAX_RATE, motion[at]!));
    motion[at] = fromHalf(toHalf(clamped / EXACT_IN_HALF)) * EXACT_IN_HALF;
  }
  out.rotation = packRotation(entity.rotation);
}

function roundInto(motion: Float64Array, at: number, vector: Vec3, units: number): void {
  motion[at] = Math.floor(vector.x * units + 0.5);
  motion[at + 1] = Math.floor(vector.y * units + 0.5);
  motion[at + 2] = Math.floor(vector.z * units + 0.5);
}
