import { setImmediate as nextTurn } from "node:timers/promises";
import { decodeReplay, MAX_REPLAY_BYTES } from "../../shared/simulation/replay-file.ts";
import { checkReplay, type ReplayResult } from "../../workers/physics/core/game/check-replay.ts";
import { buildNamedIn, loadRapier } from "../../workers/physics/core/rapier/load.ts";
import { printProgress } from "../output.ts";
import { readLimited } from "../read-input.ts";
import { findModule } from "./find-module.ts";

const PROGRESS_MS = 2000;

export async function playFile(
  file: string,
  modulePath: string | undefined,
  selfCheck: boolean,
): Promise<ReplayResult> {
  const replay = decodeReplay(
    await readLimited(file, file, MAX_REPLAY_BYTES, "Give a replay that a simulation recorded."),
    file,
  );
  const [module, engine] = await Promise.all([
    findModule(file, replay, modulePath),
    loadRapier(buildNamedIn(replay.engine)),
  ]);
  let shownAt = performance.now();
  return checkReplay(module, engine, replay, {
    name: file,
    selfCheck,
    between(share) {
      if (performance.now() - shownAt < PROGRESS_MS) return;
      shownAt = performance.now();
      printProgress(`${Math.floor(100 * share)}%`);
      return nextTurn();
    },
  });
}
