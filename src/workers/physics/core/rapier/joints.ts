import type { JointSpec, MotorSpec } from "../../../../shared/physics/engine.ts";
import { fromXAxis, inverse, multiply, rotate } from "../../../../shared/physics/rotations.ts";
import type { Vec3 } from "../../../../shared/vectors.ts";
import type { Rapier, RigidBody, World } from "./api.ts";

const X_AXIS = { x: 1, y: 0, z: 0 };
// Rapier's numbers for a joint's axes. A hinge turns about its frame's X, and a slider moves along it.
const ALONG_X = 0;
const ABOUT_X = 3;
const ABOUT_Z = 5;

/** Joints, by Rapier's handles. */
export class Joints {
  constructor(
    private readonly R: Rapier,
    private readonly world: World,
  ) {}

  add(a: RigidBody, b: RigidBody, spec: JointSpec): number {
    const anchorB = spec.anchorB ?? samePoint(spec.anchorA, a, b);
    const joint = this.world.createImpulseJoint(this.describe(spec, anchorB), a, b, true);
    // Both frames lie alike in the world now, so this is the joint's zero.
    const frameA = fromXAxis(spec.axis);
    joint.setLocalFrame1(spec.anchorA, frameA);
    joint.setLocalFrame2(anchorB, multiply(inverse(b.rotation()), multiply(a.rotation(), frameA)));
    joint.setContactsEnabled(spec.collide);
    // Rapier ignores the limits in a hinge's description.
    if (spec.limits) this.setLimits(joint.handle, ...spec.limits);
    if (spec.motor) this.setMotor(joint.handle, spec.motor);
    return joint.handle;
  }

  remove(handle: number): void {
    this.world.impulseJoints.remove(handle, true);
  }

  setLimits(handle: number, min: number, max: number): void {
    const { raw } = this.world.impulseJoints;
    const first = this.axisOf(handle);
    const isBall = this.world.getImpulseJoint(handle).type() > this.R.JointType.Prismatic;
    for (let axis = first; axis <= (isBall ? ABOUT_Z : first); axis++)
      raw.jointSetLimits(handle, axis, min, max);
    this.wake(handle);
  }

  setMotor(handle: number, { target, velocity, stiffness, damping, maxForce }: MotorSpec): void {
    const { raw } = this.world.impulseJoints;
    const axis = this.axisOf(handle);
    raw.jointConfigureMotor(handle, axis, target, velocity, stiffness, damping);
    raw.jointSetMotorMaxForce(handle, axis, maxForce);
    this.wake(handle);
  }

  private axisOf(handle: number): number {
    return this.world.getImpulseJoint(handle).type() === this.R.JointType.Prismatic ? ALONG_X : ABOUT_X;
  }

  private wake(handle: number): void {
    const joint = this.world.getImpulseJoint(handle);
    joint.body1().wakeUp();
    joint.body2().wakeUp();
  }

  private describe({ type, anchorA, length, stiffness, damping }: JointSpec, anchorB: Vec3) {
    const { JointData, RotationOps } = this.R;
    if (type === "fixed")
      return JointData.fixed(anchorA, RotationOps.identity(), anchorB, RotationOps.identity());
    if (type === "ball") return JointData.spherical(anchorA, anchorB);
    if (type === "hinge") return JointData.revolute(anchorA, anchorB, X_AXIS);
    if (type === "slider") return JointData.prismatic(anchorA, anchorB, X_AXIS);
    if (type === "rope") return JointData.rope(length, anchorA, anchorB);
    return JointData.spring(length, stiffness, damping, anchorA, anchorB);
  }
}

/** A point in `a`'s space, in `b`'s. */
function samePoint(point: Vec3, a: RigidBody, b: RigidBody): Vec3 {
  const [turned, from, to] = [rotate(point, a.rotation()), a.translation(), b.translation()];
  const offset = { x: from.x + turned.x - to.x, y: from.y + turned.y - to.y, z: from.z + turned.z - to.z };
  return rotate(offset, inverse(b.rotation()));
}
