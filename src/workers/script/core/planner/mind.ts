// What the worker keeps for one of an executor's agents, so that the page need not send it for each plan.

import type { AgentDetails } from "../../../../shared/planner/contract.ts";
import type { Facts, PackedRequest } from "../../../../shared/planner/request.ts";
import type { Domain } from "./domain.ts";
import { actionsOf, applyCalls, openSearch, type Question, type Solution, setOut } from "./inquiry.ts";
import { type Call, runEffects } from "./program.ts";
import { keyOfCall } from "./read/briefs.ts";
import { checkTiming, detailsOf } from "./results.ts";
import type { Search } from "./search.ts";
import { LimitReached, toPlain, type Value } from "./values.ts";

/** By variable and key, where they have been set or changed since the initial state. */
type Beliefs = Map<string, Map<string, Value>>;

export class Mind {
  readonly beliefs: Beliefs = new Map();
  /** The actions that have failed since it last started afresh. */
  banned = new Set<string>();
  /** Names its latest plan, or the search for it. */
  round = 0;
  isThinking = true;
  /** It has learnt something since its search began. */
  isInDoubt = false;
  solution: Solution | undefined;
  /** How many of the plan's actions have had their effects on the beliefs. */
  done = 0;
  private actions: Call[] = [];

  constructor(
    readonly domain: Domain,
    readonly request: PackedRequest,
  ) {
    this.learn(request.facts);
    request.facts = [];
  }

  /** Throws if its todo list is bad. */
  question(): Question {
    const { domain, beliefs, banned, request } = this;
    const brief = domain.briefOf(request.brief);
    return {
      domain,
      brief: banned.size > 0 ? { ...brief, banned } : brief,
      prepare(state) {
        for (const [name, keys] of beliefs) {
          const variable = state.variable(name);
          for (const [key, value] of keys) state.write(state.slotOf(variable, key), value);
        }
      },
      maxWork: request.maxWork,
      // Or it would draw the same numbers for every plan.
      seed: request.seed + Math.imul(this.round, 0x9e3779b1),
    };
  }

  adopt(solution: Solution | undefined): void {
    this.solution = solution;
    this.actions = solution ? actionsOf(solution) : [];
    this.done = 0;
    this.isThinking = false;
  }

  learn(facts: Facts): void {
    this.domain.applyFacts(facts, this);
  }

  set(variable: string, key: string, value: Value): void {
    const keys = this.beliefs.get(variable);
    if (keys === undefined) this.beliefs.set(variable, new Map([[key, value]]));
    else keys.set(key, value);
  }

  /** Believes the effects of the first `done` actions. */
  catchUp(done: number): void {
    if (done <= this.done || this.done >= this.actions.length) return;
    const finished = this.actions.slice(this.done, done);
    this.done = done;
    this.imagine((search) => {
      const { state } = search;
      const { writes } = state;
      for (const action of finished) runEffects(action, search);
      for (const slot of state.slotsWrittenSince(writes))
        this.set(state.owners[slot]!.name, state.keys[slot]!, state.values[slot] as Value);
      return true;
    });
  }

  /** Whether the rest of the plan can still be done, if the action that is under way succeeds. */
  isPlanSound(): boolean {
    const [current, ...later] = this.actions.slice(this.done);
    if (later.length === 0) return true;
    return this.imagine((search) => {
      runEffects(current!, search);
      return applyCalls(later, search) === later.length;
    });
  }

  rethink(round: number, hasFailed: boolean): void {
    if (hasFailed) this.banned.add(keyOfCall(this.actions[this.done]!));
    else if (this.banned.size > 0) this.banned = new Set();
    this.adopt(undefined);
    this.round = round;
    this.isThinking = true;
    this.isInDoubt = false;
  }

  details(): AgentDetails {
    const state = [...this.beliefs].map(([variable, keys]) => [variable, toPlain(keys)]);
    return {
      state: Object.fromEntries(state),
      ...(this.solution && detailsOf(this.solution, checkTiming({}))),
    };
  }

  /** Runs `think` on the state as it is believed to be. False if that meets a limit. */
  private imagine(think: (search: Search) => boolean): boolean {
    const question = this.question();
    const search = openSearch(question);
    try {
      setOut(question, search.state);
      return think(search);
    } catch (error) {
      if (error instanceof LimitReached) return false;
      throw error;
    } finally {
      this.domain.returnState(search.state);
    }
  }
}
