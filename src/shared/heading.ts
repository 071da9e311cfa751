import type { Motion } from "./channel/row.ts";
import type { Quat } from "./vectors.ts";

const SLOWEST_TURNING = 0.02;

/** Turns -Z along the velocity, without roll. False, leaving `out` alone, when there is too little to tell. */
export function headingOf({ vx, vy, vz }: Motion, out: Quat): boolean {
  const level = Math.sqrt(vx * vx + vz * vz);
  const speed = Math.sqrt(level * level + vy * vy);
  if (speed < SLOWEST_TURNING) return false;

  // (sin a, 1 + cos a) points along half the angle a, which spares all trigonometry.
  const isBackwards = level - vz < 1e-9 * level;
  const yawSin = isBackwards ? 1 : -vx;
  const yawCos = level === 0 ? 1 : level - vz;
  const pitchCos = speed + level;
  const scale = 1 / Math.sqrt((yawSin * yawSin + yawCos * yawCos) * (vy * vy + pitchCos * pitchCos));
  out.x = yawCos * vy * scale;
  out.y = yawSin * pitchCos * scale;
  out.z = -yawSin * vy * scale;
  out.w = yawCos * pitchCos * scale;
  return true;
}
