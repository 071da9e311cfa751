// The pose record: 64 bytes that the table, the ring and the GPU all hold as they are.
//
//   quad        x, y, z                                   w
//   0 place     position, low 32 bits                     position, 3 x 10 high bits
//   1 motion    velocity | acceleration << 16 (halves)    time
//   2 shape     rotation (snorm) | scale << 16 (half)     slot | epoch << 22 | alive << 31
//   3 look      the game's own floats                     0xRRGGBB | kind << 24
//
// Positions are fixed-point, so the GPU subtracts its origin exactly, and that origin can float at no cost.

export const RECORD_WORDS = 16;
export const RECORD_BYTES = 4 * RECORD_WORDS;

export const PLACE = 0;
export const PLACE_HIGH = 3;
export const MOTION = 4;
export const TIME = 7;
export const SHAPE = 8;
export const IDENTITY = 11;
export const DATA = 12;
export const LOOK = 15;

export const SLOT_BITS = 22;
export const SLOT_MASK = (1 << SLOT_BITS) - 1;
/** The epoch rises with each spawn and teleport, so a jump is still seen after updates coalesce. */
export const EPOCH_STEP = 1 << SLOT_BITS;
export const EPOCH_MASK = 0x1ff << SLOT_BITS;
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

/** `to - from`, where `from` is known to be the earlier. */
export function stampsSince(from: number, to: number): number {
  return (to - from) & STAMP_MASK;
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
  // Unrolled by four: V8 does not unroll it, and a typed array's `set` would need a view for each call.
  for (let word = 0; word < RECORD_WORDS; word += 4) {
    to[toAt + word] = from[fromAt + word]!;
    to[toAt + word + 1] = from[fromAt + word + 1]!;
    to[toAt + word + 2] = from[fromAt + word + 2]!;
    to[toAt + word + 3] = from[fromAt + word + 3]!;
  }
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
