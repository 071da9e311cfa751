import type { Counts } from "./plan.ts";
import type { Capacity, Trial } from "./report/format.ts";
import type { Outcome, Run } from "./run.ts";
import { Tally } from "./tally.ts";

/** The first trial is this share of the ceiling. */
const FIRST_SHARE = 1 / 16;
/** It ends when the largest count that passed and the smallest that did not are this close. */
const PRECISION = 0.05;

/** The count to try after these bounds, or undefined once they are close enough. */
export function nextTrial(passed: number, failed: number | undefined, ceiling: number): number | undefined {
  if (failed === undefined) {
    if (passed === ceiling) return undefined;
    return Math.min(ceiling, passed === 0 ? Math.ceil(FIRST_SHARE * ceiling) : 2 * passed);
  }
  return failed - passed > Math.max(1, PRECISION * passed) ? Math.floor((passed + failed) / 2) : undefined;
}

/**
 * Doubles the count until a trial fails, then halves the gap. With bots, it varies those and keeps the tabs.
 * The outcome is that of the largest count that passed, or else of the last trial.
 */
export async function search(run: Run): Promise<{ outcome: Outcome; capacity: Capacity }> {
  const { plan, crowd, recorder, progress, servers } = run.parts;
  const varied: keyof Counts = plan.counts.bots > 0 ? "bots" : "tabs";
  const ceiling = plan.counts[varied];
  const trials: Trial[] = [];
  let best: { trial: Trial; outcome: Outcome } | undefined;
  let limit: Trial | undefined;
  let outcome: Outcome | undefined;

  for (;;) {
    const count = nextTrial(best?.trial[varied] ?? 0, limit?.[varied], ceiling);
    if (count === undefined) break;
    const counts = { ...plan.counts, [varied]: count };
    crowd.dismissFailed();
    recorder.judged = new Tally(3);
    await run.hold(counts, `trying ${count}: `);
    outcome = run.conclude();
    if (run.isInterrupted) break;

    const { problems, generator } = outcome;
    const trial = { ...counts, ok: problems.length === 0, problems, generator };
    trials.push(trial);
    progress.tellOf(trial);
    if (trial.ok) best = { trial, outcome };
    else limit = trial;
    // Smaller counts would fail only because there is no server left.
    if (servers.hasLostOne) break;
  }

  const { tabs, bots } = best?.trial ?? { tabs: 0, bots: 0 };
  const cause = limit === undefined ? "ceiling" : limit.generator.wasBottleneck ? "generator" : "target";
  const capacity: Capacity = {
    players: tabs + bots,
    tabs,
    bots,
    limitedBy: run.isInterrupted ? "interruption" : cause,
    trials,
  };
  const chosen = best?.outcome ?? outcome!;
  // Whether the generator was to blame matters where the search was stopped.
  return { outcome: { ...chosen, generator: limit?.generator ?? chosen.generator }, capacity };
}
