import { type BufferGeometry, type Material, Matrix3, Matrix4, type Object3D, Vector3 } from "three/webgpu";
import { SkeinError } from "../../shared/errors.ts";
import type { SkeletonPlan } from "../../shared/humanoid/contract.ts";
import { type Joint, Rig } from "../animation/rig.ts";
import { JOINTS, WEIGHTS } from "../animation/skinning.ts";
import { runAtOnce } from "../pacer.ts";
import { type BoneMap, findBones, nodesOf } from "./bone-map.ts";
import { facingOf, planSkeleton } from "./plan.ts";

/** A model of a person, skinned or of rigid parts, in its rest pose and in metres. */
export interface Humanoid {
  scene: Object3D;
  /** Only for the bones whose names are not recognised. */
  bones?: BoneMap;
  /** Up to three simpler models, whose nodes have the same names, for avatars that are small on screen. */
  levels?: { belowPixels: number; scene: Object3D }[];
}

interface FittedHumanoid {
  plan: SkeletonPlan;
  /** The full model first. Their joints are the plan's columns. */
  shapes: { geometry: BufferGeometry; material: Material | Material[] }[];
  /** How far any pose reaches from the ground under it. */
  radius: number;
}

/** With the arms straight up, a person is this much taller. */
const REACH = 1.4;

export function fitHumanoid(model: Humanoid): FittedHumanoid {
  if (!model?.scene?.isObject3D)
    throw new SkeinError("bad-argument", "The humanoid has no scene.", "Give { scene }, as a loader does.");
  const rig = new Rig(model.scene);
  const [originals, copies] = [nodesOf(model.scene), nodesOf(rig.scene)];
  const bones = findBones(originals, model.bones).map((node) => node && copies[originals.indexOf(node)]);
  const places = bones.map((node) => node?.getWorldPosition(new Vector3()));
  const facing = facingOf(places);

  const merges = [rig.merge(), ...(model.levels ?? []).map((level) => rig.merge(level?.scene ?? null))];
  const shapes = merges.map(runAtOnce);
  for (const { geometry } of shapes) settle(geometry, rig.joints);
  const { geometry } = shapes[0]!;
  geometry.computeBoundingBox();
  const bounds = geometry.boundingBox!.clone().applyMatrix4(new Matrix4().makeRotationFromQuaternion(facing));
  const plan = planSkeleton(places, facing, bounds.min.y);

  // Hair, clothes and twist bones keep their place on the nearest humanoid bone above them.
  const columns = rig.joints.map(({ node }) => {
    let owner: Object3D | null = node;
    while (owner !== null && !bones.includes(owner)) owner = owner.parent;
    return plan.bones[owner === null ? 0 : bones.indexOf(owner)]!.joint!.column;
  });
  for (const shape of shapes) {
    const joints = shape.geometry.attributes[JOINTS]!.array;
    for (let at = 0; at < joints.length; at++) joints[at] = columns[joints[at]!]!;
  }
  return { plan, shapes, radius: REACH * Math.max(...bounds.getSize(new Vector3()).toArray()) };
}

/** Moves the vertices to where the joints have them now, which need not be where they were bound. */
function settle(geometry: BufferGeometry, joints: readonly Joint[]): void {
  const { position, normal, tangent, [JOINTS]: indices, [WEIGHTS]: weights } = geometry.attributes;
  const matrices = joints.map(({ node, offset }) => node.matrixWorld.clone().multiply(offset).elements);
  const [mixed, turn, vector] = [new Matrix4(), new Matrix3(), new Vector3()];
  for (let vertex = 0; vertex < position!.count; vertex++) {
    mixed.elements.fill(0);
    for (let i = 0; i < 4; i++) {
      const [matrix, weight] = [
        matrices[indices!.getComponent(vertex, i)]!,
        weights!.getComponent(vertex, i),
      ];
      for (let at = 0; weight > 0 && at < 16; at++) mixed.elements[at]! += weight * matrix[at]!;
    }
    turn.setFromMatrix4(mixed);
    for (const attribute of [position, normal, tangent]) {
      if (attribute === undefined) continue;
      vector.fromBufferAttribute(attribute, vertex);
      if (attribute === position) vector.applyMatrix4(mixed);
      else vector.applyMatrix3(turn).normalize();
      attribute.setXYZ(vertex, vector.x, vector.y, vector.z);
    }
  }
}
