// The search: depth first and left to right, as taskweft's is, but in a loop that can stop after any task.

import { MAX_BRANCH_TASKS, MAX_BRANCH_WRITES } from "../../../../shared/planner/terms.ts";
import { randomAt } from "../../../../shared/random.ts";
import type { Account } from "./account.ts";
import type { Graph } from "./graph.ts";
import { CIRCLE, type Memory, NEW } from "./memory.ts";
import {
  ACTION,
  type Args,
  GOAL,
  type Machine,
  METHOD,
  MISSING,
  NO_ARGS,
  type Routine,
  runRoutine,
  SCAN,
  Task,
} from "./program.ts";
import { keyOfCall } from "./read/briefs.ts";
import type { State } from "./state.ts";
import { LimitReached, type Value } from "./values.ts";

/** A task with more ways to try, and all that is needed to go back to it. */
class Choice {
  constructor(
    readonly task: Task,
    readonly from: number,
    readonly writes: number,
    readonly taken: number,
    readonly expansions: number,
    readonly made: number,
    readonly earlier: Choice | undefined,
  ) {}
}

export class Search implements Machine {
  readonly bound: Value[] = [];
  work = 0;
  /** The actions and methods of the present branch are the first `taken` of these, each with the routine that ran. */
  readonly tasks: Task[] = [];
  readonly routines: Routine[] = [];
  taken = 0;
  /** What is left to do. */
  next: Task | undefined;
  memory: Memory | undefined;
  /** Told of every dead end. */
  account: Account | undefined;
  /** The first task that led back to itself. */
  circle: Task | undefined;

  private choice: Choice | undefined;
  /** Which of the next task's ways to try first. */
  private from = 0;
  private expansions = 0;
  private made = 0;
  private draws = 0;

  constructor(
    readonly state: State,
    readonly graph: Graph,
    private readonly banned: ReadonlySet<string>,
    private readonly seed: number,
    private readonly maxWork: number,
  ) {}

  spend(work: number): void {
    this.work += work;
    if (this.work > this.maxWork)
      throw new LimitReached(`it used up its budget, a maxWork of ${this.maxWork.toLocaleString("en")}`);
  }

  random(): number {
    return randomAt(this.seed, this.draws++, 0);
  }

  /** Returns whether there is a plan, or undefined if `work` reached `until` first. Throws `LimitReached`. */
  run(until: number): boolean | undefined {
    for (let task = this.next; task !== undefined; task = this.next) {
      if (this.work >= until) return undefined;
      const isOn = task.callee.kind === ACTION ? this.act(task) : this.expand(task);
      if (!isOn && !this.backtrack()) return false;
    }
    return true;
  }

  private act(task: Task): boolean {
    const body = task.callee.body!;
    this.spend(body.cost);
    if (this.banned.size > 0 && this.banned.has(keyOfCall(task))) {
      this.account?.noteBan(this, task);
      return false;
    }
    if (!this.passes(task, body, task.args)) return false;
    if (this.state.writes > MAX_BRANCH_WRITES)
      throw new LimitReached("one branch made over four million writes");
    this.take(task, body, task.next);
    return true;
  }

  private expand(task: Task): boolean {
    const { from } = this;
    const { kind } = task.callee;
    this.from = 0;
    if (this.made > MAX_BRANCH_TASKS) throw new LimitReached("one branch grew to over a million tasks");
    if (kind === GOAL) return this.pursue(task);
    if (kind === MISSING) {
      this.spend(1);
      this.account?.noteMissing(this, task);
      return false;
    }
    if (from === 0 && this.memory !== undefined && !this.isNew(task)) return false;
    if (kind === METHOD) return this.choose(task, from);
    return kind === SCAN ? this.scan(task) : this.pursueAny(task, from);
  }

  private isNew(task: Task): boolean {
    const verdict = this.memory!.visit(task, this.expansions);
    if (verdict === CIRCLE) this.circle ??= task;
    if (verdict === NEW) this.expansions++;
    else this.spend(1);
    return verdict === NEW;
  }

  private choose(task: Task, from: number): boolean {
    const { alternatives } = task.callee;
    for (let at = from; at < alternatives.length; at++) {
      const alternative = alternatives[at]!;
      this.spend(alternative.cost);
      if (!this.passes(task, alternative, task.args)) continue;
      if (at + 1 < alternatives.length) this.keepChoice(task, at + 1);
      this.decompose(task, alternative, task.args, task.next);
      return true;
    }
    if (alternatives.length === 0) this.account?.noteMissing(this, task);
    return false;
  }

  /** The first match is the only one that is ever tried. */
  private scan(task: Task): boolean {
    const { over, recurse, done } = task.callee.scan!;
    const { keys, variables } = this.state;
    const { order } = variables[over]!;
    for (const branch of task.callee.alternatives) {
      const args = [""];
      for (let at = 0; at < order.length; at++) {
        this.spend(branch.cost);
        args[0] = keys[order[at]!]!;
        if (runRoutine(branch, this, args) !== undefined) continue;
        this.decompose(task, branch, args, recurse ? this.follow(task, recurse) : task.next);
        return true;
      }
    }
    this.spend(done.cost);
    if (!this.passes(task, done, NO_ARGS)) return false;
    this.decompose(task, done, NO_ARGS, task.next);
    return true;
  }

  /** A scan's next round stands beside it, so that a long loop does not make a deep tree. */
  private follow({ next, parent, via }: Task, callee: Task["callee"]): Task {
    this.made++;
    return new Task(callee, NO_ARGS, next, parent, via);
  }

  /** Calls the method of the first binding that does not hold, and then comes back to the goal. */
  private pursue(goal: Task): boolean {
    const binding = goal.callee.bindings[this.firstUnmet(goal, 0)];
    this.next = binding
      ? new Task(binding.method, [binding.key, binding.value], goal, goal, undefined)
      : goal.next;
    this.made++;
    return true;
  }

  /** Tries each binding that does not hold as a goal of its own, and then comes back to the multigoal. */
  private pursueAny(multigoal: Task, from: number): boolean {
    const at = this.firstUnmet(multigoal, from);
    const binding = multigoal.callee.bindings[at];
    if (binding === undefined) {
      this.next = multigoal.next;
      return from === 0;
    }
    this.keepChoice(multigoal, at + 1);
    this.next = new Task(binding.alone, NO_ARGS, multigoal, undefined, undefined);
    this.made++;
    return true;
  }

  private firstUnmet({ callee: { bindings } }: Task, from: number): number {
    let at = from;
    while (at < bindings.length && bindings[at]!.holds(this)) at++;
    this.spend(1 + ((at - from) >> 3));
    return at;
  }

  private passes(task: Task, routine: Routine, args: Args): boolean {
    const failed = runRoutine(routine, this, args);
    if (failed === undefined) return true;
    this.account?.noteCheck(this, task, routine, failed, args);
    return false;
  }

  private decompose(task: Task, via: Routine, args: Args, rest: Task | undefined): void {
    const { subtasks } = via;
    let next = rest;
    this.spend(via.yieldCost);
    for (let at = subtasks.length - 1; at >= 0; at--) {
      const { callee, args: argsOf } = subtasks[at]!;
      next = new Task(
        typeof callee === "function" ? callee(this, args) : callee,
        argsOf(this, args),
        next,
        task,
        via,
      );
    }
    this.made += subtasks.length;
    this.take(task, via, next);
  }

  private take(task: Task, routine: Routine, next: Task | undefined): void {
    this.tasks[this.taken] = task;
    this.routines[this.taken++] = routine;
    this.next = next;
  }

  private keepChoice(task: Task, from: number): void {
    this.choice = new Choice(
      task,
      from,
      this.state.writes,
      this.taken,
      this.expansions,
      this.made,
      this.choice,
    );
  }

  private backtrack(): boolean {
    const { choice } = this;
    if (choice === undefined) return false;
    this.state.undo(choice.writes);
    this.next = choice.task;
    this.from = choice.from;
    this.taken = choice.taken;
    this.expansions = choice.expansions;
    this.made = choice.made;
    this.choice = choice.earlier;
    return true;
  }
}
