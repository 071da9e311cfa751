// The physics world as a game sees it, whatever the engine and whichever thread it is on.

import type { ChannelBuffer } from "../channel/header.ts";
import type { Steering } from "../steering.ts";
import type { Quat, RotationLike, Vec3, VectorLike } from "../vectors.ts";
import type {
  Body,
  BodyDescription,
  CastQuery,
  CharacterDescription,
  Joint,
  JointDescription,
  Look,
  Motor,
  OverlapQuery,
  Placements,
  RayFilter,
  RayQuery,
  Tuning,
  WorldOptions,
} from "./descriptions.ts";

/** How often every physics world steps. */
export const STEPS_PER_SECOND = 60;
export const STEP_SECONDS = 1 / STEPS_PER_SECOND;
export const STEP_MS = 1000 / STEPS_PER_SECOND;

/** Beside the engine, queries answer at once. From another thread, they give promises. */
export type Place = "local" | "remote";
export type Answer<Where extends Place, Value> = Where extends "local" ? Value : Promise<Value>;

/** Where a body is, and how it moves. */
export interface BodyPose {
  position: Vec3;
  rotation: Quat;
  velocity: Vec3;
  angularVelocity: Vec3;
}

/** Two bodies started or stopped touching. Each start has one end, also when a body is removed. */
export interface Collision {
  a: Body;
  b: Body;
  started: boolean;
  /** Whether this is a trigger: `b` entered or left a sensor of `a`. */
  sensor: boolean;
  /** Whether `a` or `b` had been removed by the time that this was handed out. */
  removed: boolean;
  step: number;
}

/** A contact that is over a body's `forceThreshold`. */
export interface ContactForce {
  a: Body;
  b: Body;
  /** In newtons. */
  magnitude: number;
  /** From `a` towards `b`. */
  direction: Vec3;
}

/** What a world has to tell since it was last asked. */
export interface Received {
  /** Those since the last call. */
  collisions: readonly Collision[];
  /** How many more there were, past the limit of those that may wait. */
  dropped: number;
  /** Whether some call has not been answered yet. */
  pending: boolean;
}

/** Pairs of points, with three numbers of position and four of colour for each. */
export interface PhysicsLines {
  positions: Float32Array;
  colors: Float32Array;
}

/** What a ray or a cast met first. */
export interface Hit {
  body: Body;
  distance: number;
  /** On the body that was hit. */
  point: Vec3;
  normal: Vec3;
}

/** What `raycastMany` found, in the order of its rays. */
export interface RayHits {
  step: number;
  /** 0 for a ray that hit nothing. */
  bodies: Int32Array;
  /** Infinity for a ray that hit nothing. */
  distances: Float32Array;
  normals: Float32Array;
}

/** A world's state after a step, as one number. */
export interface Report {
  step: number;
  /** FNV-1a over every body's position and rotation, as the engine holds them. */
  checksum: number;
}

/** What changes a world's contents and asks about them. A simulation module gets this much. */
export interface Bodies<Where extends Place = Place> {
  /** Steps that have been completed. */
  readonly steps: number;
  /** Bodies, counting characters. */
  readonly count: number;
  /** Whether anything moves, may move in the next step, or is unanswered. */
  readonly awake: boolean;

  add(description: BodyDescription): Body;
  /** Many bodies that differ only in their `placements`. */
  addMany(description: BodyDescription, placements: Placements): Int32Array & Record<number, Body>;
  /** Its joints go with it. */
  remove(body: Body): void;
  has(handle: Body | Joint): boolean;
  /** Null for a body that is gone. From another thread, it is the last that is known. */
  pose(body: Body, out?: BodyPose): BodyPose | null;

  /** It jumps there, and keeps its velocity. */
  teleport(body: Body, position: VectorLike, rotation?: RotationLike): void;
  /** A kinematic body or a sensor goes there in the next step, pushing what is in its way. */
  moveTo(body: Body, position: VectorLike, rotation?: RotationLike): void;
  setVelocity(body: Body, velocity: VectorLike): void;
  setAngularVelocity(body: Body, velocity: VectorLike): void;
  /** At a point in the world; by default, at the centre of mass. */
  applyImpulse(body: Body, impulse: VectorLike, point?: VectorLike): void;
  applyTorqueImpulse(body: Body, impulse: VectorLike): void;
  /** For one step. */
  applyForce(body: Body, force: VectorLike, point?: VectorLike): void;
  /** For one step. */
  applyTorque(body: Body, torque: VectorLike): void;
  /** For every step, until it is set again. */
  setForce(body: Body, force: VectorLike, torque?: VectorLike): void;
  tune(body: Body, changes: Tuning): void;
  /** Switches its colliders off or on: all, or one `part` of a compound. */
  setEnabled(body: Body, enabled: boolean, part?: number): void;
  /** Changes what `look` names, and keeps the rest. */
  setLook(body: Body, look: Look): void;
  setGravity(gravity: VectorLike): void;

  addJoint(description: JointDescription): Joint;
  removeJoint(joint: Joint): void;
  /** Null switches it off. */
  setMotor(joint: Joint, motor: Motor | null): void;
  setLimits(joint: Joint, min: number, max: number): void;

  addCharacter(description?: CharacterDescription): Body;
  /** It walks at this velocity's x and z until told otherwise. */
  move(character: Body, velocity: VectorLike): void;
  /** It leaves the ground at this speed in the next step, if it stands on any. */
  jump(character: Body, speed: number): void;
  isGrounded(character: Body): boolean;

  /** Queries see the last completed step, and say which that was. */
  raycast(query: RayQuery): Answer<Where, { step: number; hit: Hit | null }>;
  /** Six numbers for each ray: its origin, and its direction. */
  raycastMany(rays: ArrayLike<number>, filter?: RayFilter): Answer<Where, RayHits>;
  cast(query: CastQuery): Answer<Where, { step: number; hit: Hit | null }>;
  overlap(query: OverlapQuery): Answer<Where, { step: number; bodies: Body[] }>;

  /** Takes the collisions that have come. It throws for a call that failed on another thread. */
  received(): Received;
  /** Those of the last step that is known. */
  contactForces(): readonly ContactForce[];
}

/** Bodies, joints and characters, with the same calls wherever they are stepped. */
export interface PhysicsWorld<Where extends Place = Place> extends Bodies<Where> {
  /** A new world is paused. */
  readonly paused: boolean;
  /** It steps 60 times a second by itself. Time that a stall has cost is dropped, not raced through. */
  resume(): void;
  pause(): void;
  /** Steps by hand, as fast as it can. */
  step(count?: number): void;
  /** Pauses, steps to `step`, and reports once every call before it has been answered. */
  until(step: number): Promise<Report>;
  /** Resolves once every call before it has been answered. */
  settled(): Promise<void>;

  /** Hands a character to a nav agent. A later `move` counts whenever the agent stands still. */
  steering(character: Body): Steering;
  setDebug(enabled: boolean): void;
  /** Null unless `setDebug` is on. The same object, until the lines change. */
  debugLines(): PhysicsLines | null;
  dispose(): void;
}

/** Where worlds are stepped: this thread, a port's other end, or a pool of workers. */
export interface PhysicsHost<Where extends Place = Place> {
  createWorld(options?: WorldOptions): PhysicsWorld<Where>;
}

/** The class under which a body that is not drawn travels through the pose channel. */
export const HIDDEN_CLASS = 255;

/** How a world's picture gets out. Every world has it, but it is not part of the public contract. */
export interface PoseSource {
  /** `listener` gets the channel's buffers. Its times count from `timeOrigin`, in epoch milliseconds. */
  watchChannel(listener: (buffer: ChannelBuffer) => void, timeOrigin: number): void;
  typeOf(body: Body): string;
}
