// What a domain is compiled to: tables, and closures over slots of the state.

import type { Duration } from "./durations.ts";
import type { Graph } from "./graph.ts";
import type { Entry } from "./read/entry.ts";
import type { Scope } from "./read/scope.ts";
import type { State } from "./state.ts";
import type { Value } from "./values.ts";

/** What compiled code runs on. */
export interface Machine {
  readonly state: State;
  readonly graph: Graph;
  /** The values of the binds of whatever is running. */
  readonly bound: Value[];
  /** Counts work that cannot be paused. Throws `LimitReached` past the budget. */
  spend(work: number): void;
  random(): number;
}

export type Args = readonly Value[];
export type Evaluate<Result = Value> = (machine: Machine, args: Args) => Result;

export interface Pointer {
  read: Evaluate;
  /** It adds the slot if there is none. */
  slot: Evaluate<number>;
  text: Evaluate<string>;
  /** Its slot, if it has no template. Else -1. */
  fixed: number;
}

/** A check, or a step of an action's body. */
export interface Step {
  /** Anything but `true` is failure. */
  run: Evaluate;
  /** For explaining that. Undefined for a write. */
  condition: { source: Entry; reads: Pointer[] } | undefined;
}

/** An action's body, an alternative of a method, or a branch of a scan. */
export interface Routine {
  name: string;
  binds: Evaluate[];
  steps: Step[];
  subtasks: Subtask[];
  /** The work of running its steps, and that of making its subtasks. */
  cost: number;
  yieldCost: number;
  scope: Scope;
}

export interface Subtask {
  callee: Callee | Evaluate<Callee>;
  args: Evaluate<Args>;
}

interface Scan {
  /** The index of the variable. */
  over: number;
  recurse: Callee | undefined;
  done: Routine;
}

/** One thing that a goal wants. */
export interface Binding {
  variable: string;
  key: string;
  value: Value;
  holds(machine: Machine): boolean;
  /** The method named after the variable. */
  method: Callee;
  /** A goal of this alone. */
  alone: Callee;
}

export const ACTION = 0;
export const METHOD = 1;
export const SCAN = 2;
export const GOAL = 3;
export const MULTIGOAL = 4;
/** A call that cannot be made. Its name says why. */
export const MISSING = 5;

/** Anything that can stand in a list of tasks. All kinds have one shape, which keeps the search's loop fast. */
export class Callee {
  body: Routine | undefined;
  duration: Duration | undefined;
  /** For a scan, its branches. */
  alternatives: Routine[] = [];
  scan: Scan | undefined;
  bindings: Binding[] = [];

  constructor(
    readonly kind: number,
    readonly name: string,
    readonly params: readonly string[] = [],
  ) {}
}

export interface Call {
  readonly callee: Callee;
  readonly args: Args;
}

/** A link in a list of tasks. Lists share their tails, so going back to a choice restores one pointer. */
export class Task implements Call {
  /** Of this task and all after it. The search's memory works them out when it needs them. */
  hashLow = -1;
  hashHigh = 0;

  constructor(
    readonly callee: Callee,
    readonly args: Args,
    readonly next: Task | undefined,
    readonly parent: Task | undefined,
    /** The parent's alternative that it comes from. */
    readonly via: Routine | undefined,
  ) {}
}

export const NO_ARGS: Args = [];

/** Returns the step that failed, or undefined. The caller undoes the writes before it. */
export function runRoutine(routine: Routine, machine: Machine, args: Args): Step | undefined {
  const { steps } = routine;
  bind(routine, machine, args);
  for (let at = 0; at < steps.length; at++) if (steps[at]!.run(machine, args) !== true) return steps[at];
  return undefined;
}

/** For an action that has happened, whatever its conditions say. */
export function runEffects({ callee, args }: Call, machine: Machine): void {
  bind(callee.body!, machine, args);
  for (const step of callee.body!.steps) if (step.condition === undefined) step.run(machine, args);
}

function bind({ binds }: Routine, machine: Machine, args: Args): void {
  for (let at = 0; at < binds.length; at++) machine.bound[at] = binds[at]!(machine, args);
}
