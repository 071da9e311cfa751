// An entity's state is two records of 32 bytes, which the table, the ring and the GPU all hold as they are.
//
//   record   x, y, z                                    w
//   motion   position, low 32 bits                      identity: slot, epoch and flags
//            velocity | acceleration << 16 (halves)     time
//   look     rotation (snorm) | scale << 16 (half)      position, 3 x 10 high bits, and IS_LOOK
//            the game's own floats                      0xRRGGBB | kind << 24
//
// Every change sends the motion record. The look record follows it only if it changed too, which halves the
// bytes of a crowd that only moves. Positions are fixed-point, so the GPU subtracts its origin exactly, and
// that origin can float at no cost.

export const RECORD_WORDS = 8;
export const RECORD_BYTES = 32;

// Words of a motion record.
export const PLACE = 0;
export const IDENTITY = 3;
export const MOTION = 4;
export const TIME = 7;

// Words of a look record.
export const SHAPE = 0;
export const PLACE_HIGH = 3;
export const DATA = 4;
export const COLOR = 7;

export const SLOT_BITS = 22;
export const SLOT_MASK = (1 << SLOT_BITS) - 1;
/** Counts the slot's spawns, and then its teleports. */
export const TENANT_MASK = 0x7 << SLOT_BITS;
export const JUMP_MASK = 0x7 << (SLOT_BITS + 3);
/** Together they tell the GPU of a jump, even after updates have coalesced. */
export const EPOCH_MASK = TENANT_MASK | JUMP_MASK;
/** The position's high bits are not all 0. Without it, a move need not touch the look record. */
export const IS_FAR = 1 << 28;
/** In the ring, the next record is this entity's look. In a draft, the look has changed. */
export const HAS_LOOK = 1 << 29;
/** Set in word 3 of a look record and never in a motion record's, so that each can be told on its own. */
export const IS_LOOK = 1 << 30;
export const ALIVE = 1 << 31;
export const KIND_SHIFT = 24;
export const KIND_COUNT = 256;

export const UNITS_PER_METRE = 2 ** 14;
export const HIGH_BITS = 10;
/** How far a position may be from the world's origin on each axis, in metres. 42 bits hold a little more. */
export const WORLD_RADIUS = 130_000_000;
export const SNORM_ONE = 32767;

/** Time is a wrapping count that stays a small integer in V8, so passing it around never allocates. */
export const STAMPS_PER_SECOND = 16_000;
export const STAMP_BITS = 30;
const STAMP_MASK = (1 << STAMP_BITS) - 1;

export function toStamp(milliseconds: number): number {
  return (milliseconds * (STAMPS_PER_SECOND / 1000)) & STAMP_MASK;
}

/** `to - from`, the short way round. */
export function stampsBetween(from: number, to: number): number {
  return ((to - from) << (32 - STAMP_BITS)) >> (32 - STAMP_BITS);
}

/** False for NaN too. */
export function isInWorld(point: { x: number; y: number; z: number }): boolean {
  return (
    Math.abs(point.x) <= WORLD_RADIUS &&
    Math.abs(point.y) <= WORLD_RADIUS &&
    Math.abs(point.z) <= WORLD_RADIUS
  );
}

export function copyRecord(from: Int32Array, fromAt: number, to: Int32Array, toAt: number): void {
  // Written out: V8 does not unroll loops, and a typed array's `set` would need a view for each call.
  to[toAt] = from[fromAt]!;
  to[toAt + 1] = from[fromAt + 1]!;
  to[toAt + 2] = from[fromAt + 2]!;
  to[toAt + 3] = from[fromAt + 3]!;
  to[toAt + 4] = from[fromAt + 4]!;
  to[toAt + 5] = from[fromAt + 5]!;
  to[toAt + 6] = from[fromAt + 6]!;
  to[toAt + 7] = from[fromAt + 7]!;
}

/** From here on, one bulk copy beats the loop, although it needs a view of the source. */
const BULK_RECORDS = 128;

/** Positions and the count are in records. */
export function copyRecords(
  from: Int32Array,
  first: number,
  to: Int32Array,
  toFirst: number,
  count: number,
): void {
  const start = first * RECORD_WORDS;
  const end = start + count * RECORD_WORDS;
  const shift = (toFirst - first) * RECORD_WORDS;
  if (count < BULK_RECORDS)
    for (let at = start; at < end; at += RECORD_WORDS) copyRecord(from, at, to, at + shift);
  else if (from === to) to.copyWithin(start + shift, start, end);
  else to.set(from.subarray(start, end), start + shift);
}
