export type { RapierBuild } from "../../shared/physics/engine.ts";
export type * from "../../shared/physics/public-types.ts";
export { type RemotePhysics, remotePhysics } from "../../shared/physics/remote/remote-physics.ts";
export {
  type AttachDescription,
  openPhysics,
  type Physics,
  type PhysicsEvents,
  type PhysicsOptions,
} from "./physics.ts";
export { type PhysicsPool, type PhysicsPoolOptions, startPhysicsPool } from "./pool.ts";
export { type Fit, shapeOf } from "./shape-of.ts";
