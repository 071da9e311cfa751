// A plan for people: a tree, with its times.

import type { PlanNode } from "../../shared/planner/terms.ts";
import { count } from "../../shared/wording.ts";
import type { PlanReport } from "./plan-files.ts";

/** Deeper nodes are not indented further. */
const DEEPEST = 30;
const WIDEST = 72;

export function describePlan(report: PlanReport): string[] {
  const { plan, originalPlan, completedSteps, explanation, tree, temporal } = report;
  const lines: string[] = [];
  if (originalPlan) {
    const [action, ...args] = originalPlan[completedSteps!]!;
    lines.push(`After ${count(completedSteps!, "step")}, ${call(action, args)} failed.`);
  }
  if (!plan || !tree || !temporal) return [...lines, ...explanation!.split("\n")].map(printable);
  if (tree.length === 0) return [...lines, "An empty plan: there is nothing to do."];
  const end = tree.at(-1)!.end;
  const seconds = end - tree[0]!.start;
  lines.push(
    `A plan of ${count(plan.length, "step")}${seconds > 0 ? `, which takes ${clock(seconds)}` : ""}.`,
  );
  if (!temporal.consistent) lines.push(`It ends at ${clock(end)}, after the deadline.`);

  const labels = branches(tree).map((branch, index) => branch + label(tree[index]!));
  const width = Math.min(
    WIDEST,
    labels.reduce((widest, text) => Math.max(widest, text.length), 0),
  );
  const rows = tree.map(
    ({ start, end }, index) => `  ${labels[index]!.padEnd(width)}  ${clock(start)} to ${clock(end)}`,
  );
  return [...lines, ...rows].map(printable);
}

const call = (name: string, args: string[]) => (args.length > 0 ? `${name}(${args.join(", ")})` : name);

function label({ kind, name, args, alternative, step }: PlanNode): string {
  const texts = args.map((arg) => (typeof arg === "string" ? arg : JSON.stringify(arg)));
  if (kind === "action") return `${step}. ${call(name, texts)}`;
  return `${kind === "goal" ? `goal /${name}/${texts[0]} = ${texts[1]}` : call(name, texts)} [${alternative}]`;
}

/** The lines before each node. Going backwards, it is known which have a sibling to come. */
function branches(tree: PlanNode[]): string[] {
  const hasMore: boolean[] = [];
  const backwards = tree.toReversed().map((node) => {
    const depth = Math.min(node.depth, DEEPEST);
    let branch = "";
    for (let level = 1; level < depth; level++) branch += hasMore[level] ? "│  " : "   ";
    if (depth > 0) branch += hasMore[depth] ? "├─ " : "└─ ";
    hasMore.length = depth;
    hasMore[depth] = true;
    return branch;
  });
  return backwards.reverse();
}

/** As 1:05, or 2:00:00.5. */
function clock(seconds: number): string {
  const two = (number: number) => `${number < 10 ? "0" : ""}${number}`;
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  return `${hours > 0 ? `${hours}:${two(minutes)}` : minutes}:${two(Number((seconds % 60).toFixed(3)))}`;
}

/** Names come from the files, and must not steer the terminal. */
const printable = (line: string) => line.replace(/\p{Cc}/gu, (control) => encodeURIComponent(control));
