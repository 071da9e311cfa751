import { type Object3D, Quaternion, Vector3 } from "three/webgpu";
import { EPOCH_MASK, IDENTITY, STAMPS_PER_SECOND, stampsBetween } from "../../shared/channel/record.ts";
import type { PoseRow } from "../../shared/channel/row.ts";
import { STEP_SECONDS } from "../../shared/physics/contract.ts";
import type { Quat, Vec3 } from "../../shared/vectors.ts";
import type { WorldFrame } from "./frames.ts";

const SHORTEST_BLEND = STEP_SECONDS * STAMPS_PER_SECOND;
const scratch = { position: new Vector3(), rotation: new Quaternion(), turn: { x: 0, y: 0, z: 0, w: 1 } };

/** Moves an object with its body. It blends between steps as the shader does, so it stays among the instances. */
export class Follower {
  private readonly from = { position: new Vector3(), rotation: new Quaternion() };
  private readonly to = { position: new Vector3(), rotation: new Quaternion() };
  private time: number | undefined;
  private epoch: number | undefined;
  private blendStart = 0;
  private blendStamps = 0;

  constructor(
    readonly body: number,
    readonly object: Object3D,
  ) {}

  jumpTo(position: Vec3, { x, y, z, w }: Quat): void {
    this.to.position.copy(position);
    this.to.rotation.set(x, y, z, w);
    this.blendStamps = 0;
  }

  /** Takes the body's newest record. `now` is the stamp that the frame shows. */
  take(row: PoseRow, now: number): void {
    const epoch = row.words[row.at + IDENTITY]! & EPOCH_MASK;
    if (row.time === this.time && epoch === this.epoch) return;
    this.blend(now);
    this.from.position.copy(scratch.position);
    this.from.rotation.copy(scratch.rotation);
    row.getPosition(scratch.position);
    row.getRotation(scratch.turn);
    this.jumpTo(scratch.position, scratch.turn);
    this.blendStart = now;
    if (epoch === this.epoch) this.blendStamps = Math.max(SHORTEST_BLEND, stampsBetween(now, row.time));
    this.time = row.time;
    this.epoch = epoch;
  }

  /** `origin` is the world position of the scene's (0, 0, 0). */
  place(now: number, origin: Readonly<Vector3>, parent: WorldFrame | undefined): void {
    const { position, quaternion } = this.object;
    this.blend(now);
    position.subVectors(scratch.position, origin);
    if (parent === undefined) quaternion.copy(scratch.rotation);
    else {
      quaternion.copy(parent.rotation).invert();
      position.sub(parent.position).applyQuaternion(quaternion).divideScalar(parent.scale.x);
      quaternion.multiply(scratch.rotation);
    }
    if (!this.object.matrixAutoUpdate) this.object.updateMatrix();
  }

  private blend(now: number): void {
    const elapsed = stampsBetween(this.blendStart, now);
    // Once it is over it must stay so, although the stamps wrap.
    if (elapsed >= this.blendStamps) this.blendStamps = 0;
    const share = this.blendStamps === 0 ? 1 : Math.max(0, elapsed / this.blendStamps);
    scratch.position.lerpVectors(this.from.position, this.to.position, share);
    scratch.rotation.slerpQuaternions(this.from.rotation, this.to.rotation, share);
  }
}
