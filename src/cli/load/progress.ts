import { printProgress } from "../output.ts";
import type { Trial } from "./report/format.ts";
import type { RunParts } from "./run.ts";
import { crowdOf, figure } from "./wording.ts";

const SHOWN = { pose_age_ms: "pose age", frame_ms: "frame", server_tick_ms: "tick" };
/** In a log, as against on a terminal. */
const SECONDS_PER_LINE = 5;

/** One line on standard error, which a terminal keeps up to date. */
export class Progress {
  private readonly isLive = process.stderr.isTTY === true;

  show(phase: string, { crowd, recorder, generator }: RunParts): void {
    if (!this.isLive && recorder.whole.seconds % SECONDS_PER_LINE !== 1) return;
    const failed = recorder.whole.counters.get("failed") ?? 0;
    const figures = Object.entries(SHOWN).flatMap(([name, label]) => {
      const trend = recorder.latest.trends.get(name);
      return trend ? [`${label} ${figure(trend.percentile(99))}`] : [];
    });
    const line = [
      phase,
      crowdOf(crowd.playing),
      failed > 0 && `${failed} failed`,
      figures.length > 0 && `p99 ms: ${figures.join(", ")}`,
      generator.isStrained && "generator strained",
    ]
      .filter(Boolean)
      .join(" | ");
    this.clear();
    if (this.isLive) process.stderr.write(line.slice(0, (process.stderr.columns || Infinity) - 1));
    else printProgress(line);
  }

  tellOf(trial: Trial): void {
    this.clear();
    printProgress(`${trial.ok ? "✓" : "✗"} ${crowdOf(trial)}. ${trial.problems.join(" ")}`.trim());
  }

  clear(): void {
    if (!this.isLive) return;
    process.stderr.cursorTo(0);
    process.stderr.clearLine(0);
  }
}
