// `skein3d/physics/local`: physics on this thread, in a page or in Node. It is the only way that an engine
// gets onto a page's own thread.

export { type ErrorCode, SkeinError } from "../../../shared/errors.ts";
export type {
  BodySpec,
  CharacterSpec,
  ColliderSpec,
  JointSpec,
  MotorSpec,
  PhysicsEngine,
  PrimitiveSpec,
  QuerySpec,
  RapierBuild,
  ShapeSpec,
  Solver,
  Stance,
  StepListener,
} from "../../../shared/physics/engine.ts";
export type * from "../../../shared/physics/public-types.ts";
export type { PhysicsPort } from "../../../shared/physics/remote/messages.ts";
export { type RemotePhysics, remotePhysics } from "../../../shared/physics/remote/remote-physics.ts";
export type { LocalSimulation } from "../../../shared/simulation/contract.ts";
export type { ReplayResult } from "../core/game/check-replay.ts";
export { loadRapier } from "../core/rapier/load.ts";
export { servePhysics } from "../serve-physics.ts";
export { localPhysics } from "./local-physics.ts";
export { localSimulation, type PlayReplayOptions, playReplay } from "./local-simulation.ts";
