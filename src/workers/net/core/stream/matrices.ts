// Row-major 4x4 matrices, as scene frames have them.

import type { FrameViewport } from "../../../../shared/stream/terms.ts";

/** Projection times view, in doubles, with the sender's Y turned upwards again. */
export function clipMatrix({ view, projection }: FrameViewport): number[] {
  return Array.from({ length: 16 }, (_, at) => {
    const [row, column] = [at >> 2, at & 3];
    let sum = 0;
    for (let term = 0; term < 4; term++) sum += projection[4 * row + term]! * view[4 * term + column]!;
    return row === 1 ? -sum : sum;
  });
}

/** The point that has no X, Y or W in clip space: the camera, or for a parallel projection, a direction. */
export function eyeOf(clip: number[]): number[] {
  const eye = [0, 1, 2, 3].map((without) => {
    const minor = [0, 4, 12].flatMap((row) => [...clip.slice(row, row + 4).toSpliced(without, 1), 0]);
    return determinant(minor, 0) * (without % 2 ? -1 : 1);
  });
  const [x = 0, y = 0, z = 0, w = 0] = eye;
  const length = Math.hypot(x, y, z);
  if (Math.abs(w) > 1e-9 * length) return [x / w, y / w, z / w, 1];
  const towardsCamera = (x * clip[8]! + y * clip[9]! + z * clip[10]! > 0 ? -1 : 1) / (length || 1);
  return [x * towardsCamera, y * towardsCamera, z * towardsCamera, 0];
}

/** Below zero for a transform that mirrors, and NaN for one that is not finite. */
export function handedness(matrices: Float32Array, at: number): number {
  const volume = determinant(matrices, at);
  return volume + 0 * (volume + matrices[at + 3]! + matrices[at + 7]! + matrices[at + 11]!);
}

/** Of the upper left 3x3. */
function determinant(m: ArrayLike<number>, at: number): number {
  return (
    m[at]! * (m[at + 5]! * m[at + 10]! - m[at + 6]! * m[at + 9]!) -
    m[at + 1]! * (m[at + 4]! * m[at + 10]! - m[at + 6]! * m[at + 8]!) +
    m[at + 2]! * (m[at + 4]! * m[at + 9]! - m[at + 5]! * m[at + 8]!)
  );
}
