export type { Steering } from "../steering.ts";
export type { Quat, RotationLike, Vec3, VectorLike } from "../vectors.ts";
export type {
  BodyPose,
  Collision,
  ContactForce,
  Hit,
  PhysicsHost,
  PhysicsLines,
  PhysicsWorld,
  Place,
  RayHits,
  Received,
  Report,
} from "./contract.ts";
export type * from "./descriptions.ts";
