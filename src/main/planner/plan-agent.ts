import { SkeinError } from "../../shared/errors.ts";
import { type AgentDetails, type Answer, fromSent } from "../../shared/planner/contract.ts";
import { type Facts, packBrief, packRequest, packState } from "../../shared/planner/request.ts";
import type { PlanCall, PlanProblem, PlanState, PlanTask } from "../../shared/planner/terms.ts";
import { unpackError } from "../../shared/worker-contract.ts";
import type { Executor, ExecutorEvents } from "./executor.ts";
import { PlanStep } from "./plan-step.ts";
import type { PlannerLine } from "./planner-line.ts";

/** For `executor.add`. */
export interface PlanAgentOptions extends PlanProblem {
  /** It plans its todo list again each time that it is done, at most ten times a second. Default false. */
  repeat?: boolean;
}

/** What a planning agent is doing. */
export type PlanAgentStatus = "planning" | "acting" | "done" | "stuck" | "disposed";

const SHORTEST_ROUND_MS = 100;
const NO_FACTS: Facts = [];

/** Something that plans and acts. What it believes is kept in the worker. */
export class PlanAgent<Subject = unknown> {
  private readonly line: PlannerLine;
  private readonly id: number;
  private readonly repeats: boolean;
  private readonly capabilities: PlanProblem["capabilities"];
  private now: PlanAgentStatus = "planning";
  private calls: readonly PlanCall[] | null = null;
  private done = 0;
  /** Counts its searches, so that the answer to one that it has given up is known. */
  private round = 0;
  private roundBegan = performance.now();
  /** It was told something that the search under way may not have known. */
  private hasNews = false;
  private current: PlanStep<Subject> | undefined;
  private cancelRepeat: (() => void) | undefined;

  /** @internal */
  constructor(
    /** @internal */
    readonly executor: Executor<Subject>,
    readonly subject: Subject,
    { repeat = false, ...problem }: PlanAgentOptions,
  ) {
    const { planner, number, summary } = executor.domain;
    this.line = planner.line;
    this.id = this.line.nextId();
    this.repeats = repeat;
    this.capabilities = problem.capabilities;
    problem.seed ??= this.id;
    this.line.send("add", this.id, number, packRequest(problem, summary.variables));
    this.line.askers.set(this.id, this);
    this.line.agents++;
    executor.members.add(this);
  }

  get status(): PlanAgentStatus {
    return this.now;
  }

  /** Null while it is planning or stuck. */
  get plan(): readonly PlanCall[] | null {
    return this.calls;
  }

  /** The place in the plan of the action under way: how many are done. */
  get step(): number {
    return this.done;
  }

  /** Tells it how things are. It keeps to its plan, unless that has become impossible or it has none. */
  set(state: PlanState): void {
    const facts = this.factsOf(state);
    if (this.isIdle) this.think(facts);
    else {
      this.line.send("set", this.id, this.done, facts);
      this.hasNews = true;
    }
  }

  /** Interrupts it, to plan afresh with these facts or for another todo list. Actions that failed are allowed again. */
  replan({ state, todo }: { state?: PlanState; todo?: readonly PlanTask[] } = {}): void {
    this.think(
      this.factsOf(state),
      false,
      todo ? packBrief({ todo, capabilities: this.capabilities }) : null,
    );
  }

  /** What it believes, and its plan as a tree with times. */
  async inspect(): Promise<AgentDetails> {
    this.checkUsable();
    this.line.flush();
    return this.line.worker.call("inspectAgent", [this.id, this.done]);
  }

  /** Interrupts it for good. */
  dispose(): void {
    if (!this.executor.members.delete(this)) return;
    this.now = "disposed";
    this.line.askers.delete(this.id);
    this.line.agents--;
    this.line.send("drop", this.id);
    this.interrupt();
  }

  /** @internal */
  hear(answer: Answer): void {
    if (answer[2] !== this.round) return;
    if (answer[0] === "stale") {
      if (this.now === "acting") this.think(NO_FACTS);
    } else if (answer[0] === "steps") {
      this.calls = fromSent(answer[3]);
      this.now = "acting";
      this.executor.announce("plan", { agent: this });
      if (this.now === "acting") this.act();
    } else if (answer[0] === "result") {
      const { status, explanation } = fromSent(answer[3]);
      this.giveUp(status as "no-plan" | "limit", explanation!);
    } else {
      const error = unpackError(answer[3]);
      reportError(error);
      this.giveUp("error", error.message);
    }
  }

  /** Only news can give it something to do. */
  private get isIdle(): boolean {
    return this.now === "stuck" || (this.repeats && this.now === "done" && this.calls!.length === 0);
  }

  private think(facts: Facts, hasFailed = false, brief: string | null = null): void {
    this.line.send("replan", this.id, this.done, ++this.round, hasFailed, brief, facts);
    this.now = "planning";
    this.calls = null;
    this.done = 0;
    this.hasNews = false;
    if (this.repeats) this.roundBegan = performance.now();
    this.interrupt();
  }

  private interrupt(): void {
    const { current } = this;
    this.cancelRepeat?.();
    this.current = this.cancelRepeat = undefined;
    current?.interrupt();
  }

  /** Runs actions until one takes time. Any of them may replan or dispose of this very agent. */
  private act(): void {
    const { actions, domain } = this.executor;
    while (this.done < this.calls!.length) {
      const [name, ...args] = this.calls![this.done]!;
      const step = new PlanStep(this, domain.summary.actions.get(name)!);
      this.current = step;
      try {
        const result = actions.get(name)!(step, ...args);
        if (isPromise(result)) {
          result.then(
            (value) => this.settle(step, value) && this.act(),
            (error) => this.settle(step, false, error),
          );
          return;
        }
        if (!this.settle(step, result)) return;
      } catch (error) {
        this.settle(step, false, error);
        return;
      }
    }
    this.finish();
  }

  /** Returns whether to go on with the next step. */
  private settle(step: PlanStep<Subject>, result: unknown, error?: unknown): boolean {
    if (this.current !== step) {
      if (error !== undefined && (error as SkeinError)?.code !== "cancelled") reportError(error);
      return false;
    }
    if (result !== false) {
      this.current = undefined;
      this.done++;
      return true;
    }
    const action = this.calls![this.done]!;
    this.think(NO_FACTS, true);
    if (!this.executor.announce("fail", { agent: this, action, error }) && error !== undefined)
      reportError(error);
    return false;
  }

  private finish(): void {
    const { round } = this;
    this.now = "done";
    this.executor.announce("done", { agent: this });
    if (!this.repeats || this.status === "disposed" || round !== this.round) return;
    if (this.isIdle && !this.hasNews) return;
    const wait = this.roundBegan + SHORTEST_ROUND_MS - performance.now();
    if (wait <= 0) this.think(NO_FACTS);
    else this.cancelRepeat = this.executor.alarms.after(wait / 1000, () => this.think(NO_FACTS));
  }

  private giveUp(status: ExecutorEvents<Subject>["stuck"]["status"], explanation: string): void {
    this.now = "stuck";
    this.executor.announce("stuck", { agent: this, status, explanation });
    if (this.hasNews && this.now === "stuck") this.think(NO_FACTS);
  }

  private factsOf(state: PlanState | undefined): Facts {
    this.checkUsable();
    return packState(state, this.executor.domain.summary.variables);
  }

  private checkUsable(): void {
    if (this.now === "disposed")
      throw new SkeinError("disposed", "This agent was disposed.", "Add a new one.");
  }
}

function isPromise(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === "function";
}
