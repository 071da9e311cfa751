// `xr-grid` rotations: a twist about X, then a swing by the rotation vector (0, y, z).

import type { Quat } from "../vectors.ts";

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
