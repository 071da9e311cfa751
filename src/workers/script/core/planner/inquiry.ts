// One request, from its initial state to its answer, in as many turns as it takes.

import type { PlanStatus } from "../../../../shared/planner/terms.ts";
import { Account, describeLine } from "./account.ts";
import type { Domain } from "./domain.ts";
import { Memory } from "./memory.ts";
import { ACTION, type Call, type Routine, runRoutine, type Task } from "./program.ts";
import { type Brief, keyOfCall, linkCalls } from "./read/briefs.ts";
import { Search } from "./search.ts";
import type { State } from "./state.ts";
import { LimitReached } from "./values.ts";

export interface Question {
  domain: Domain;
  brief: Brief;
  /** Writes how things differ from the initial state. */
  prepare(state: State): void;
  maxWork: number;
  seed: number;
}

/** The branch of a search that succeeded. */
export interface Solution {
  tasks: Task[];
  routines: Routine[];
}

export interface Verdict {
  status: PlanStatus;
  solution: Solution | undefined;
  explanation: string | null;
  work: number;
  completedSteps: number | undefined;
}

/** Most searches are over within this, and never pay for a memory. The others start again with one. */
const WORK_WITHOUT_MEMORY = 2048;

export function actionsOf({ tasks }: Solution): Task[] {
  return tasks.filter((task) => task.callee.kind === ACTION);
}

/** A search with nothing to do yet, on a borrowed state. */
export function openSearch({ domain, brief, seed, maxWork }: Question): Search {
  return new Search(domain.borrowState(), brief.graph, brief.banned, seed, maxWork);
}

export function setOut({ brief, prepare }: Question, state: State): void {
  for (const [variable, key] of brief.grants) state.set(variable, key, true);
  prepare(state);
}

/** How many of the calls can be made, one after the other. The state is left as those make it. */
export function applyCalls(calls: readonly Call[], search: Search): number {
  for (const [index, { callee, args }] of calls.entries()) {
    const { writes } = search.state;
    if (runRoutine(callee.body!, search, args) === undefined) continue;
    search.state.undo(writes);
    return index;
  }
  return calls.length;
}

export class Inquiry {
  /** All the work so far, which includes that of explaining. */
  spent = 0;
  private search: Search;
  private banned: ReadonlySet<string>;
  /** The length of the trail when the state was ready, or -1. */
  private start = -1;
  private completedSteps: number | undefined;

  constructor(private readonly question: Question) {
    this.search = openSearch(question);
    this.banned = question.brief.banned;
  }

  /** Undefined if there is more to do after `allowance` of work. */
  advance(allowance: number): Verdict | undefined {
    const end = this.spent + allowance;
    try {
      if (this.start < 0) this.begin();
      while (this.spent < end) {
        const verdict = this.turn(end - this.spent);
        if (verdict !== undefined) return verdict;
      }
      return undefined;
    } catch (error) {
      if (!(error instanceof LimitReached)) throw error;
      const where = this.search.next ? ` It was at ${describeLine(this.search.next)}.` : "";
      return this.finish(
        "limit",
        `The search was stopped, and there may be a plan or not: ${error.reason}.${where}`,
      );
    }
  }

  /** Instead of advancing to the end. */
  abandon(): void {
    this.question.domain.returnState(this.search.state);
  }

  private begin(): void {
    const { search, question } = this;
    const { setback, todo } = question.brief;
    setOut(question, search.state);
    if (setback !== undefined) {
      const { plan, failStep } = setback;
      const isNamed = failStep >= 0 && failStep < plan.length;
      this.completedSteps = applyCalls(isNamed ? plan.slice(0, failStep) : plan, search);
      const failed = plan[isNamed ? failStep : this.completedSteps];
      if (failed !== undefined) this.banned = new Set([...this.banned, keyOfCall(failed)]);
    }
    this.start = search.state.writes;
    if (setback === undefined) search.next = todo;
    else this.restart(false);
  }

  private turn(allowance: number): Verdict | undefined {
    const { search } = this;
    // A domain with chance in it may do otherwise the next time that it comes to the same place.
    const mayRemember = search.memory === undefined && !search.account && !this.question.domain.usesRandom;
    const before = search.work;
    const until = Math.min(before + allowance, mayRemember ? WORK_WITHOUT_MEMORY : Infinity);
    let isFound: boolean | undefined;
    try {
      isFound = search.run(until);
    } finally {
      this.spent += search.work - before;
    }
    if (isFound) return this.finish("found", null);
    if (isFound === undefined) {
      if (mayRemember && search.work >= WORK_WITHOUT_MEMORY) this.restart(true);
    } else if (search.account === undefined) {
      // Only now is it worth taking notes, so the same search runs once more.
      this.restart(search.memory !== undefined).account = new Account();
    } else return this.explain(search.account, search.circle);
    return undefined;
  }

  private restart(withMemory: boolean): Search {
    const { domain, brief, seed, maxWork } = this.question;
    const { state } = this.search;
    state.watcher = undefined;
    state.undo(this.start);
    this.search = new Search(state, brief.graph, this.banned, seed, maxWork);
    this.search.next = brief.todo;
    if (withMemory) {
      this.search.memory = new Memory(state, domain.library.scanned);
      // A memory writes its hashes on the tasks, so it needs a list of its own.
      const calls: Call[] = [];
      for (let task = brief.todo; task !== undefined; task = task.next) calls.push(task);
      this.search.next = linkCalls(calls);
    }
    return this.search;
  }

  private explain(account: Account, circle: Task | undefined): Verdict {
    const lines = account.lines();
    if (circle === undefined)
      return this.finish(
        "no-plan",
        ["There is no plan. The dead ends, furthest first:", ...lines].join("\n"),
      );
    const endless = `The search would never end, whatever its budget: ${describeLine(circle)} leads back to itself.`;
    const others = lines.length > 0 ? ["The other ways failed:", ...lines] : [];
    return this.finish("limit", [endless, ...others].join("\n"));
  }

  private finish(status: PlanStatus, explanation: string | null): Verdict {
    const { tasks, routines, taken, work } = this.search;
    this.abandon();
    if (tasks.length > taken) tasks.length = routines.length = taken;
    const solution = status === "found" ? { tasks, routines } : undefined;
    return { status, solution, explanation, work, completedSteps: this.completedSteps };
  }
}
