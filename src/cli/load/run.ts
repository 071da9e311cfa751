import { setTimeout as sleep } from "node:timers/promises";
import { count } from "../../shared/wording.ts";
import type { Crowd } from "./crowd.ts";
import type { Generator, GeneratorHealth } from "./generator.ts";
import type { Counts, Plan } from "./plan.ts";
import type { Progress } from "./progress.ts";
import type { Recorder } from "./recorder.ts";
import type { Tally } from "./tally.ts";
import type { ServerWatch } from "./target/server-watch.ts";
import { judge, type ThresholdResult } from "./thresholds.ts";

const BEAT_MS = 1000;
/** A slower answer counts in the next second. */
const ANSWER_MS = 500;

export interface RunParts {
  plan: Plan;
  crowd: Crowd;
  recorder: Recorder;
  generator: Generator;
  servers: ServerWatch;
  progress: Progress;
  /** All that is asked each second. */
  sources: { poll(): Promise<void> }[];
  /** Ctrl-C. */
  signal: AbortSignal;
}

/** How a measured stretch went. */
export interface Outcome {
  tally: Tally;
  thresholds: ThresholdResult[];
  /** Why it did not pass, in sentences. */
  problems: string[];
  generator: GeneratorHealth;
}

/** A run's clock. It moves a second at a time, and stands still once it is interrupted. */
export class Run {
  private dueAt = performance.now();

  constructor(readonly parts: RunParts) {}

  get isInterrupted(): boolean {
    return this.parts.signal.aborted;
  }

  /** Brings the crowd to these counts, lets it settle, and then measures for the plan's seconds. */
  async hold(counts: Counts, label = ""): Promise<void> {
    const { crowd, recorder, plan } = this.parts;
    const goesOn = () => !this.isInterrupted && crowd.present.some((player) => !player.hasLeft);
    recorder.isMeasuring = false;
    crowd.resize(counts);
    do await this.beat(`${label}joining`);
    while (goesOn() && crowd.present.some((player) => player.isJoining));
    if (goesOn()) await this.beat(`${label}settling`);
    recorder.isMeasuring = true;
    for (let done = 1; done <= plan.seconds && goesOn(); done++)
      await this.beat(`${label}${done}/${plan.seconds} s`);
  }

  async followStages(): Promise<void> {
    const { crowd, recorder, plan } = this.parts;
    let from = plan.counts;
    let done = 0;
    recorder.isMeasuring = true;
    for (const { seconds, tabs = from.tabs, bots = from.bots } of plan.stages) {
      for (let second = 1; second <= seconds && !this.isInterrupted; second++) {
        const between = (start: number, end: number) =>
          Math.round(start + ((end - start) * second) / seconds);
        crowd.resize({ tabs: between(from.tabs, tabs), bots: between(from.bots, bots) });
        await this.beat(`${++done}/${plan.seconds} s`);
      }
      from = { tabs, bots };
    }
  }

  /** Judges what has been measured. */
  conclude(): Outcome {
    const { plan, crowd, recorder, generator, servers } = this.parts;
    for (const player of crowd.present) player.accountForSilence();
    const tally = recorder.judged.seconds > 0 || plan.mode === "search" ? recorder.judged : recorder.whole;
    const thresholds = plan.thresholds.map((threshold) => judge(threshold, tally));
    const problems = thresholds
      .filter(({ ok }) => !ok)
      .map(({ expr, value }) =>
        value === null ? `${expr} had no samples.` : `${expr} was missed, at ${value}.`,
      );

    const failed = tally.counters.get("failed") ?? 0;
    const isFailureAllowed = plan.thresholds.some(({ metric }) => metric === "failed");
    if (failed > 0 && !isFailureAllowed) problems.unshift(`${count(failed, "player")} failed.`);
    else if (!crowd.everyone.some((player) => player.hasJoined)) problems.unshift("No player had joined.");
    if (servers.hasLostOne) problems.unshift("The server stopped answering.");
    return { tally, thresholds, problems, generator: generator.takeHealth(tally.seconds) };
  }

  private async beat(phase: string): Promise<void> {
    const { crowd, recorder, generator, progress, sources, signal } = this.parts;
    this.dueAt = Math.max(this.dueAt + BEAT_MS, performance.now() + BEAT_MS - ANSWER_MS);
    await sleep(this.dueAt - performance.now(), undefined, { signal }).catch(() => {});
    await Promise.race([Promise.all(sources.map((source) => source.poll())), sleep(ANSWER_MS)]);
    for (const player of crowd.present) player.watch();
    generator.endSecond();
    recorder.endSecond(crowd.playing);
    progress.show(phase, this.parts);
  }
}
