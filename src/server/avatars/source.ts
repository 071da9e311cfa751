import { type BoneName, boneNumber } from "../../shared/humanoid/bones.ts";
import { BONE_COUNT } from "../../shared/humanoid/contract.ts";
import { AT_EASE } from "../../shared/humanoid/postures.ts";
import type { Quat, Vec3 } from "../../shared/vectors.ts";

const STANDING = Float32Array.from(AT_EASE.flatMap(({ x, y, z }) => [x, y, z]));

/** Where a zone's humanoids come from. */
export interface AvatarSource {
  /** How many there are now, up to 1,024. It may change between ticks. */
  readonly count: number;
  /** Advances them by one tick. */
  step?(seconds: number): void;
  /** `out` arrives standing at ease at the origin, with `index` as its player. It is reused, so do not keep it. */
  read(index: number, out: AvatarState): void;
}

/** One humanoid at one tick. */
export class AvatarState {
  /** Whose it is, from 0 to 17,856. */
  player = 0;
  /** The ground under it. */
  readonly position: Vec3 = { x: 0, y: 0, z: 0 };
  /** Unturned, it faces -Z. */
  readonly rotation: Quat = { x: 0, y: 0, z: 0, w: 1 };
  /** x, y and z for each of `HUMANOID_BONES`: shares of the joint's range, from -1 to 1. */
  readonly triplets = new Float32Array(3 * BONE_COUNT);

  /** `boneTriplet` gives these three from a rotation. */
  setBone(bone: BoneName | number, x: number, y: number, z: number): void {
    const at = 3 * boneNumber(bone);
    this.triplets[at] = x;
    this.triplets[at + 1] = y;
    this.triplets[at + 2] = z;
  }

  /** Back to how it arrives. */
  reset(player: number): void {
    const { position, rotation } = this;
    this.player = player;
    position.x = position.y = position.z = rotation.x = rotation.y = rotation.z = 0;
    rotation.w = 1;
    this.triplets.set(STANDING);
  }
}
