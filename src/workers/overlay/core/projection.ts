import type { OverlayView } from "../../../shared/overlay-contract.ts";
import type { Vec3 } from "../../../shared/vectors.ts";

export interface ScreenPoint {
  x: number;
  y: number;
}

/** From world coordinates to CSS pixels from the top left. False behind the camera. */
export function project(
  { viewProjection: m, origin, screen }: OverlayView,
  world: Vec3,
  out: ScreenPoint,
): boolean {
  const x = world.x - origin[0]!;
  const y = world.y - origin[1]!;
  const z = world.z - origin[2]!;
  const w = m[3]! * x + m[7]! * y + m[11]! * z + m[15]!;
  out.x = (0.5 + (m[0]! * x + m[4]! * y + m[8]! * z + m[12]!) / (2 * w)) * screen[0]!;
  out.y = (0.5 - (m[1]! * x + m[5]! * y + m[9]! * z + m[13]!) / (2 * w)) * screen[1]!;
  return w > 0;
}
