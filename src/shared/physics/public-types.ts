export type {
  BodyPose,
  Collision,
  ContactForce,
  DebugLines,
  Hit,
  PhysicsHost,
  PhysicsWorld,
  RayHits,
  Received,
  Report,
} from "./contract.ts";
export type * from "./descriptions.ts";
