// `xr-grid` rotations: a twist about X, then a swing by the rotation vector (0, y, z).

import type { Quat } from "./vectors.ts";

export interface SwingTwist {
  swingY: number;
  swingZ: number;
  twist: number;
}

export function swingTwistToQuat(angles: SwingTwist, out: Quat): void {
  const { swingY, swingZ, twist } = angles;
  const swing = Math.sqrt(swingY * swingY + swingZ * swingZ);
  const axisScale = swing < 1e-8 ? 0.5 : Math.sin(swing / 2) / swing;
  const swingCos = Math.cos(swing / 2);
  const sin = Math.sin(twist / 2);
  const cos = Math.cos(twist / 2);
  out.x = swingCos * sin;
  out.y = axisScale * (swingY * cos + swingZ * sin);
  out.z = axisScale * (swingZ * cos - swingY * sin);
  out.w = swingCos * cos;
}

/** The inverse of `swingTwistToQuat`. The quaternion need not be normalised. */
export function quatToSwingTwist(rotation: Quat, out: SwingTwist): void {
  const sign = rotation.w < 0 ? -1 : 1;
  const x = sign * rotation.x;
  const y = sign * rotation.y;
  const z = sign * rotation.z;
  const w = sign * rotation.w;
  const swingSin = Math.sqrt(y * y + z * z);
  const swingCos = Math.sqrt(x * x + w * w);
  const swingScale = swingSin > 0 ? (2 * Math.atan2(swingSin, swingCos)) / swingSin : 0;
  // At a swing of half a turn any twist will do.
  const sin = swingCos > 0 ? x / swingCos : 0;
  const cos = swingCos > 0 ? w / swingCos : 1;
  out.swingY = swingScale * (y * cos - z * sin);
  out.swingZ = swingScale * (y * sin + z * cos);
  out.twist = 2 * Math.atan2(sin, cos);
}
