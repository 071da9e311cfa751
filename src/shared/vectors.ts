/** A plain vector, which three.js's `Vector3` also fits. */
export interface Vec3 {
  x: number;
  y: number;
  z: number;
}

/** A plain quaternion, which three.js's `Quaternion` also fits. */
export interface Quat extends Vec3 {
  w: number;
}

/** A vector in an answer that JSON should keep. */
export type Triple = [x: number, y: number, z: number];

/** `{ x, y, z }`, such as three.js's `Vector3`, or `[x, y, z]`. */
export type VectorLike = Readonly<Vec3> | ArrayLike<number>;

/** `{ x, y, z, w }`, such as three.js's `Quaternion`, or `[x, y, z, w]`. */
export type RotationLike = Readonly<Quat> | ArrayLike<number>;

/** The vector itself, or if it is a list, its numbers in `out`. */
export function asVec3(vector: VectorLike, out: Vec3 = { x: 0, y: 0, z: 0 }): Readonly<Vec3> {
  const list = vector as ArrayLike<number>;
  if (list?.length !== 3) return vector as Vec3;
  out.x = list[0]!;
  out.y = list[1]!;
  out.z = list[2]!;
  return out;
}
