// `skein3d/physics/worker`: for a worker file of the game's own. It holds Rapier's SIMD build alone.

import type { SimulationModule } from "../../../shared/simulation/module.ts";
import { loadSimdRapier as loadRapier } from "../core/rapier/simd.ts";
import { type EngineSource, servePhysicsWorkerOn } from "../serve-physics.ts";
import { serveSimulationOn } from "../serve-simulation.ts";

export { servePhysics } from "../serve-physics.ts";
export { loadRapier };

/** Makes this worker one that `openPhysics` and `startPhysicsPool` can start. */
export function servePhysicsWorker(engine: EngineSource = loadRapier()): void {
  servePhysicsWorkerOn(engine);
}

/** Makes this worker run `module`, for `openSimulation` and `openReplay`. */
export function serveSimulation<State, Data>(
  module: SimulationModule<State, Data>,
  engine: EngineSource = loadRapier(),
): void {
  serveSimulationOn(module, engine);
}
