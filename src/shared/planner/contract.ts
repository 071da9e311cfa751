// What the page and the script worker's planner say to each other. Both ways, it travels in batches.

import type { PackedError } from "../worker-contract.ts";
import type { Facts, PackedRequest } from "./request.ts";
import type { PlanCall, PlanResult, PlanValue } from "./terms.ts";

export const PLANNING = "servePlanner";

/** A domain or a problem. `name` is for messages. */
export interface PlanFile {
  name: string;
  content: string | Uint8Array;
}

export interface DomainSummary {
  name: string;
  /** Each action's duration, in seconds. */
  actions: Map<string, number>;
  variables: Set<string> | null;
}

/** `id` is that of a request or of an agent. `done` is how many steps of the agent's plan are done by now. */
export type Order =
  | [kind: "plan", id: number, domain: number, request: PackedRequest]
  | [kind: "add", id: number, domain: number, request: PackedRequest]
  /** Cancels a request, or removes an agent. */
  | [kind: "drop", id: number]
  | [kind: "set", id: number, done: number, facts: Facts]
  /** `round` names the answer. With `hasFailed`, the step after those that are done is banned. */
  | [
      kind: "replan",
      id: number,
      done: number,
      round: number,
      hasFailed: boolean,
      brief: string | null,
      facts: Facts,
    ]
  | [kind: "unload", domain: number];

/** A request's round is 0. */
export type Answer =
  | [kind: "result", id: number, round: number, result: Sent<PlanResult>]
  | [kind: "steps", id: number, round: number, plan: Sent<PlanCall[]>]
  /** What was `set` makes a step of the plan impossible. */
  | [kind: "stale", id: number, round: number, nothing: null]
  | [kind: "error", id: number, round: number, error: PackedError];

export const ANSWER_LENGTH = 4;
export const ORDER_LENGTHS = { plan: 4, add: 4, drop: 2, set: 4, replan: 7, unload: 2 } as const;

/** Orders or answers, end to end. One list is cloned several times as fast as a list of lists. */
export type Batch = unknown[];

/** What a planning agent believes and intends. */
export interface AgentDetails extends Pick<PlanResult, "tree" | "temporal"> {
  /** What the agent believes now, where that has been set or changed since the files' initial state. */
  state: Record<string, Record<string, PlanValue>>;
}

export interface PlanningApi {
  loadDomain(domain: number, files: PlanFile[]): DomainSummary;
  orders(batch: Batch): void;
  inspectAgent(id: number, done: number): AgentDetails;
}

/** Text where JSON can hold it, since parsing that costs the page a fraction of what cloning does. */
type Sent<Value> = string | Value;

export function toSent<Value extends object>(value: Value, plan: readonly PlanCall[] | null): Sent<Value> {
  return plan === null || plan.every(isJson) ? JSON.stringify(value) : value;
}

export function fromSent<Value extends object>(sent: Sent<Value>): Value {
  return typeof sent === "string" ? JSON.parse(sent) : sent;
}

function isJson(value: PlanValue): boolean {
  if (typeof value === "number") return Number.isFinite(value);
  return typeof value !== "object" || value === null || Object.values(value).every(isJson);
}
