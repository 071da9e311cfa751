// Turns a request into a question, and the verdict on it into plain data.

import { SkeinError } from "../../../../shared/errors.ts";
import type { PackedRequest } from "../../../../shared/planner/request.ts";
import type {
  PlanCall,
  PlanNode,
  PlanResult,
  PlanTimes,
  PlanTiming,
} from "../../../../shared/planner/terms.ts";
import { didYouMean, quote } from "../../../../shared/wording.ts";
import { isForGoal } from "./account.ts";
import type { Domain } from "./domain.ts";
import { DURATION_HINT, type Duration, followCalendar, formatDuration, parseDuration } from "./durations.ts";
import { actionsOf, type Question, type Solution, type Verdict } from "./inquiry.ts";
import { ACTION, type Task } from "./program.ts";
import { toPlain } from "./values.ts";

interface Timing {
  origin: Duration;
  date: number | undefined;
  deadline: number;
}

const TIMING_OPTIONS = ["origin", "date", "deadline"];

export function questionOf(domain: Domain, { brief, facts, maxWork, seed }: PackedRequest): Question {
  return {
    domain,
    brief: domain.briefOf(brief),
    prepare: (state) => domain.applyFacts(facts, state),
    maxWork,
    seed,
  };
}

export function checkTiming(timing: PlanTiming): Timing {
  const { origin = "PT0S", date, deadline } = timing;
  const refuse = (problem: string, fix: string): never => {
    throw new SkeinError("bad-argument", problem, fix);
  };
  const durationOf = (name: string, text: string) =>
    parseDuration(String(text)) ?? refuse(`The ${name} is ${quote(text)}.`, DURATION_HINT);
  for (const option of Object.keys(timing)) {
    if (!TIMING_OPTIONS.includes(option))
      refuse(`There is no option ${quote(option)} for times.`, didYouMean(option, TIMING_OPTIONS));
  }
  const day = date === undefined ? undefined : new Date(`${date}T00:00Z`);
  if (day !== undefined && day.toJSON()?.slice(0, 10) !== date)
    refuse(`The date is ${quote(date)}.`, "Give a day of the calendar as YYYY-MM-DD.");
  return {
    origin: durationOf("origin", origin),
    date: day?.getTime(),
    deadline: deadline === undefined ? Infinity : durationOf("deadline", deadline).milliseconds,
  };
}

export function resultOf(verdict: Verdict, timing: Timing | undefined): PlanResult {
  const { status, solution, explanation, work, completedSteps } = verdict;
  const result: PlanResult = { status, plan: solution ? planOf(solution) : null, explanation, work };
  if (completedSteps !== undefined) result.completedSteps = completedSteps;
  return solution && timing ? Object.assign(result, detailsOf(solution, timing)) : result;
}

export function planOf({ tasks }: Solution): PlanCall[] {
  const plan: PlanCall[] = [];
  for (let index = 0; index < tasks.length; index++) {
    const { callee, args } = tasks[index]!;
    if (callee.kind !== ACTION) continue;
    const call = new Array(1 + args.length);
    call[0] = callee.name;
    for (let at = 0; at < args.length; at++) call[at + 1] = toPlain(args[at]!);
    plan.push(call as unknown as PlanCall);
  }
  return plan;
}

export function detailsOf(solution: Solution, timing: Timing): { tree: PlanNode[]; temporal: PlanTimes } {
  const actions = actionsOf(solution);
  const date = timing.date === undefined ? undefined : new Date(timing.date);
  /** When each action starts, and then when the last one ends, in milliseconds. */
  const times = [timing.origin.milliseconds];
  for (const { callee } of actions)
    times.push(
      times.at(-1)! + (date ? followCalendar(callee.duration!, date) : callee.duration!.milliseconds),
    );
  const temporal = {
    consistent: times.at(-1)! <= timing.deadline,
    origin: timing.origin.text,
    total: formatDuration(times.at(-1)! - times[0]!),
    steps: actions.map(({ callee }, step) => ({
      action: callee.name,
      duration: callee.duration!.text,
      start: formatDuration(times[step]!),
      end: formatDuration(times[step + 1]!),
    })),
  };
  return { tree: treeOf(solution, times), temporal };
}

function treeOf({ tasks, routines }: Solution, times: number[]): PlanNode[] {
  const open: { task: Task; node: PlanNode }[] = [];
  let step = 0;
  const closeUpTo = (parent: Task | undefined) => {
    while (open.length > 0 && open.at(-1)!.task !== parent) open.pop()!.node.end = times[step]! / 1000;
  };
  const tree = tasks.map((task, index) => {
    closeUpTo(task.parent);
    const isAction = task.callee.kind === ACTION;
    const node: PlanNode = {
      kind: isAction ? "action" : isForGoal(task) ? "goal" : "task",
      name: task.callee.name,
      args: task.args.map(toPlain),
      depth: open.length,
      alternative: isAction ? null : routines[index]!.name,
      step,
      start: times[step]! / 1000,
      end: 0,
    };
    open.push({ task, node });
    if (isAction) step++;
    return node;
  });
  closeUpTo(undefined);
  return tree;
}
