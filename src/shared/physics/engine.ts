// What an engine must do to stand behind a `PhysicsWorld`. All that it is given has been checked, and
// bodies and joints are small indices, which are reused.

import type { Quat, Vec3 } from "../vectors.ts";
import type { PhysicsLines } from "./contract.ts";
import type { BodyType, JointType, Motor, Tuning } from "./descriptions.ts";

/** A checked `Primitive`, as a solver gets it. */
export type PrimitiveSpec =
  | { type: "box"; size: Vec3 }
  | { type: "sphere"; radius: number }
  | { type: "capsule" | "cylinder"; radius: number; height: number };

/** A checked `SimpleShape`, as a solver gets it. */
export type ShapeSpec =
  | PrimitiveSpec
  | { type: "hull"; points: Float32Array }
  | { type: "mesh"; points: Float32Array; indices: Uint32Array }
  | { type: "heightfield"; heights: Float32Array; columns: number; width: number; depth: number };

/** One collider of a `BodySpec`. */
export interface ColliderSpec {
  shape: ShapeSpec;
  position?: Vec3;
  rotation?: Quat;
  sensor: boolean;
  enabled: boolean;
  friction: number;
  restitution: number;
}

/** A checked `BodyDescription`, as a solver gets it. */
export interface BodySpec extends Omit<Tuning, "friction" | "restitution"> {
  type: BodyType;
  colliders: ColliderSpec[];
  density: number;
  canSleep: boolean;
  layer: number;
  collidesWith: number;
  events: boolean;
  forceThreshold?: number;
}

/** A checked `CharacterDescription`, as a solver gets it. */
export interface CharacterSpec {
  radius: number;
  height: number;
  /** The cosine of the steepest slope that it stands on. */
  flatness: number;
  stepHeight: number;
  stickDistance: number;
  pushStrength: number;
  turnRate: number;
}

/** How a character stands, from one step to the next. */
export interface Stance {
  isGrounded: boolean;
  /** How far above its feet it touches the ground, as on the edge of a stair. */
  footing: number;
  /** How far its last ground moved in a step. It keeps that motion in the air. */
  drift: Vec3;
}

/** A `Motor` with its defaults filled in. */
export type MotorSpec = Required<Motor>;

/** A checked `JointDescription`, as a solver gets it. */
export interface JointSpec {
  type: JointType;
  anchorA: Vec3;
  anchorB?: Vec3;
  /** Of length 1. */
  axis: Vec3;
  limits?: readonly [number, number];
  motor?: MotorSpec;
  length: number;
  stiffness: number;
  damping: number;
  collide: boolean;
}

/** A ray has no shape, and an overlap no direction. */
export interface QuerySpec {
  shape?: PrimitiveSpec;
  origin: Vec3;
  rotation: Quat;
  /** Of length 1. */
  direction: Vec3;
  maxDistance: number;
  layers: number;
  sensors: boolean;
}

/** A body's state in an array: position, rotation, velocity and angular velocity. */
export const STATE_FLOATS = 13;
export const ROTATION_AT = 3;
export const VELOCITY_AT = 7;
export const SPIN_AT = 10;
export const NO_BODY = -1;

/** What a solver tells of during a step. */
export interface StepListener {
  /** Once for each pair of colliders. With `sensor`, `a` has the sensor. */
  touch(a: number, b: number, sensor: boolean, started: boolean): void;
  force(a: number, b: number, magnitude: number, direction: Vec3): void;
}

/** One world in an engine. Vectors that it is handed are good only during the call. */
export interface Solver {
  /** If it throws, it must leave nothing behind. */
  addBody(index: number, spec: BodySpec, states: Float32Array, at: number): void;
  /** Its joints go with it. */
  removeBody(index: number): void;
  /** Writes 13 numbers: position, rotation, velocity and angular velocity. */
  read(index: number, states: Float32Array, at: number): void;
  forEachAwake(visit: (index: number) => void): void;
  step(listener: StepListener): void;

  teleport(index: number, position: Vec3, rotation: Quat | null): void;
  moveTo(index: number, position: Vec3, rotation: Quat | null): void;
  setVelocity(index: number, velocity: Vec3): void;
  setAngularVelocity(index: number, velocity: Vec3): void;
  applyImpulse(index: number, impulse: Vec3, point: Vec3 | null): void;
  applyTorqueImpulse(index: number, impulse: Vec3): void;
  setForce(index: number, force: Vec3, torque: Vec3): void;
  tune(index: number, changes: Tuning): void;
  /** `part` is -1 for all. */
  setEnabled(index: number, enabled: boolean, part: number): void;
  setGravity(gravity: Vec3): void;

  addJoint(index: number, a: number, b: number, spec: JointSpec): void;
  removeJoint(index: number): void;
  setMotor(index: number, motor: MotorSpec): void;
  setLimits(index: number, min: number, max: number): void;

  /** Changes `travel` to how far the character gets, its ground's motion added, and updates `stance`. */
  walk(index: number, spec: CharacterSpec, stance: Stance, travel: Vec3): void;
  cast(
    query: QuerySpec,
    ignore: number,
  ): { index: number; distance: number; point: Vec3; normal: Vec3 } | null;
  /** It may visit a body once for each collider. */
  overlap(query: QuerySpec, ignore: number, visit: (index: number) => void): void;

  debugLines(): PhysicsLines;
  /** A world restored from it must step exactly as this one does. */
  snapshot(): Uint8Array;
  dispose(): void;
}

/** Makes solvers: Rapier's, or those of an engine of your own. */
export interface PhysicsEngine {
  /** Names the engine, its version and its build. Peers and replays compare it. */
  readonly name: string;
  createSolver(gravity: Vec3, stepSeconds: number): Solver;
  restoreSolver(snapshot: Uint8Array): Solver;
}

export const RAPIER_BUILDS = ["simd", "deterministic"] as const;
/** Which of Rapier's builds steps a world. */
export type RapierBuild = (typeof RAPIER_BUILDS)[number];
