/** Plain shapes that three.js's `Vector3` and `Quaternion` also fit. */
export interface Vec3 {
  x: number;
  y: number;
  z: number;
}

export interface Quat extends Vec3 {
  w: number;
}

export type Triple = [x: number, y: number, z: number];
