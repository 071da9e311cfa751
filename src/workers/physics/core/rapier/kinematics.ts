import { newVector } from "../../../../shared/physics/states.ts";
import type { Quat, Vec3 } from "../../../../shared/vectors.ts";
import type { Rapier, RigidBody } from "./api.ts";

/**
 * Rapier has two kinds of kinematic body, and Skein's one is whichever its last call needs. At rest it is
 * the kind that has a velocity: the other works one out, whose rounding never lets a turned body sleep.
 */
export class Kinematics {
  /** The bodies that are moved by position, by their indices. */
  private readonly sent = new Map<number, RigidBody>();

  constructor(private readonly Type: Rapier["RigidBodyType"]) {}

  /** For each body of a restored world. */
  recall(index: number, body: RigidBody): void {
    if (body.bodyType() === this.Type.KinematicPositionBased) this.sent.set(index, body);
  }

  forget(index: number): void {
    this.sent.delete(index);
  }

  moveTo(index: number, body: RigidBody, position: Vec3, rotation: Quat | null): void {
    if (!this.sent.has(index)) body.setBodyType(this.Type.KinematicPositionBased, true);
    this.sent.set(index, body);
    body.setNextKinematicTranslation(position);
    if (rotation !== null) body.setNextKinematicRotation(rotation);
  }

  /** Makes a kinematic body one that takes a velocity. It leaves any other as it is. */
  release(index: number): void {
    const body = this.sent.get(index);
    if (body === undefined) return;
    this.sent.delete(index);
    body.setBodyType(this.Type.KinematicVelocityBased, true);
    body.setLinvel(newVector(), true);
    body.setAngvel(newVector(), true);
  }

  beforeStep(): void {
    if (this.sent.size === 0) return;
    const arrived = [...this.sent].filter(([, body]) => hasArrived(body)).map(([index]) => index);
    // The map's own order differs in a restored world.
    for (const index of arrived.sort((a, b) => a - b)) this.release(index);
  }
}

function hasArrived(body: RigidBody): boolean {
  if (!isSame(body.translation(), body.nextTranslation())) return false;
  const [now, next] = [body.rotation(), body.nextRotation()];
  return isSame(now, next) && now.w === next.w;
}

const isSame = (a: Vec3, b: Vec3) => a.x === b.x && a.y === b.y && a.z === b.z;
