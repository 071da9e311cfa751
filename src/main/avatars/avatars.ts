import { type Material, type Mesh, Vector3 } from "three/webgpu";
import { SkeinError } from "../../shared/errors.ts";
import { type BoneName, boneNumber } from "../../shared/humanoid/bones.ts";
import {
  type AvatarNotice,
  Keyframes,
  MATRIX_FLOATS,
  type SkeletonPlan,
} from "../../shared/humanoid/contract.ts";
import { ENTITY_CLASSES } from "../../shared/zone-terms.ts";
import type { Zone } from "../net/zone.ts";
import type { Appearance } from "../poses/appearance.ts";
import type { MotionRule } from "../poses/motion.ts";
import { Pose } from "../poses/pose.ts";
import type { PoseLayer } from "../poses/pose-layer.ts";
import { fitHumanoid, type Humanoid } from "./humanoid.ts";
import { KeyframeTexture } from "./keyframe-texture.ts";
import { mannequin, mannequinMaterial } from "./mannequin.ts";

/** For `drawAvatars`. */
export interface AvatarOptions extends Pick<Appearance, "maxDistance" | "castShadow" | "receiveShadow"> {
  /** Default: the built-in mannequin. */
  model?: Humanoid;
  /** In place of all the model's own. `entity.data.x` is the player. */
  material?: Material;
}

/**
 * Each position is stamped with the end of its keyframe, so bodies and limbs arrive together. Its velocity leads
 * back from there to the present, for `pose` as for the shader.
 */
const IN_STEP: MotionRule = { delaySeconds: 0, horizonSeconds: 0.08, blendSeconds: 0.02 };
const pose = new Pose();

/** Draws a zone's skeletons as people. A zone has one such handle at a time, so a second call replaces the first. */
export function drawAvatars(zone: Zone, options: AvatarOptions = {}): Avatars {
  if (typeof zone?.poseAvatars !== "function")
    throw new SkeinError("bad-argument", "drawAvatars was given no zone.", "Call it as drawAvatars(zone).");
  if (zone.status?.state === "closed")
    throw new SkeinError("disposed", "The zone was closed.", "Connect again.");
  return new Avatars(zone, options);
}

/** The page's handle on a zone's avatars. Made by `drawAvatars`. */
export class Avatars {
  /** For `visible`, `layers` and `renderOrder`. */
  readonly mesh: Mesh;
  private readonly plan: SkeletonPlan;
  private readonly layer: PoseLayer;
  private readonly texture: KeyframeTexture;
  private cleanups: (() => void)[];

  /** @internal */
  constructor(zone: Zone, { model, material, ...settings }: AvatarOptions) {
    const { runtime } = zone;
    const ownMaterial = model === undefined && material === undefined ? mannequinMaterial() : undefined;
    const humanoid = model === undefined ? mannequin(material ?? ownMaterial!) : model;
    const { plan, shapes, radius } = fitHumanoid(humanoid);
    const [full, ...simpler] = shapes.map((shape) => ({ ...shape, material: material ?? shape.material }));
    const levels = simpler.map((shape, index) => ({
      ...shape,
      belowPixels: humanoid.levels![index]!.belowPixels,
    }));
    this.plan = plan;
    this.texture = new KeyframeTexture(plan.columns);
    this.layer = runtime.addLayer(IN_STEP, this);
    const owned = [this.texture, ownMaterial, ...shapes.map(({ geometry }) => geometry)];
    this.cleanups = [
      runtime.on("frame", (frame) => this.texture.follow(frame)),
      () => runtime.removeLayer(this.layer),
      ...owned.map((resource) => () => resource?.dispose()),
    ];
    try {
      const { deform } = this.texture;
      this.mesh = this.layer.draw(ENTITY_CLASSES.bone, { ...settings, ...full!, levels, radius, deform });
    } catch (error) {
      this.dispose();
      throw error;
    }
    zone.avatars?.dispose();
    zone.avatars = this;
    zone.poseAvatars(plan);
    this.cleanups.push(() => {
      zone.avatars = undefined;
      zone.poseAvatars(undefined);
    });
  }

  /** How many are live. */
  get count(): number {
    return this.layer.reader.table.count;
  }

  /** The ground under a player's avatar in this frame, its velocity and how it is turned. Null if it is not live. */
  pose(player: number, out: Pose = new Pose()): Pose | null {
    return this.layer.readPose(player, out) ? out : null;
  }

  /** Where a joint is in the world. Null if the player has no avatar, or the model has no such bone. */
  jointPosition(player: number, bone: BoneName | number, out: Vector3 = new Vector3()): Vector3 | null {
    const { joint } = this.plan.bones[boneNumber(bone)]!;
    if (joint === undefined || this.pose(player, pose) === null) return null;
    const { poses, blend } = this.texture;
    const poseFloats = this.plan.columns * MATRIX_FLOATS;
    const first = 2 * pose.data.y * poseFloats + joint.column * MATRIX_FLOATS;
    if (first >= poses.length) return null;
    const { x, y, z } = joint.toJoint;
    for (let axis = 0; axis < 3; axis++) {
      let metres = 0;
      for (let later = 0; later < 2; later++) {
        const at = first + later * poseFloats + 4 * axis;
        const place = poses[at + 3]! - poses[at]! * x - poses[at + 1]! * y - poses[at + 2]! * z;
        metres += place * (later === 0 ? 1 - blend.value : blend.value);
      }
      out.setComponent(axis, metres);
    }
    return out.applyQuaternion(pose.rotation).add(pose.position);
  }

  /** Removes the avatars. Your model and material are left to you. */
  dispose(): void {
    const { cleanups } = this;
    this.cleanups = [];
    for (const cleanup of cleanups) cleanup();
  }

  /** @internal */
  hear(notice: AvatarNotice): void {
    if (notice.serial !== this.plan.serial) return;
    if (notice.type === "avatar-buffer") this.layer.attach(notice.buffer);
    else this.texture.attach(new Keyframes(notice.seats, this.plan.columns, notice.buffer));
  }
}
