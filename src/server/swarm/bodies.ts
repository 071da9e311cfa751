import type { Vec3 } from "../../shared/vectors.ts";

/** Where a body's fields lie among its `STRIDE` numbers; each is followed by its y and z. */
export const POSITION = 0;
export const VELOCITY = 3;
export const ACCELERATION = 6;
/** The acceleration that a jellyfish is easing towards. */
export const STEERING = 9;
export const STRIDE = 12;

export function readVector(bodies: Float64Array, at: number, out: Vec3): void {
  out.x = bodies[at]!;
  out.y = bodies[at + 1]!;
  out.z = bodies[at + 2]!;
}

/** Moves a body to `target` in one tick, with the velocity and acceleration that this takes. */
export function moveTo(bodies: Float64Array, index: number, target: Float64Array, seconds: number): void {
  for (let axis = 0, at = index * STRIDE; axis < 3; axis++, at++) {
    const velocity = (target[axis]! - bodies[at + POSITION]!) / seconds;
    bodies[at + ACCELERATION] = (velocity - bodies[at + VELOCITY]!) / seconds;
    bodies[at + VELOCITY] = velocity;
    bodies[at + POSITION] = target[axis]!;
  }
}
