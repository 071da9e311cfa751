import { checkRange, SkeinError } from "../../shared/errors.ts";
import type { PlanAgent } from "./plan-agent.ts";

/** The browser's timers reach no further than 24 days. */
const LONGEST_WAIT = 2_000_000;

/** One for all, since making an error costs more than making a plan. */
const INTERRUPTED = new SkeinError(
  "cancelled",
  "The step was interrupted.",
  "Return or await its promises in the action, and the executor handles this.",
);

/** One action of a plan, while an agent carries it out. */
export class PlanStep<Subject = unknown> {
  private controller: AbortController | undefined;
  private stops: (() => void)[] | undefined;
  private isInterrupted = false;

  /** @internal */
  constructor(
    readonly agent: PlanAgent<Subject>,
    /** The action's duration in the domain. */
    readonly seconds: number,
  ) {}

  get subject(): Subject {
    return this.agent.subject;
  }

  /** Aborted if the agent gives up its plan during this step. */
  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    if (this.isInterrupted) this.controller.abort(INTERRUPTED);
    return this.controller.signal;
  }

  /** By default for the action's duration. It rejects with `cancelled` if the step is interrupted. */
  wait(seconds: number = this.seconds): Promise<void> {
    checkRange("A wait in seconds", seconds, 0, LONGEST_WAIT);
    return this.until((resolve) => this.agent.executor.alarms.after(seconds, resolve));
  }

  /** @internal `start` returns what stops it, for when the step is interrupted. */
  until<Result>(start: (resolve: (result: Result) => void) => () => void): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.isInterrupted) throw INTERRUPTED;
      const stop = start(resolve);
      this.stops ??= [];
      this.stops.push(() => {
        stop();
        reject(INTERRUPTED);
      });
    });
  }

  /** @internal */
  interrupt(): void {
    this.isInterrupted = true;
    for (const stop of this.stops ?? []) stop();
    this.controller?.abort(INTERRUPTED);
  }
}
