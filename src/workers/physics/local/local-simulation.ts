import type { LocalSimulation, StartableSimulation } from "../../../shared/simulation/contract.ts";
import type { SimulationModule } from "../../../shared/simulation/module.ts";
import { decodeReplay } from "../../../shared/simulation/replay-file.ts";
import { hostClock } from "../../host-clock.ts";
import { checkReplay, type ReplayResult } from "../core/game/check-replay.ts";
import { simulationServer } from "../core/game/simulation-server.ts";
import { buildNamedIn, loadRapier } from "../core/rapier/load.ts";
import type { EngineSource } from "../serve-physics.ts";

/** For the `inPage` option of `openSimulation` and `openReplay`. The default engine is Rapier's SIMD build. */
export function localSimulation<State, Data>(
  module: SimulationModule<State, Data>,
  engine?: EngineSource,
): LocalSimulation {
  const simulation: StartableSimulation = {
    isLocalSimulation: true,
    async start(notify) {
      const host = { clock: hostClock(), notify, adopt: <Port>(port: Port) => port };
      return simulationServer(module as SimulationModule, await (engine ?? loadRapier()), host);
    },
  };
  return simulation;
}

/** For `playReplay`. */
export interface PlayReplayOptions {
  /** Default: the build of Rapier that recorded it. */
  engine?: EngineSource;
  /** Runs each step twice, to catch a module that is not deterministic. */
  selfCheck?: boolean;
}

/** Plays a whole replay on this thread, as fast as it can and with no picture. */
export async function playReplay<State, Data>(
  module: SimulationModule<State, Data>,
  bytes: Uint8Array,
  { engine, selfCheck = false }: PlayReplayOptions = {},
): Promise<ReplayResult> {
  const replay = decodeReplay(bytes);
  const clock = hostClock();
  return checkReplay(
    module as SimulationModule,
    await (engine ?? loadRapier(buildNamedIn(replay.engine))),
    replay,
    {
      name: "The replay",
      selfCheck,
      between: () => new Promise<void>((resolve) => clock.after(0, resolve)),
    },
  );
}
