// Between a bone's triplet, which is a share of each axis's range, and its rotation in the standard humanoid.

import { checkInteger, SkeinError } from "../errors.ts";
import { quatToSwingTwist, swingTwistToQuat } from "../swing-twist.ts";
import type { Quat, Vec3 } from "../vectors.ts";
import { inverseOf, multiply, normalise, Rotation } from "./quat.ts";
import { anglesToTriplet, type Ranges, tripletToAngles } from "./ranges.ts";
import { BONE_TABLE } from "./table.ts";

/** One of a humanoid's 55 bones. */
export type BoneName = (typeof BONE_TABLE)[number][0];

/** The 55 bones, by their numbers on the wire. */
export const HUMANOID_BONES: readonly BoneName[] = BONE_TABLE.map(([name]) => name);

export interface Bone extends Ranges {
  /** -1 for the hips. */
  parent: number;
  pre: Quat;
  post: Quat;
}

export const BONES: readonly Bone[] = BONE_TABLE.map(([, parent, limits, signs, pre, post]) => {
  const radians = (axis: number, side: number) =>
    ((signs[axis] === "+" ? Math.PI : -Math.PI) * Math.abs(limits[2 * axis + side]!)) / 180;
  const [below, above] = [0, 1].map((side) => ({
    x: radians(0, side),
    y: radians(1, side),
    z: radians(2, side),
  }));
  const unit = ([x, y, z, w]: typeof pre | typeof post) => normalise({ x, y, z, w });
  return { parent, below: below!, above: above!, pre: unit(pre), post: unit(post) };
});

const NUMBERS = new Map(HUMANOID_BONES.map((name, number) => [name, number]));
const angles = { swingY: 0, swingZ: 0, twist: 0 };

export function boneNumber(bone: BoneName | number): number {
  if (typeof bone === "number") return checkInteger("The bone", bone, 0, BONES.length - 1);
  const number = NUMBERS.get(bone);
  if (number !== undefined) return number;
  throw new SkeinError(
    "bad-argument",
    `There is no humanoid bone "${bone}".`,
    'Use a name from HUMANOID_BONES, such as "LeftUpperArm".',
  );
}

/** A bone's rotation relative to its parent, in Godot's standard humanoid. Each of the triplet is from -1 to 1. */
export function boneRotation(bone: BoneName | number, triplet: Vec3, out: Quat = new Rotation()): Quat {
  const joint = BONES[boneNumber(bone)]!;
  tripletToAngles(joint, triplet, angles);
  swingTwistToQuat(angles, out);
  return multiply(multiply(joint.pre, out, out), joint.post, out);
}

/** The inverse of `boneRotation`, clamped to the joint's limits. A turn about an axis that it lacks is lost. */
export function boneTriplet(bone: BoneName | number, rotation: Quat, out: Vec3 = { x: 0, y: 0, z: 0 }): Vec3 {
  const joint = BONES[boneNumber(bone)]!;
  quatToSwingTwist(multiply(multiply(inverseOf(joint.pre), rotation), inverseOf(joint.post)), angles);
  anglesToTriplet(joint, angles, out);
  return out;
}
