// FNV-1a, a byte at a time. Replays store these values, so they must never change.

export const HASH_START = 0x811c9dc5 | 0;
const PRIME = 0x01000193;

/** Folds in a word's four bytes, the lowest first. */
export function hashWord(hash: number, word: number): number {
  hash = Math.imul(hash ^ (word & 0xff), PRIME);
  hash = Math.imul(hash ^ ((word >>> 8) & 0xff), PRIME);
  hash = Math.imul(hash ^ ((word >>> 16) & 0xff), PRIME);
  return Math.imul(hash ^ (word >>> 24), PRIME);
}

const scratch = new DataView(new ArrayBuffer(8));
/** WebAssembly leaves the bits of a NaN to the processor. */
const ONE_NAN = 0x7fc00000;

export function hashFloats(hash: number, floats: Float32Array, first: number, count: number): number {
  for (let at = first; at < first + count; at++) {
    scratch.setFloat32(0, floats[at]!);
    hash = hashWord(hash, Number.isNaN(floats[at]) ? ONE_NAN : scratch.getInt32(0));
  }
  return hash;
}

export function hashNumber(hash: number, value: number): number {
  if (Number.isNaN(value)) return hashWord(hash, ONE_NAN);
  scratch.setFloat64(0, value);
  return hashWord(hashWord(hash, scratch.getInt32(4)), scratch.getInt32(0));
}

export function hashText(hash: number, text: string): number {
  for (let at = 0; at < text.length; at++) hash = hashWord(hash, text.charCodeAt(at));
  return hashWord(hash, text.length);
}
