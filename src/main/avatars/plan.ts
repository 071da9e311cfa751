// Fits the standard humanoid to a model. Both are measured from the T-pose and in the model's own space, so
// the axes of the model's bones play no part.

import { Matrix4, Quaternion, Vector3 } from "three/webgpu";
import { SkeinError } from "../../shared/errors.ts";
import {
  BONES,
  type BoneName,
  boneNumber,
  boneRotation,
  HUMANOID_BONES,
} from "../../shared/humanoid/bones.ts";
import type { PlannedBone, PlannedJoint, SkeletonPlan } from "../../shared/humanoid/contract.ts";
import { AT_EASE, T_POSE } from "../../shared/humanoid/postures.ts";
import { inverseOf, multiply } from "../../shared/humanoid/quat.ts";
import { tripletToAngles } from "../../shared/humanoid/ranges.ts";
import type { Quat, Vec3 } from "../../shared/vectors.ts";

/** The standard humanoid faces +Z, and an entity -Z. */
const HALF_TURN = { x: 0, y: 1, z: 0, w: 0 };
const HIPS = 0;
const depthOf = (bone: number): number => (bone < 0 ? 0 : 1 + depthOf(BONES[bone]!.parent));
const PARENTS_FIRST = BONES.map((_, bone) => bone).sort((a, b) => depthOf(a) - depthOf(b));

let plans = 0;

/** By bone number, where each of a model's joints is at rest. */
type RestPlaces = readonly (Vector3 | undefined)[];

/** The turn that stands a model up and makes it face -Z. */
export function facingOf(places: RestPlaces): Quaternion {
  const placeOf = (name: BoneName) => places[boneNumber(name)]!;
  const spine = placeOf("Head").clone().sub(placeOf("Hips")).toArray();
  // The nearest axis, since a stooping model stands upright all the same.
  const axis = spine.map(Math.abs).indexOf(Math.max(...spine.map(Math.abs)));
  const up = new Vector3().setComponent(Math.max(0, axis), Math.sign(spine[axis] ?? 0));
  const right = placeOf("RightUpperLeg").clone().sub(placeOf("LeftUpperLeg")).projectOnPlane(up).normalize();
  const back = right.clone().cross(up);
  if (back.lengthSq() > 0.5)
    return new Quaternion().setFromRotationMatrix(new Matrix4().makeBasis(right, up, back)).invert();
  throw new SkeinError(
    "bad-argument",
    "The model's head is at its hips, or its legs are at one place, so which way it faces is unknown.",
    "Check the bone map, and that the model is in its rest pose.",
  );
}

/** `ground` is the height of the model's lowest point, once `facing` has turned it. */
export function planSkeleton(places: RestPlaces, facing: Quaternion, ground: number): SkeletonPlan {
  const joints = fitJoints(places, facing, ground);
  const standard: Quat[] = [];
  const bones: PlannedBone[] = [];
  for (const number of PARENTS_FIRST) {
    const { parent, pre, post, below, above } = BONES[number]!;
    const ofParent = standard[parent] ?? HALF_TURN;
    standard[number] = multiply(ofParent, boneRotation(number, T_POSE[number]!));
    const atEase = { swingY: 0, swingZ: 0, twist: 0 };
    tripletToAngles({ below, above }, AT_EASE[number]!, atEase);
    const [before, after] = [multiply(ofParent, pre), multiply(post, inverseOf(standard[number]))];
    bones[number] = { parent, below, above, before, after, atEase, joint: joints[number] };
  }
  const matters = (bone: number): boolean =>
    joints[bone] !== undefined || BONES.some(({ parent }, child) => parent === bone && matters(child));
  return {
    serial: ++plans,
    bones,
    order: PARENTS_FIRST.filter(matters),
    columns: joints.filter(Boolean).length,
  };
}

function fitJoints(places: RestPlaces, facing: Quaternion, ground: number): (PlannedJoint | undefined)[] {
  const joints: (PlannedJoint | undefined)[] = [];
  const corrections: Quaternion[] = [];
  let lowest = Infinity;
  for (const number of PARENTS_FIRST) {
    const place = places[number];
    if (place === undefined) continue;
    let anchor = BONES[number]!.parent;
    while (anchor >= 0 && places[anchor] === undefined) anchor = BONES[anchor]!.parent;
    const inherited = corrections[anchor] ?? facing;
    const isFoot = /Foot|Toes/.test(HUMANOID_BONES[number]!);
    corrections[number] = isFoot ? facing : straightened(number, places, inherited);
    const { x, y, z, w } = corrections[number];
    const restHeight = place.clone().applyQuaternion(facing).y - ground;
    const offset =
      anchor < 0
        ? new Vector3(0, restHeight, 0)
        : place.clone().sub(places[anchor]!).applyQuaternion(inherited);
    const height = (joints[anchor]?.height ?? 0) + offset.y;
    if (isFoot) lowest = Math.min(lowest, height - restHeight);
    joints[number] = {
      column: joints.filter(Boolean).length,
      anchor,
      offset: plainVector(offset),
      toJoint: plainVector(place.clone().negate()),
      correction: { x, y, z, w },
      height,
      isFoot,
    };
  }
  // Legs that were bent or apart are longer once straightened.
  if (lowest < Infinity) {
    joints[HIPS]!.offset.y -= lowest;
    for (const joint of joints) if (joint !== undefined) joint.height -= lowest;
  }
  return joints;
}

/** Adds the turn that points an arm's or a leg's bone as in the T-pose, whether it rests in an A or is bent. */
function straightened(bone: number, places: RestPlaces, inherited: Quaternion): Quaternion {
  const [, side, limb] = HUMANOID_BONES[bone]!.match(/^(Left|Right)(?:Upper|Lower)(Arm|Leg)$/) ?? [];
  const end = places[BONES.findIndex(({ parent }) => parent === bone)];
  if (limb === undefined || end === undefined) return inherited;
  const along = end.clone().sub(places[bone]!).applyQuaternion(inherited).normalize();
  const wanted = limb === "Leg" ? new Vector3(0, -1, 0) : new Vector3(side === "Left" ? -1 : 1, 0, 0);
  return new Quaternion().setFromUnitVectors(along, wanted).multiply(inherited);
}

const plainVector = ({ x, y, z }: Vec3): Vec3 => ({ x, y, z });
