import type { SimulationApi, SimulationNotice } from "../../shared/simulation/contract.ts";
import type { SimulationModule } from "../../shared/simulation/module.ts";
import { serveWorker } from "../serve.ts";
import { simulationServer } from "./core/game/simulation-server.ts";
import type { EngineSource } from "./serve-physics.ts";

export function serveSimulationOn<State, Data>(
  module: SimulationModule<State, Data>,
  engine: EngineSource,
): void {
  serveWorker<SimulationApi, SimulationNotice>(async (context) =>
    simulationServer(module as SimulationModule, await engine, {
      clock: context,
      notify: context.notify,
      adopt: (port) => context.port("turn", port),
    }),
  );
}
