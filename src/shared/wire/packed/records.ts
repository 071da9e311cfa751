// The records of a state packet. A motion is nine whole numbers: position, velocity and acceleration.
// With precision p, their units are 2^-p m, 2^-p m/s and 2^(1-p) m/s².

import { PACKED_HORIZON_SECONDS, TICKS_PER_SECOND } from "../../zone-terms.ts";
import { PAYLOAD_WORDS } from "../record.ts";
import type { BitReader, BitWriter } from "./bits.ts";
import { NO_ROTATION, ROTATION_BITS } from "./rotation.ts";

export const RecordKind = { change: 0, whole: 1, removal: 2, lateChange: 3 } as const;

export const MOTION_SIZE = 9;
export const VELOCITY = 3;
export const ACCELERATION = 6;
export const MIN_PRECISION = 3;
export const MAX_PRECISION = 10;
export const MAX_HANDLES = 2 ** 21;
/** In units, for velocity, acceleration, and each number of a change. */
export const MAX_RATE = 2 ** 18;
export const HORIZON_TICKS = PACKED_HORIZON_SECONDS * TICKS_PER_SECOND;
export const AGE_ORDER = 3;

/** A position is a count of blocks, and then a place within the block. */
const BLOCK_BITS = 15;
const BLOCK = 2 ** BLOCK_BITS;
/** Block counts are split again, because the world's edge is more blocks away than one number holds. */
const NEAR_BLOCKS = 2 ** 16;

/** One entity as the wire has it. A single instance is filled again and again. */
export class PackedRecord {
  /** Signed here, and unsigned on the wire. */
  id = 0;
  class = 0;
  owner = 0;
  flags = 0;
  /** Bit n - 1 is set when `fields[n]` is not 0. The other fields hold nothing of use. */
  fieldMask = 0;
  readonly fields = new Int32Array(PAYLOAD_WORDS);
  readonly motion = new Float64Array(MOTION_SIZE);
  /** Packed. In a change, `NO_ROTATION` keeps the last. */
  rotation = NO_ROTATION;
}

/** Carries a motion `ticks` forward in whole numbers, so that both sides get the same. */
export function advance(motion: Float64Array, ticks: number): void {
  const n = Math.min(ticks, HORIZON_TICKS);
  for (let axis = 0; axis < 3; axis++) {
    const velocity = motion[VELOCITY + axis]!;
    const acceleration = motion[ACCELERATION + axis]!;
    motion[axis]! += Math.floor((20 * velocity * n + acceleration * n * n + 200) / 400);
    motion[VELOCITY + axis] = velocity + Math.floor((acceleration * n + 5) / 10);
  }
}

// One turn changes acceleration, velocity and position in proportion, so each hints at the next. The finer
// the precision, the sooner a change follows its turn. The factors and orders are fitted to flocks.
const velocityHint = (accelerationChange: number, precision: number) =>
  ((11 - precision) * accelerationChange + 4) >> 3;
const positionHint = (velocityChange: number) => (3 * velocityChange + 8) >> 4;

/** Writes how `record` differs from `expected`. False, having written nothing, if it differs too much. */
export function writeChange(
  out: BitWriter,
  record: PackedRecord,
  expected: Float64Array,
  precision: number,
): boolean {
  const { motion } = record;
  for (let at = 0; at < MOTION_SIZE; at++) if (Math.abs(motion[at]! - expected[at]!) > MAX_RATE) return false;
  for (let axis = 0; axis < 3; axis++) {
    const acceleration = (motion[ACCELERATION + axis]! - expected[ACCELERATION + axis]!) | 0;
    const velocity = (motion[VELOCITY + axis]! - expected[VELOCITY + axis]!) | 0;
    out.writeSigned(acceleration, precision - 2);
    out.writeSigned(velocity - velocityHint(acceleration, precision), (precision >> 1) - 1);
    out.writeSigned(((motion[axis]! - expected[axis]!) | 0) - positionHint(velocity), 0);
  }
  writeRotation(out, record.rotation);
  return true;
}

/** Adds the change to `record.motion`, which holds what was expected. */
export function readChange(bits: BitReader, record: PackedRecord, precision: number): void {
  const { motion } = record;
  for (let axis = 0; axis < 3; axis++) {
    const acceleration = bits.readSigned(precision - 2);
    const velocity = bits.readSigned((precision >> 1) - 1) + velocityHint(acceleration, precision);
    motion[ACCELERATION + axis]! += acceleration;
    motion[VELOCITY + axis]! += velocity;
    motion[axis]! += bits.readSigned(0) + positionHint(velocity);
  }
  record.rotation = readRotation(bits);
}

export function writeWhole(out: BitWriter, record: PackedRecord, precision: number): void {
  const { motion, fields, fieldMask } = record;
  out.writeUnsigned(record.id >>> 16, 0);
  out.write(record.id & 0xffff, 16);
  out.writeUnsigned(record.class, 0);
  out.writeUnsigned(record.owner, 0);
  out.writeUnsigned(record.flags, 0);
  out.writeUnsigned(fieldMask, 0);
  for (let word = 1; fieldMask >> (word - 1) !== 0; word++) {
    if (((fieldMask >> (word - 1)) & 1) === 0) continue;
    out.write(fields[word]! >>> 16, 16);
    out.write(fields[word]! & 0xffff, 16);
  }
  for (let axis = 0; axis < 3; axis++) {
    const blocks = Math.floor(motion[axis]! / BLOCK + 0.5);
    const far = Math.floor(blocks / NEAR_BLOCKS + 0.5);
    out.writeSigned(far, 0);
    out.writeSigned(blocks - far * NEAR_BLOCKS, 0);
    out.write(motion[axis]! - blocks * BLOCK + BLOCK / 2, BLOCK_BITS);
    out.writeSigned(motion[VELOCITY + axis]! | 0, precision + 1);
    out.writeSigned(motion[ACCELERATION + axis]! | 0, precision - 1);
  }
  writeRotation(out, record.rotation);
}

/** False if a value is out of its range. */
export function readWhole(bits: BitReader, record: PackedRecord, precision: number): boolean {
  const { motion, fields } = record;
  const idHigh = bits.readUnsigned(0);
  record.id = (idHigh << 16) | bits.read(16);
  record.class = bits.readUnsigned(0);
  record.owner = bits.readUnsigned(0);
  record.flags = bits.readUnsigned(0);
  const fieldMask = bits.readUnsigned(0);
  if (fieldMask >> (PAYLOAD_WORDS - 1) !== 0) return false;
  record.fieldMask = fieldMask;
  for (let word = 1; fieldMask >> (word - 1) !== 0; word++) {
    if ((fieldMask >> (word - 1)) & 1) fields[word] = (bits.read(16) << 16) | bits.read(16);
  }
  for (let axis = 0; axis < 3; axis++) {
    const blocks = bits.readSigned(0) * NEAR_BLOCKS + bits.readSigned(0);
    motion[axis] = blocks * BLOCK + bits.read(BLOCK_BITS) - BLOCK / 2;
    motion[VELOCITY + axis] = bits.readSigned(precision + 1);
    motion[ACCELERATION + axis] = bits.readSigned(precision - 1);
  }
  record.rotation = readRotation(bits);
  return (idHigh | record.owner) <= 0xffff && (record.class | record.flags) <= 0xff;
}

const HALF_ROTATION_BITS = ROTATION_BITS / 2;

export function writeRotation(out: BitWriter, rotation: number): void {
  out.write(rotation === NO_ROTATION ? 0 : 1, 1);
  if (rotation === NO_ROTATION) return;
  out.write(rotation >> HALF_ROTATION_BITS, HALF_ROTATION_BITS);
  out.write(rotation & (2 ** HALF_ROTATION_BITS - 1), HALF_ROTATION_BITS);
}

export function readRotation(bits: BitReader): number {
  if (bits.read(1) === 0) return NO_ROTATION;
  return (bits.read(HALF_ROTATION_BITS) << HALF_ROTATION_BITS) | bits.read(HALF_ROTATION_BITS);
}
