import { SkeinError } from "../../shared/errors.ts";
import { type DomainSummary, fromSent, type PlanFile } from "../../shared/planner/contract.ts";
import { packRequest, type Setback, setbackOf } from "../../shared/planner/request.ts";
import { MAX_WAITING, type PlanCall, type PlanRequest, type PlanResult } from "../../shared/planner/terms.ts";
import { unpackError } from "../../shared/worker-contract.ts";
import { Executor, type ExecutorOptions } from "./executor.ts";
import type { Planner } from "./planner.ts";

/** A request to the worker's planner. */
export interface PlanOptions extends PlanRequest {
  /** Stops the search, and the promise rejects with `cancelled`. */
  signal?: AbortSignal;
}

const cancelled = (signal: AbortSignal) =>
  new SkeinError("cancelled", "The plan was cancelled.", "Ask again to get one.", { cause: signal.reason });

/** A domain that the script worker has compiled. */
export class PlanDomain {
  /** That of the problem, if there is one. */
  readonly name: string;
  /** @internal Its executors and its requests that wait. */
  readonly parts = new Set<{ end(reason: SkeinError): void }>();
  private ending: SkeinError | undefined;

  /** @internal */
  constructor(
    /** @internal */
    readonly planner: Planner,
    /** @internal */
    readonly number: number,
    /** @internal */
    readonly files: PlanFile[],
    /** @internal */
    readonly summary: DomainSummary,
  ) {
    this.name = summary.name;
    planner.domains.add(this);
  }

  plan(request: PlanOptions = {}): Promise<PlanResult> {
    return this.ask(request);
  }

  /** Does the steps of `plan` before `failStep`, bans that step, and plans the whole todo list from there. */
  async replan(plan: readonly PlanCall[], failStep: number, request: PlanOptions = {}): Promise<PlanResult> {
    return this.ask(request, setbackOf(plan, failStep));
  }

  /** `Subject` is the game's own handle on each agent. */
  createExecutor<Subject = unknown>(options: ExecutorOptions<Subject>): Executor<Subject> {
    this.checkUsable();
    return new Executor(this, options);
  }

  /** Ends its executors too, and rejects the requests that wait. */
  dispose(): void {
    this.end(new SkeinError("disposed", "This domain was disposed.", "Load it again to go on."));
  }

  /** @internal */
  end(reason: SkeinError): void {
    if (this.ending !== undefined) return;
    this.ending = reason;
    for (const part of this.parts) part.end(reason);
    this.planner.domains.delete(this);
    this.planner.line.send("unload", this.number);
  }

  private checkUsable(): void {
    if (this.ending !== undefined) throw this.ending;
  }

  private ask(request: PlanOptions, setback?: Setback): Promise<PlanResult> {
    return new Promise((resolve, reject) => {
      this.checkUsable();
      const { line } = this.planner;
      const packed = packRequest(request, this.summary.variables, setback);
      const { signal } = request;
      if (signal?.aborted) throw cancelled(signal);
      if (line.waiting >= MAX_WAITING)
        throw new SkeinError(
          "queue-full",
          `${MAX_WAITING} plans are waiting.`,
          "Wait for some, or cancel them.",
        );

      const id = line.nextId();
      const onAbort = () => part.end(cancelled(signal!));
      const forget = () => {
        line.waiting--;
        line.askers.delete(id);
        this.parts.delete(part);
        signal?.removeEventListener("abort", onAbort);
      };
      const part = {
        end(reason: SkeinError) {
          forget();
          line.send("drop", id);
          reject(reason);
        },
      };
      line.send("plan", id, this.number, packed);
      line.waiting++;
      line.askers.set(id, {
        hear(answer) {
          forget();
          if (answer[0] === "result") resolve(fromSent(answer[3]));
          else if (answer[0] === "error") reject(unpackError(answer[3]));
        },
      });
      this.parts.add(part);
      signal?.addEventListener("abort", onAbort);
    });
  }
}
