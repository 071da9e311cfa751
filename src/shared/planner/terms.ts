// The words and limits of planning. All of it is plain data.

/** What a variable holds under a key, or a task takes as an argument. */
export type PlanValue =
  null | boolean | number | string | readonly PlanValue[] | { readonly [key: string]: PlanValue };

/** Values by variable and key. Anything but an object stands for `{ self: value }`, as in a species file. */
export type PlanState = { readonly [variable: string]: PlanValue };

/** A task or an action, with its arguments. */
export type PlanCall = readonly [name: string, ...args: PlanValue[]];

/** An item of a `todo_list`. */
export type PlanTask =
  | PlanCall
  | { goal: readonly { pointer: string; eq: PlanValue }[] }
  | { multigoal: { [variable: string]: { [key: string]: PlanValue } } };

/** What is to be planned. Whatever is left out is as the files have it. */
export interface PlanProblem {
  /** Changes single keys of the initial state. */
  state?: PlanState;
  /** Replaces the `todo_list`. */
  todo?: readonly PlanTask[];
  /** Grants more, by holder. A list alone is granted to `self`. */
  capabilities?: readonly string[] | { readonly [holder: string]: readonly string[] };
  /** The search's budget: about one for each task, alternative and scanned key. Default 5,000,000. */
  maxWork?: number;
  /** For `math/random`. Default 1. */
  seed?: number;
}

/** What is asked of one search. */
export interface PlanRequest extends PlanProblem {
  /** Calls to actions that the plan may not have. */
  banned?: readonly PlanCall[];
  /** Adds `tree` and `temporal` to the result. */
  details?: boolean | PlanTiming;
}

/** Where a plan lies in time. */
export interface PlanTiming {
  /** When the first action starts, as an ISO 8601 duration. Default `PT0S`. */
  origin?: string;
  /** `YYYY-MM-DD`. With it, years and months follow the calendar. */
  date?: string;
  /** An ISO 8601 duration. A plan that ends later is not `consistent`. */
  deadline?: string;
}

/**
 * - `found`: there is a plan, which may be empty.
 * - `no-plan`: every choice was tried.
 * - `limit`: the search met its budget, or would never end. There may be a plan or not.
 */
export type PlanStatus = "found" | "no-plan" | "limit";

/** What a search found. */
export interface PlanResult {
  status: PlanStatus;
  /** The actions in order, or null. */
  plan: PlanCall[] | null;
  /** Why there is no plan, in a few lines for people, or null. */
  explanation: string | null;
  /** How much of `maxWork` it took. */
  work: number;
  /** After `replan`: how many steps of the old plan were done. The new one goes on from there. */
  completedSteps?: number;
  /** With `details`: each task before those that it became. */
  tree?: PlanNode[];
  temporal?: PlanTimes;
}

/** One task, goal or action in a plan's tree. */
export interface PlanNode {
  kind: "task" | "goal" | "action";
  name: string;
  args: PlanValue[];
  /** 0 for an item of the todo list. Its parent is the last node before it that is less deep. */
  depth: number;
  /** The name of the alternative that was chosen. Null for an action. */
  alternative: string | null;
  /** The place in the plan of its first action. */
  step: number;
  /** In seconds. */
  start: number;
  end: number;
}

/** ISO 8601 durations, as taskweft gives them. */
export interface PlanTimes {
  consistent: boolean;
  origin: string;
  total: string;
  steps: { action: string; duration: string; start: string; end: string }[];
}

export const DEFAULT_WORK = 5_000_000;
export const MAX_WORK = 1_000_000_000;
export const MAX_FILE_BYTES = 16 * 2 ** 20;
/** Of lists and objects in a file, and so of expressions. */
export const MAX_NESTING = 200;
/** Of one value, counting those of the lists inside it. */
export const MAX_ITEMS = 4096;
/** Of text that a template makes. */
export const MAX_TEXT_LENGTH = 4096;
/** Tasks and writes along one branch of a search, and keys that it adds. These bound its memory. */
export const MAX_BRANCH_TASKS = 1_000_000;
export const MAX_BRANCH_WRITES = 4_000_000;
export const MAX_NEW_KEYS = 1_000_000;
/** Of one planner: requests that wait for an answer, and agents. */
export const MAX_WAITING = 100_000;
export const MAX_AGENTS = 100_000;
