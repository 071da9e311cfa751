// What a game writes to describe bodies, joints and queries. Metres, kilograms, seconds and radians.

import type { RotationLike, VectorLike } from "../vectors.ts";

/** Names one life of one body. It is a whole number, never 0, and no later body of the world has it. */
export type Body = number & { readonly isBody: true };
/** Names one life of one joint. */
export type Joint = number & { readonly isJoint: true };

/** Centred on the origin. Capsules and cylinders stand along Y, and `height` is from end to end. */
export type Primitive =
  | { type: "box"; size: VectorLike }
  | { type: "sphere"; radius: number }
  | { type: "capsule" | "cylinder"; radius: number; height: number };

/** One collider. A mesh or a heightfield is only for a static body. */
export type SimpleShape =
  | Primitive
  /** Three numbers for each point. */
  | { type: "hull"; points: ArrayLike<number> }
  /** For static bodies. Without `indices`, every three points are a triangle. */
  | { type: "mesh"; points: ArrayLike<number>; indices?: ArrayLike<number> }
  /** For static bodies. Each row of `columns` heights runs along +X, and the rows advance along +Z. */
  | { type: "heightfield"; heights: ArrayLike<number>; columns: number; width: number; depth: number };

/** What a body collides with. */
export type Shape = SimpleShape | { type: "compound"; parts: readonly Part[] };

/** One collider of a compound. What it leaves out, it takes from its body. */
export interface Part {
  shape: SimpleShape;
  position?: VectorLike;
  rotation?: RotationLike;
  /** It reports what enters it, and blocks nothing. */
  sensor?: boolean;
  enabled?: boolean;
  friction?: number;
  restitution?: number;
}

/** How a body is drawn as an instance. */
export interface Look {
  /** 0 to 254. Null for a body that is not drawn, as one is that has no look. */
  class?: number | null;
  /** `0xRRGGBB`. */
  color?: number;
  scale?: VectorLike | number;
}

/** What `tune` can change later. */
export interface Tuning {
  /** Default: the volume times `density`. */
  mass?: number;
  /** Default 0.5. */
  friction?: number;
  /** Default 0. */
  restitution?: number;
  linearDamping?: number;
  angularDamping?: number;
  /** Default 1. */
  gravityScale?: number;
  /** Continuous collision detection, which keeps a fast body from passing through others. */
  ccd?: boolean;
  /** The world axes along which it cannot move, such as `"xz"`. */
  lockPosition?: string;
  /** The world axes about which it cannot turn. */
  lockRotation?: string;
}

/** Which bodies meet which. */
export interface Layering {
  /** 0 to 14. Default 0. */
  layer?: number;
  /** A bit for each layer that it meets. Default: all. Both bodies must agree. */
  collidesWith?: number;
}

/** What moves a body: forces, nothing, or the game. */
export type BodyType = "dynamic" | "static" | "kinematic" | "sensor";

/** A body to add. Units are metres, kilograms, seconds and radians. */
export interface BodyDescription extends Tuning, Layering {
  /** Default `dynamic`. A sensor moves like a kinematic body, reports what enters it, and blocks nothing. */
  type?: BodyType;
  shape: Shape;
  position?: VectorLike;
  rotation?: RotationLike;
  velocity?: VectorLike;
  angularVelocity?: VectorLike;
  /** Default 1. */
  density?: number;
  /** Default true. */
  canSleep?: boolean;
  /** Whether its colliders start switched on. Default true. */
  enabled?: boolean;
  /** Reports when it starts and stops touching another body. Sensors always do. */
  events?: boolean;
  /** Lists its contacts of more than this many newtons in `contactForces`. */
  forceThreshold?: number;
  look?: Look;
}

/** What differs among the bodies of one `addMany`. */
export interface Placements {
  /** Three numbers for each body. */
  positions: ArrayLike<number>;
  /** Four for each. */
  rotations?: ArrayLike<number>;
  /** Three for each. */
  velocities?: ArrayLike<number>;
  /** `0xRRGGBB` for each. */
  colors?: ArrayLike<number>;
}

/** A character to add: a kinematic capsule that walks. */
export interface CharacterDescription extends Layering {
  /** Where its feet are. */
  position?: VectorLike;
  rotation?: RotationLike;
  /** Default 0.34. */
  radius?: number;
  /** Default 1.8. */
  height?: number;
  /** The steepest ground that it stands on. Default π/4. */
  maxSlope?: number;
  /** The highest stair that it walks up: at most `height` less twice `radius`. Default 0.4, or that. */
  stepHeight?: number;
  /** The largest drop that it follows without leaving the ground. Default 0.4. */
  stickDistance?: number;
  /** The most force with which it pushes dynamic bodies. Default 100. */
  pushStrength?: number;
  /** How quickly its -Z turns to where it walks, a second. Default 12; 0 never turns it. */
  turnRate?: number;
  look?: Look;
}

/** Drives a hinge or a slider: to a `velocity`, or like a spring to a `target`. */
export interface Motor {
  velocity?: number;
  target?: number;
  /** Default 400 with a `target`. */
  stiffness?: number;
  /** Default 40 with a `target`, else 1000. */
  damping?: number;
  /** Default: no limit. */
  maxForce?: number;
}

/** How a joint holds its two bodies. */
export type JointType = "fixed" | "ball" | "hinge" | "slider" | "rope" | "spring";

/** A joint's zero is how the two bodies lie when it is added. */
export interface JointDescription {
  type: JointType;
  a: Body;
  b: Body;
  /** In `a`'s own space. Default: its origin. */
  anchorA?: VectorLike;
  /** In `b`'s own space. Default: where `anchorA` is now; for a rope or a spring, `b`'s origin. */
  anchorB?: VectorLike;
  /** Of a hinge or a slider, in `a`'s own space. */
  axis?: VectorLike;
  /** Of a hinge, a slider, or each of a ball's three angles. */
  limits?: readonly [min: number, max: number];
  motor?: Motor;
  /** A rope's longest length, or a spring's length at rest. */
  length?: number;
  /** Of a spring. Default 100. */
  stiffness?: number;
  /** Of a spring. Default 1. */
  damping?: number;
  /** Whether the two bodies still collide. Default: only on a rope or a spring. */
  collide?: boolean;
}

/** Which bodies a query sees. */
export interface QueryFilter {
  /** A bit for each layer that it sees. Default: all. */
  layers?: number;
  ignore?: Body;
  /** Whether it sees sensors. Default false. */
  sensors?: boolean;
}

/** Which bodies a ray sees, and how far. */
export interface RayFilter extends QueryFilter {
  /** Default 1,000. */
  maxDistance?: number;
}

/** A ray, in world coordinates. */
export interface RayQuery extends RayFilter {
  origin: VectorLike;
  /** Of any length but 0. */
  direction: VectorLike;
}

/** A shape that is swept along a ray. */
export interface CastQuery extends RayQuery {
  shape: Primitive;
  rotation?: RotationLike;
}

/** A shape at rest, to find the bodies in it. */
export interface OverlapQuery extends QueryFilter {
  shape: Primitive;
  position: VectorLike;
  rotation?: RotationLike;
}

/** For a new physics world. */
export interface WorldOptions {
  /** Default `[0, -9.81, 0]`. */
  gravity?: VectorLike;
  /** Bodies and joints together. Default 250,000; at most 1,000,000. */
  maxBodies?: number;
}
