import type { SkeinError } from "../../../../shared/errors.ts";
import type { PhysicsEngine } from "../../../../shared/physics/engine.ts";
import type { ReplayReport } from "../../../../shared/simulation/contract.ts";
import type { SimulationModule } from "../../../../shared/simulation/module.ts";
import type { Replay } from "../../../../shared/simulation/replay-file.ts";
import type { Difference } from "../../../../shared/simulation/terms.ts";
import { SLICE_WORK } from "../ticker.ts";
import { GameRunner } from "./game-runner.ts";
import { ReplayCursor } from "./replay-cursor.ts";

/** How a replay compared with its recording. */
export interface ReplayResult extends ReplayReport {
  /** With `selfCheck`: the first step that gave two results. */
  notDeterministic: Difference | null;
  /** The first time that the module threw. */
  fault: SkeinError | null;
}

interface ReplayCheckOptions {
  name: string;
  selfCheck: boolean;
  /** Awaited after each slice of steps, with the share that is done. */
  between(share: number): unknown;
}

/** Plays a whole replay as fast as it can, with no picture. */
export async function checkReplay(
  module: SimulationModule,
  engine: PhysicsEngine,
  replay: Replay,
  { name, selfCheck, between }: ReplayCheckOptions,
): Promise<ReplayResult> {
  const found: Omit<ReplayResult, keyof ReplayReport> = { notDeterministic: null, fault: null };
  const game = new GameRunner(module, engine, {
    onMessage() {},
    onFault(error) {
      found.fault ??= error;
    },
    onUnstable(difference) {
      found.notDeterministic = difference;
      game.selfCheck = false;
    },
  });
  game.selfCheck = selfCheck;
  try {
    const cursor = new ReplayCursor(game, replay, { name, canSeek: false });
    while (!cursor.hasEnded) {
      for (let work = 0; work < SLICE_WORK && !cursor.hasEnded; work += game.core.work) cursor.advance();
      await between(cursor.position / cursor.report.steps);
    }
    return { ...cursor.report, ...found };
  } finally {
    game.world.dispose();
  }
}
