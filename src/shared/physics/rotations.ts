// Quaternion arithmetic with no trigonometry, so that every JavaScript engine gives the same bits.

import type { Quat, Vec3 } from "../vectors.ts";

export const inverse = ({ x, y, z, w }: Quat): Quat => ({ x: -x, y: -y, z: -z, w });

export function multiply(a: Quat, b: Quat): Quat {
  return {
    x: a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
    y: a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
    z: a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
    w: a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
  };
}

export function rotate(vector: Vec3, rotation: Quat): Vec3 {
  const { x, y, z } = multiply(
    multiply(rotation, { x: vector.x, y: vector.y, z: vector.z, w: 0 }),
    inverse(rotation),
  );
  return { x, y, z };
}

/** The shortest turn that takes +X to the unit vector `axis`. */
export function fromXAxis(axis: Vec3): Quat {
  if (axis.x < -0.999999) return { x: 0, y: 1, z: 0, w: 0 };
  const length = Math.sqrt(2 + 2 * axis.x);
  return { x: 0, y: -axis.z / length, z: axis.y / length, w: (1 + axis.x) / length };
}
