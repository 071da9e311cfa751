import type { Quat, Vec3 } from "../vectors.ts";

/** A class, so that V8 keeps its numbers unboxed. */
export class Rotation implements Quat {
  x = 0;
  y = 0;
  z = 0;
  w = 1;
}

/** `out` may be either factor. */
export function multiply(a: Quat, b: Quat, out: Quat = new Rotation()): Quat {
  const x = a.x * b.w + a.w * b.x + a.y * b.z - a.z * b.y;
  const y = a.y * b.w + a.w * b.y + a.z * b.x - a.x * b.z;
  const z = a.z * b.w + a.w * b.z + a.x * b.y - a.y * b.x;
  out.w = a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z;
  out.x = x;
  out.y = y;
  out.z = z;
  return out;
}

export function inverseOf({ x, y, z, w }: Quat): Quat {
  return { x: -x, y: -y, z: -z, w };
}

export function normalise(rotation: Quat): Quat {
  const { x, y, z, w } = rotation;
  const scale = 1 / Math.sqrt(x * x + y * y + z * z + w * w);
  rotation.x = x * scale;
  rotation.y = y * scale;
  rotation.z = z * scale;
  rotation.w = w * scale;
  return rotation;
}

/** Sets `out` to `origin` plus the turned `vector`. */
export function turnAndAdd({ x, y, z, w }: Quat, vector: Vec3, origin: Vec3, out: Vec3): void {
  const tx = 2 * (y * vector.z - z * vector.y);
  const ty = 2 * (z * vector.x - x * vector.z);
  const tz = 2 * (x * vector.y - y * vector.x);
  out.x = origin.x + vector.x + w * tx + y * tz - z * ty;
  out.y = origin.y + vector.y + w * ty + z * tx - x * tz;
  out.z = origin.z + vector.z + w * tz + x * ty - y * tx;
}
