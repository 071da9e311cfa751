// `skein3d/physics/local`: physics on this thread, in a page or in Node. It is the only way that an engine
// gets onto a page's own thread.

export { type ErrorCode, SkeinError } from "../../../shared/errors.ts";
export type { PhysicsEngine, RapierBuild, Solver } from "../../../shared/physics/engine.ts";
export type * from "../../../shared/physics/public-types.ts";
export { remotePhysics } from "../../../shared/physics/remote/remote-physics.ts";
export type { ReplayResult } from "../core/game/check-replay.ts";
export { loadRapier } from "../core/rapier/load.ts";
export { servePhysics } from "../serve-physics.ts";
export { localPhysics } from "./local-physics.ts";
export { localSimulation, type PlayReplayOptions, playReplay } from "./local-simulation.ts";
