// IEEE half floats. `Float16Array` is missing from Node 20 and from browsers that Skein supports.

const float = new Float32Array(1);
const bits = new Int32Array(float.buffer);

const EXPONENT_BIAS_GAP = (127 - 15) << 23;
const SMALLEST_NORMAL = 0x0400;
const LARGEST = 0x7bff;
export const HALF_ONE = 0x3c00;

/** Rounds to nearest. Magnitudes under 6.1e-5 become 0; those over 65,504, and NaN, become 65,504. */
export function toHalf(value: number): number {
  float[0] = value;
  return bitsToHalf(bits[0]!);
}

/** The same, from the bits of a 32-bit float. */
export function bitsToHalf(word: number): number {
  const magnitude = ((word & 0x7fffffff) - EXPONENT_BIAS_GAP + 0x1000) >> 13;
  if (magnitude < SMALLEST_NORMAL) return 0;
  return ((word >> 16) & 0x8000) | Math.min(magnitude, LARGEST);
}

/** Reads the low 16 bits. */
export function fromHalf(half: number): number {
  const magnitude = half & 0x7fff;
  bits[0] = magnitude === 0 ? 0 : ((half & 0x8000) << 16) | ((magnitude << 13) + EXPONENT_BIAS_GAP);
  return float[0]!;
}
