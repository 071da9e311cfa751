import { MATRIX_FLOATS, type SkeletonPlan } from "../../../../shared/humanoid/contract.ts";
import { multiply, Rotation, turnAndAdd } from "../../../../shared/humanoid/quat.ts";
import { swingTwistToQuat } from "../../../../shared/swing-twist.ts";
import type { Quat, Vec3 } from "../../../../shared/vectors.ts";
import type { Skeleton } from "./skeleton.ts";

const UNTURNED = new Rotation();
const Y_TRANSLATION = 7;

/** Turns a skeleton's angles into the matrices that skin a model. It allocates nothing. */
export class Poser {
  private readonly turns: Quat[];
  private readonly places: Vec3[];
  private readonly angles = { swingY: 0, swingZ: 0, twist: 0 };
  private readonly rotation = new Rotation();
  private readonly shift = new Rotation();

  constructor(private readonly plan: SkeletonPlan) {
    this.turns = plan.bones.map(() => new Rotation());
    this.places = plan.bones.map(() => new Rotation());
  }

  /** Writes the pose at `moment` from `out[at]`, with the lower foot on the ground. */
  write(skeleton: Skeleton, moment: { readonly time: number }, out: Float32Array, at: number): void {
    const { turns, places, angles, rotation, shift } = this;
    const { bones, order, columns } = this.plan;
    let lowest = Infinity;
    for (let step = 0; step < order.length; step++) {
      const number = order[step]!;
      const { parent, before, after, atEase, joint } = bones[number]!;
      const track = skeleton.bones[number]!;
      const turn = turns[number]!;
      if (!track.isEmpty) track.follow(moment);
      angles.twist = track.x;
      angles.swingY = track.y;
      angles.swingZ = track.z;
      swingTwistToQuat(track.isEmpty ? atEase : angles, rotation);
      multiply(parent < 0 ? UNTURNED : turns[parent]!, before, turn);
      multiply(multiply(turn, rotation, turn), after, turn);
      if (joint === undefined) continue;

      const { anchor } = joint;
      const place = places[number]!;
      turnAndAdd(
        anchor < 0 ? UNTURNED : turns[anchor]!,
        joint.offset,
        anchor < 0 ? UNTURNED : places[anchor]!,
        place,
      );
      if (joint.isFoot) lowest = Math.min(lowest, place.y - joint.height);
      turnAndAdd(multiply(turn, joint.correction, rotation), joint.toJoint, place, shift);
      writeMatrix(rotation, shift, out, at + joint.column * MATRIX_FLOATS);
    }
    // The wire has no height for the hips, and it would not suit other proportions if it had.
    if (lowest === Infinity) return;
    for (let column = 0; column < columns; column++)
      out[at + column * MATRIX_FLOATS + Y_TRANSLATION]! -= lowest;
  }
}

function writeMatrix({ x, y, z, w }: Quat, shift: Vec3, out: Float32Array, at: number): void {
  out[at] = 1 - 2 * (y * y + z * z);
  out[at + 1] = 2 * (x * y - w * z);
  out[at + 2] = 2 * (x * z + w * y);
  out[at + 3] = shift.x;
  out[at + 4] = 2 * (x * y + w * z);
  out[at + 5] = 1 - 2 * (x * x + z * z);
  out[at + 6] = 2 * (y * z - w * x);
  out[at + 7] = shift.y;
  out[at + 8] = 2 * (x * z - w * y);
  out[at + 9] = 2 * (y * z + w * x);
  out[at + 10] = 1 - 2 * (x * x + y * y);
  out[at + 11] = shift.z;
}
