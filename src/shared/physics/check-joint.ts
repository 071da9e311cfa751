import * as check from "./check-values.ts";
import { MAX_COORDINATE, MAX_FORCE, MAX_SPEED, refusal } from "./check-values.ts";
import type { JointDescription, JointType, Motor } from "./descriptions.ts";
import type { JointSpec, MotorSpec } from "./engine.ts";

const OWN_KEYS: Record<JointType, string[]> = {
  fixed: [],
  ball: ["limits"],
  hinge: ["axis", "limits", "motor"],
  slider: ["axis", "limits", "motor"],
  rope: ["length"],
  spring: ["length", "stiffness", "damping"],
};
export const JOINT_TYPES = Object.keys(OWN_KEYS) as JointType[];
const MOTOR_OFF: MotorSpec = { velocity: 0, target: 0, stiffness: 0, damping: 0, maxForce: 0 };

export function checkJoint(call: string, description: JointDescription): JointSpec {
  const type = check.choice(call, "type", description?.type, JOINT_TYPES);
  const own = OWN_KEYS[type];
  check.keys(call, `the ${type} joint`, description, [
    "type",
    "a",
    "b",
    "anchorA",
    "anchorB",
    "collide",
    ...own,
  ]);
  const isLoose = own.includes("length");
  const { anchorA = [0, 0, 0], anchorB = isLoose ? [0, 0, 0] : undefined, limits, motor } = description;
  const { stiffness = 100, damping = 1, collide = isLoose } = description;
  return {
    type,
    anchorA: check.vector(call, "anchorA", anchorA),
    anchorB: anchorB && check.vector(call, "anchorB", anchorB),
    axis: check.direction(call, "axis", own.includes("axis") ? description.axis! : [1, 0, 0]),
    limits: limits && checkLimits(call, type, limits[0], limits[1]),
    motor: motor && checkMotor(call, motor),
    length: isLoose ? check.number(call, "length", description.length, 0, MAX_COORDINATE) : 0,
    stiffness: check.number(call, "stiffness", stiffness, 0, MAX_FORCE),
    damping: check.number(call, "damping", damping, 0, MAX_FORCE),
    collide: check.flag(call, "collide", collide),
  };
}

export function checkLimits(call: string, type: string, min: number, max: number): [number, number] {
  const [reach, unit] = type === "slider" ? [MAX_COORDINATE, "metres"] : [Math.PI, "radians"];
  check.number(call, `the lower limit, in ${unit},`, min, -reach, reach);
  check.number(call, `the upper limit, in ${unit},`, max, -reach, reach);
  if (min <= max) return [min, max];
  throw refusal(call, `the lower limit ${min} is above the upper limit ${max}`, "Swap them.");
}

export function checkMotor(call: string, motor: Motor | null): MotorSpec {
  if (motor === null) return MOTOR_OFF;
  check.keys(call, "the motor", motor, Object.keys(MOTOR_OFF));
  const isSpring = motor.target !== undefined;
  const { velocity = 0, target = 0, maxForce = MAX_FORCE } = motor;
  const { stiffness = isSpring ? 400 : 0, damping = isSpring ? 40 : 1000 } = motor;
  return {
    velocity: check.number(call, "the motor's velocity", velocity, -MAX_SPEED, MAX_SPEED),
    target: check.number(call, "the motor's target", target, -MAX_COORDINATE, MAX_COORDINATE),
    stiffness: check.number(call, "the motor's stiffness", stiffness, 0, MAX_FORCE),
    damping: check.number(call, "the motor's damping", damping, 0, MAX_FORCE),
    maxForce: check.number(call, "the motor's maxForce", maxForce, 0, MAX_FORCE),
  };
}
