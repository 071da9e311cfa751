import { cpus } from "node:os";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { THIS_MACHINE } from "./fleet.ts";
import type { Recorder } from "./recorder.ts";

const SATURATED_PERCENT = 90;
/** A whole tick late. */
const LAGGING_MS = 50;
const LAG_CHECK_MS = 20;
/** A strain is the bottleneck if it lasts for this share of the measured seconds, and for two at least. */
const TELLING_SHARE = 0.15;

export interface GeneratorHealth {
  /** If so, the figures say more of the generator than of the target. */
  wasBottleneck: boolean;
  reasons: string[];
}

/** Watches the load generator itself: the machines' CPUs, and the event loops of the command and the bots. */
export class Generator {
  /** In the last whole second. */
  isStrained = false;
  private readonly loopDelay = monitorEventLoopDelay({ resolution: LAG_CHECK_MS });
  private cpuTimes = readCpuTimes();
  private busiestPercent = 0;
  private readonly strains = new Set<string>();
  private readonly strainedSeconds = new Map<string, number>();

  constructor(private readonly recorder: Recorder) {}

  /** Once bundles are built and browsers launched, which is no strain on any player. */
  start(): void {
    this.cpuTimes = readCpuTimes();
    this.loopDelay.enable();
  }

  /** Of all the cores of a machine that runs players. */
  noteMachine(machine: string, cpuPercent: number): void {
    this.busiestPercent = Math.max(this.busiestPercent, Math.min(100, cpuPercent));
    if (cpuPercent > SATURATED_PERCENT)
      this.strains.add(`The CPU of ${machine} was over ${SATURATED_PERCENT}% busy`);
  }

  /** `cpuPercent` is of the one core that the process can use. */
  noteBotProcess(lagMs: number[], cpuPercent: number): void {
    this.recorder.sample("generator_lag_ms", lagMs, "bot");
    if (lagMs.some((lag) => lag > LAGGING_MS))
      this.strains.add(`A process of bots ran over ${LAGGING_MS} ms late`);
    if (cpuPercent > SATURATED_PERCENT)
      this.strains.add(`A process of bots used over ${SATURATED_PERCENT}% of a core`);
  }

  endSecond(): void {
    const { recorder, loopDelay, strains, strainedSeconds } = this;
    const [before, after] = [this.cpuTimes, readCpuTimes()];
    this.cpuTimes = after;
    this.noteMachine(THIS_MACHINE, 100 * (1 - (after.idle - before.idle) / (after.all - before.all || 1)));
    const lagMs = Math.max(0, loopDelay.max / 1e6 - LAG_CHECK_MS);
    loopDelay.reset();
    // Scripts and readings wait on this loop, but no player's clock does.
    if (lagMs > 5 * LAGGING_MS) strains.add(`The command itself ran over ${5 * LAGGING_MS} ms late`);
    recorder.sample("generator_lag_ms", [lagMs]);
    recorder.sample("generator_cpu_percent", [this.busiestPercent]);

    if (recorder.isMeasuring)
      for (const strain of strains) strainedSeconds.set(strain, (strainedSeconds.get(strain) ?? 0) + 1);
    this.isStrained = strains.size > 0;
    this.busiestPercent = 0;
    strains.clear();
  }

  /** For the seconds measured since it was last asked. */
  takeHealth(seconds: number): GeneratorHealth {
    const reasons = [...this.strainedSeconds]
      .filter(([, count]) => count >= Math.max(Math.min(2, seconds), TELLING_SHARE * seconds))
      .map(([strain, count]) => `${strain} in ${count} of ${seconds} seconds.`);
    this.strainedSeconds.clear();
    return { wasBottleneck: reasons.length > 0, reasons };
  }
}

function readCpuTimes(): { idle: number; all: number } {
  const total = { idle: 0, all: 0 };
  for (const { times } of cpus()) {
    total.idle += times.idle;
    total.all += times.idle + times.user + times.nice + times.sys + times.irq;
  }
  return total;
}
