import { type PlanDocument, toPlanFile } from "../../../shared/planner/files.ts";
import { packRequest, type Setback, setbackOf } from "../../../shared/planner/request.ts";
import type { PlanCall, PlanRequest, PlanResult } from "../../../shared/planner/terms.ts";
import { Domain } from "../core/planner/domain.ts";
import { Inquiry } from "../core/planner/inquiry.ts";
import { checkTiming, questionOf, resultOf } from "../core/planner/results.ts";

/** A compiled domain that plans on this thread. */
export interface LocalDomain {
  /** That of the problem, if there is one. */
  readonly name: string;
  plan(request?: PlanRequest): PlanResult;
  /** Does the steps of `plan` before `failStep`, bans that step, and plans the whole todo list from there. */
  replan(plan: readonly PlanCall[], failStep: number, request?: PlanRequest): PlanResult;
}

/** For `compileDomain`. */
export interface CompileOptions {
  problem?: PlanDocument;
  /** What messages call the domain and the problem. */
  names?: readonly [domain: string, problem?: string];
}

/** Compiles a domain once, for any number of plans. A string is the file's text. */
export function compileDomain(document: PlanDocument, { problem, names }: CompileOptions = {}): LocalDomain {
  const files = [toPlanFile(document, names?.[0] ?? "The domain")];
  if (problem !== undefined) files.push(toPlanFile(problem, names?.[1] ?? "The problem"));
  const domain = Domain.load(files);

  function answer(request: PlanRequest, setback?: Setback): PlanResult {
    const packed = packRequest(request, domain.summary.variables, setback);
    const timing = packed.details ? checkTiming(packed.details) : undefined;
    return resultOf(new Inquiry(questionOf(domain, packed)).advance(Infinity)!, timing);
  }

  return {
    name: domain.name,
    plan: (request = {}) => answer(request),
    replan: (plan, failStep, request = {}) => answer(request, setbackOf(plan, failStep)),
  };
}
