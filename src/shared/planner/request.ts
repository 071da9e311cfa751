// Checks what a game asks for, and copies it into a form that is cheap to send and to look up.

import { checkInteger, messageOf, SkeinError } from "../errors.ts";
import { didYouMean, quote } from "../wording.ts";
import {
  DEFAULT_WORK,
  MAX_ITEMS,
  MAX_NESTING,
  MAX_WORK,
  type PlanCall,
  type PlanRequest,
  type PlanState,
  type PlanTiming,
  type PlanValue,
} from "./terms.ts";

/** Variable, key and value, over and over. */
export type Facts = PlanValue[];

/** The variables that a domain knows, or null if it computes their names. */
type VariableNames = ReadonlySet<string> | null;

export interface PackedRequest {
  facts: Facts;
  /** JSON of what has to be compiled, or "". Many requests have the same. */
  brief: string;
  maxWork: number;
  seed: number;
  details: PlanTiming | null;
}

/** A plan that was being carried out, and the step that failed, or -1. */
export interface Setback {
  plan: readonly PlanCall[];
  failStep: number;
}

export const SELF = "self";
const OPTIONS = ["state", "todo", "capabilities", "maxWork", "seed", "banned", "details", "signal"];

export function packRequest(request: PlanRequest, known: VariableNames, setback?: Setback): PackedRequest {
  if (!isRecord(request as unknown))
    throw new SkeinError("bad-argument", `${quote(request)} is not a request.`, "Give { state, todo }.");
  for (const option in request) {
    if (!OPTIONS.includes(option))
      throw new SkeinError(
        "bad-argument",
        `There is no option ${quote(option)}.`,
        didYouMean(option, OPTIONS),
      );
  }
  const { state, todo, capabilities, banned, details, maxWork = DEFAULT_WORK, seed = 1 } = request;
  const hasBrief = (todo ?? capabilities ?? banned ?? setback) !== undefined;
  return {
    facts: packState(state, known),
    brief: hasBrief ? packBrief({ todo, capabilities, banned, ...setback }) : "",
    maxWork: checkInteger("maxWork", maxWork, 1, MAX_WORK),
    seed: checkInteger("The seed", seed, 0, 2 ** 32 - 1),
    details: details ? { ...(details === true ? {} : details) } : null,
  };
}

export function setbackOf(plan: readonly PlanCall[], failStep: number): Setback {
  if (!Array.isArray(plan))
    throw new SkeinError("bad-argument", `${quote(plan)} is not a plan.`, "Give a result's plan.");
  return { plan, failStep: checkInteger("failStep", failStep, -1, Number.MAX_SAFE_INTEGER) };
}

export function packBrief(brief: object): string {
  try {
    return JSON.stringify(brief);
  } catch (cause) {
    const problem = `The tasks are not plain data: ${messageOf(cause).split("\n")[0]}.`;
    throw new SkeinError("bad-argument", problem, "Give names and numbers as arguments.", { cause });
  }
}

export function packState(state: PlanState | undefined, known: VariableNames): Facts {
  const facts: Facts = [];
  if (state === undefined) return facts;
  if (!isRecord(state))
    throw new SkeinError(
      "bad-argument",
      `The state is ${quote(state)}.`,
      "Give { variable: { key: value } }.",
    );
  for (const variable of Object.keys(state)) {
    if (known?.has(variable) === false) {
      const fix = known.size > 0 ? didYouMean(variable, [...known]) : "Declare it there.";
      throw new SkeinError("bad-argument", `The domain has no variable ${quote(variable)}.`, fix);
    }
    const given = state[variable];
    if (!isRecord(given)) facts.push(variable, SELF, copyValue(given, variable, SELF));
    else
      for (const key of Object.keys(given)) facts.push(variable, key, copyValue(given[key], variable, key));
  }
  return facts;
}

function isRecord(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}

function isSimple(value: unknown): value is PlanValue {
  return (
    value === null || typeof value === "string" || typeof value === "number" || typeof value === "boolean"
  );
}

function copyValue(whole: unknown, variable: string, key: string): PlanValue {
  if (isSimple(whole)) return whole;
  let items = 0;
  const refuse = (problem: string, fix: string): never => {
    throw new SkeinError("bad-argument", `The state's /${variable}/${key} ${problem}.`, fix);
  };
  const copy = (value: unknown, depth: number): PlanValue => {
    if (items++ > MAX_ITEMS || depth > MAX_NESTING) refuse("is too large", `Give up to ${MAX_ITEMS} items.`);
    if (isSimple(value)) return value;
    if (Array.isArray(value)) return Array.from(value, (item) => copy(item, depth + 1));
    if (isRecord(value))
      return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, copy(item, depth + 1)]));
    const what = value === undefined ? "undefined" : `a ${Object(value).constructor?.name}`;
    return refuse(`has ${what}`, "Give what JSON can hold; a vector is a list, as from toArray().");
  };
  return copy(whole, 0);
}
