// A checked call. Beside the engine it runs at once; else it is packed into a batch and runs in the worker.

import type { Steering } from "../steering.ts";
import type { Blueprint, LookSpec } from "./check-body.ts";
import type { Tuning } from "./descriptions.ts";
import { type JointSpec, type MotorSpec, type QuerySpec, STATE_FLOATS } from "./engine.ts";

/** Each is named for the call that made it, and errors name it so. */
export const CALLS = [
  ...["add", "addMany", "addCharacter", "remove", "teleport", "moveTo", "setVelocity", "setAngularVelocity"],
  ...["applyImpulse", "applyTorqueImpulse", "applyForce", "applyTorque", "setForce", "tune", "setEnabled"],
  ...[
    "setLook",
    "setGravity",
    "addJoint",
    "removeJoint",
    "setMotor",
    "setLimits",
    "move",
    "jump",
    "steering",
  ],
  ...["raycast", "raycastMany", "cast", "overlap"],
  ...["resume", "pause", "step", "until", "settled", "setDebug", "watchChannel"],
] as const;
export type Call = (typeof CALLS)[number];

/** The calls that carry more than numbers. */
export interface Details {
  add: Blueprint;
  addCharacter: Blueprint;
  addMany: { blueprint: Blueprint; bodies: Int32Array; states: Float32Array; colors: Int32Array | undefined };
  tune: Tuning;
  setLook: LookSpec;
  addJoint: { a: number; b: number; spec: JointSpec };
  setMotor: MotorSpec;
  steering: Steering;
  raycast: QuerySpec;
  cast: QuerySpec;
  overlap: QuerySpec;
  raycastMany: { query: QuerySpec; rays: Float32Array };
  step: number;
  until: number;
  watchChannel: number;
}

export type Command = {
  [Name in Call]: {
    call: Name;
    /** The body or joint; for a query, the body to ignore, or 0. */
    handle: number;
    /** A new body's state; else a vector or some numbers, then a second vector or a rotation. NaN for none. */
    values: Float32Array;
    details: Name extends keyof Details ? Details[Name] : undefined;
  };
}[Call];

export const SECOND_AT = 3;

/** One command is filled again and again, so that a call allocates nothing. */
export function newCommand(): Command {
  return { call: "settled", handle: 0, values: new Float32Array(STATE_FLOATS), details: undefined };
}

export function fillCommand(command: Command, call: Call, handle: number, details?: unknown): Command {
  const blank = command as { call: Call; handle: number; details: unknown };
  blank.call = call;
  blank.handle = handle;
  blank.details = details;
  return command;
}
