// Shares one thread between jobs of any length. It counts work and not time, so a rerun takes the same turns.

import type { Clock } from "../../../shared/clock.ts";

export interface Job {
  /** Does about `allowance` of work, or less. Returns whether there is more to do. */
  run(allowance: number): boolean;
}

/** About a millisecond. Each kind of job scales its own count to this. */
const SLICE_WORK = 20_000;

export class Scheduler {
  /** In the order of their turns. */
  private readonly ready = new Set<Job>();
  private cancelSlice: (() => void) | undefined;

  constructor(private readonly clock: Pick<Clock, "after">) {}

  /** The job gets turns until it has no more to do. */
  wake(job: Job): void {
    this.ready.add(job);
    this.cancelSlice ??= this.clock.after(0, this.slice);
  }

  stop(): void {
    this.ready.clear();
    this.cancelSlice?.();
    this.cancelSlice = undefined;
  }

  /** One job's turn. Calls to the worker, which may cancel it, get in before the next. */
  private readonly slice = (): void => {
    const [job] = this.ready;
    this.ready.delete(job!);
    if (job!.run(SLICE_WORK)) this.ready.add(job!);
    this.cancelSlice = this.ready.size > 0 ? this.clock.after(0, this.slice) : undefined;
  };
}
