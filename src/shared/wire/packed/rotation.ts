// A rotation in 30 bits: the stereographic projection of its unit quaternion, as three signed 10-bit numbers.

import type { Quat } from "../../vectors.ts";

export const ROTATION_BITS = 30;
export const UNTURNED = 0;
export const NO_ROTATION = -1;
const ONE = 511;
const MASK = 1023;

/** The quaternion need not be normalised. */
export function packRotation({ x, y, z, w }: Quat): number {
  const length = Math.sqrt(x * x + y * y + z * z + w * w);
  const scale = ONE / (w < 0 ? w - length : w + length);
  return (
    ((Math.floor(x * scale + 0.5) & MASK) << 20) |
    ((Math.floor(y * scale + 0.5) & MASK) << 10) |
    (Math.floor(z * scale + 0.5) & MASK)
  );
}

export function unpackRotation(packed: number, out: Quat): void {
  const x = ((packed << 2) >> 22) / ONE;
  const y = ((packed << 12) >> 22) / ONE;
  const z = ((packed << 22) >> 22) / ONE;
  const scale = 2 / (1 + x * x + y * y + z * z);
  out.x = x * scale;
  out.y = y * scale;
  out.z = z * scale;
  out.w = scale - 1;
}
