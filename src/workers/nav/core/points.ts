// Geometry on the ground plan. Heights come along, and take no part.

import type { Vec3 } from "../../../shared/vectors.ts";

export const newPoint = (): Vec3 => ({ x: 0, y: 0, z: 0 });

export function pointFrom(floats: Float32Array, at: number, out: Vec3): Vec3 {
  out.x = floats[at]!;
  out.y = floats[at + 1]!;
  out.z = floats[at + 2]!;
  return out;
}

export function copyPoint(from: Vec3, out: Vec3): Vec3 {
  out.x = from.x;
  out.y = from.y;
  out.z = from.z;
  return out;
}

export function mixPoints(from: Vec3, to: Vec3, share: number, out: Vec3): Vec3 {
  out.x = from.x + (to.x - from.x) * share;
  out.y = from.y + (to.y - from.y) * share;
  out.z = from.z + (to.z - from.z) * share;
  return out;
}

export function flatDistance(a: Vec3, b: Vec3): number {
  return Math.sqrt((a.x - b.x) ** 2 + (a.z - b.z) ** 2);
}

/** The one measure here in which height counts. */
export function distance(a: Vec3, b: Vec3): number {
  return Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2 + (a.z - b.z) ** 2);
}
