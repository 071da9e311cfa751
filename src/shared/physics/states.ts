// Moves vectors in and out of arrays of body states.

import type { Quat, Vec3 } from "../vectors.ts";
import type { BodyPose } from "./contract.ts";
import { ROTATION_AT, SPIN_AT, VELOCITY_AT } from "./engine.ts";

export function putVector(states: Float32Array, at: number, vector: Vec3): void {
  states[at] = vector.x;
  states[at + 1] = vector.y;
  states[at + 2] = vector.z;
}

export function putRotation(states: Float32Array, at: number, rotation: Quat): void {
  putVector(states, at, rotation);
  states[at + 3] = rotation.w;
}

export function getVector(states: Float32Array, at: number, out: Vec3): Vec3 {
  out.x = states[at]!;
  out.y = states[at + 1]!;
  out.z = states[at + 2]!;
  return out;
}

export function getRotation(states: Float32Array, at: number, out: Quat): Quat {
  getVector(states, at, out);
  out.w = states[at + 3]!;
  return out;
}

export function getPose(states: Float32Array, at: number, out: BodyPose): BodyPose {
  getVector(states, at, out.position);
  getRotation(states, at + ROTATION_AT, out.rotation);
  getVector(states, at + VELOCITY_AT, out.velocity);
  getVector(states, at + SPIN_AT, out.angularVelocity);
  return out;
}

export function putPose(states: Float32Array, at: number, pose: BodyPose): void {
  putVector(states, at, pose.position);
  putRotation(states, at + ROTATION_AT, pose.rotation);
  putVector(states, at + VELOCITY_AT, pose.velocity);
  putVector(states, at + SPIN_AT, pose.angularVelocity);
}

export const newVector = (): Vec3 => ({ x: 0, y: 0, z: 0 });
export const newRotation = (): Quat => ({ x: 0, y: 0, z: 0, w: 1 });

export function newPose(): BodyPose {
  return {
    position: newVector(),
    rotation: newRotation(),
    velocity: newVector(),
    angularVelocity: newVector(),
  };
}
