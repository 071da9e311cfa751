/**
 * A number from 0 up to 1 that depends only on its arguments. With no running state, an entity is the same
 * whenever it is spawned, and whatever was spawned before it.
 */
export function randomAt(seed: number, index: number, purpose: number): number {
  return (mix(mix(mix(seed) + index) + purpose) >>> 0) / 2 ** 32;
}

/** MurmurHash3's finaliser. */
function mix(value: number): number {
  let bits = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return bits ^ (bits >>> 16);
}
