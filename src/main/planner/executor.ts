import { SkeinError } from "../../shared/errors.ts";
import { MAX_AGENTS, type PlanCall, type PlanValue } from "../../shared/planner/terms.ts";
import { didYouMean, quote } from "../../shared/wording.ts";
import { Emitter } from "../emitter.ts";
import { Alarms } from "./alarms.ts";
import { PlanAgent, type PlanAgentOptions } from "./plan-agent.ts";
import type { PlanDomain } from "./plan-domain.ts";
import type { PlanStep } from "./plan-step.ts";

/**
 * Does one action of the domain, and may return a promise. It fails by giving `false` or by throwing.
 * It is typed as a method, so that it may declare its arguments as what they are.
 */
export type PlanAction<Subject = unknown> = {
  run(step: PlanStep<Subject>, ...args: PlanValue[]): unknown;
}["run"];

/** For `createExecutor`. */
export interface ExecutorOptions<Subject> {
  /** One for each action of the domain, by its name. */
  actions: Record<string, PlanAction<Subject>>;
}

/** What an executor tells of its agents. */
export interface ExecutorEvents<Subject> {
  /** It has a new plan, and is about to start on it. */
  plan: { agent: PlanAgent<Subject> };
  /** An action has failed, and it plans again without it. `error` is what that threw, if anything. */
  fail: { agent: PlanAgent<Subject>; action: PlanCall; error: unknown };
  /** It has come to the end of its plan. */
  done: { agent: PlanAgent<Subject> };
  /** There is no plan. */
  stuck: { agent: PlanAgent<Subject>; status: "no-plan" | "limit" | "error"; explanation: string };
}

/** Carries out the plans of any number of agents with the game's own functions. */
export class Executor<Subject = unknown> extends Emitter<ExecutorEvents<Subject>> {
  /** @internal */
  readonly alarms = new Alarms();
  /** @internal */
  readonly actions: Map<string, PlanAction<Subject>>;
  /** @internal */
  readonly members = new Set<PlanAgent<Subject>>();
  private ending: SkeinError | undefined;

  /** @internal */
  constructor(
    /** @internal */
    readonly domain: PlanDomain,
    options: ExecutorOptions<Subject>,
  ) {
    super();
    this.actions = new Map(Object.entries(options?.actions ?? {}));
    checkBindings(this.actions, [...domain.summary.actions.keys()]);
    domain.parts.add(this);
  }

  get agents(): ReadonlySet<PlanAgent<Subject>> {
    return this.members;
  }

  /** The agent starts to plan at once. `subject` is whatever your actions need of it. */
  add(subject: Subject, options: PlanAgentOptions = {}): PlanAgent<Subject> {
    if (this.ending !== undefined) throw this.ending;
    if (this.domain.planner.line.agents >= MAX_AGENTS)
      throw new SkeinError("entity-limit", `A planner holds ${MAX_AGENTS} agents.`, "Dispose of some.");
    return new PlanAgent(this, subject, options);
  }

  /** Interrupts and removes every agent. */
  dispose(): void {
    this.end(new SkeinError("disposed", "This executor was disposed.", "Create a new one."));
  }

  /** @internal */
  end(reason: SkeinError): void {
    this.ending ??= reason;
    for (const agent of this.members) agent.dispose();
    this.domain.parts.delete(this);
    this.removeListeners();
  }

  /** @internal Returns whether anyone heard. */
  announce<Name extends keyof ExecutorEvents<Subject>>(
    name: Name,
    event: ExecutorEvents<Subject>[Name],
  ): boolean {
    const isHeard = this.hasListeners(name);
    this.emit(name, event);
    return isHeard;
  }
}

function checkBindings(bound: Map<string, unknown>, actions: string[]): void {
  const stray = [...bound.keys()].find((name) => !actions.includes(name));
  if (stray !== undefined)
    throw new SkeinError(
      "bad-argument",
      `The domain has no action ${quote(stray)}.`,
      didYouMean(stray, actions),
    );
  const unbound = actions.filter((name) => typeof bound.get(name) !== "function");
  if (unbound.length > 0) {
    const problem = `There is no function for ${unbound.map(quote).join(", ")}.`;
    throw new SkeinError("bad-argument", problem, "Give one in `actions` for each action of the domain.");
  }
}
