import type { Clock } from "../../../shared/clock.ts";
import { STEP_MS } from "../../../shared/physics/contract.ts";

/** Beyond this much lateness the time owed is dropped, so that a world never runs at speed after a stall. */
const LONGEST_CATCH_UP_MS = 100;

/** How much a run of steps may do before other work gets a turn, counted in awake bodies. */
export const SLICE_WORK = 4000;

/** Calls `tick` 60 times a second, with the time at which it was due. Messages get a turn between ticks. */
export class Ticker {
  private due = 0;
  private cancel: (() => void) | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly tick: (due: number, began: number) => void,
  ) {}

  get isRunning(): boolean {
    return this.cancel !== undefined;
  }

  start(): void {
    if (this.isRunning) return;
    this.due = this.clock.now() + STEP_MS;
    this.cancel = this.clock.after(STEP_MS, this.run);
  }

  stop(): void {
    this.cancel?.();
    this.cancel = undefined;
  }

  private readonly run = (): void => {
    const { clock, cancel } = this;
    const began = clock.now();
    if (began - this.due > LONGEST_CATCH_UP_MS) this.due = began;
    this.tick(this.due, began);
    if (this.cancel !== cancel) return;
    this.due += STEP_MS;
    this.cancel = clock.after(this.due - clock.now(), this.run);
  };
}

/** Calls `step`, which returns its work, until that is 0. Other work gets a turn between slices. */
export async function inSlices(clock: Clock, step: () => number): Promise<void> {
  for (let done = 0, work = step(); work > 0; work = step()) {
    done += work;
    if (done < SLICE_WORK) continue;
    done = 0;
    await new Promise<void>((resolve) => clock.after(0, resolve));
  }
}
