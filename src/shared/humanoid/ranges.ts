import type { SwingTwist } from "../swing-twist.ts";
import type { Vec3 } from "../vectors.ts";

/** For each axis of a bone, the radians that a triplet's 1 stands for, on either side of 0. */
export interface Ranges {
  below: Vec3;
  above: Vec3;
}

export function tripletToAngles({ below, above }: Ranges, { x, y, z }: Vec3, out: SwingTwist): void {
  out.twist = x * (x < 0 ? below.x : above.x);
  out.swingY = y * (y < 0 ? below.y : above.y);
  out.swingZ = z * (z < 0 ? below.z : above.z);
}

/** Clamped to the joint's limits. A turn about an axis that it lacks is lost. */
export function anglesToTriplet({ below, above }: Ranges, angles: SwingTwist, out: Vec3): void {
  out.x = shareOf(angles.twist, below.x, above.x);
  out.y = shareOf(angles.swingY, below.y, above.y);
  out.z = shareOf(angles.swingZ, below.z, above.z);
}

function shareOf(angle: number, below: number, above: number): number {
  return above === 0 ? 0 : clampShare(angle / (angle * above < 0 ? below : above));
}

export const clampShare = (share: number): number => Math.max(-1, Math.min(1, share));

const HALF_TURNS = { x: Math.PI, y: Math.PI, z: Math.PI };
/** The root has no joint, so its triplet is the whole body's swing and twist, in half turns. */
export const ROOT_RANGES: Ranges = { below: HALF_TURNS, above: HALF_TURNS };
