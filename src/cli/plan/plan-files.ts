import { SkeinError } from "../../shared/errors.ts";
import { checkSyntax } from "../../shared/json-syntax.ts";
import { packState } from "../../shared/planner/request.ts";
import { MAX_FILE_BYTES, MAX_NESTING, type PlanResult, type PlanTiming } from "../../shared/planner/terms.ts";
import { count } from "../../shared/wording.ts";
import { Domain } from "../../workers/script/core/planner/domain.ts";
import { actionsOf, Inquiry, type Verdict } from "../../workers/script/core/planner/inquiry.ts";
import type { Call } from "../../workers/script/core/planner/program.ts";
import type { Brief } from "../../workers/script/core/planner/read/briefs.ts";
import { unescapeToken } from "../../workers/script/core/planner/read/scope.ts";
import { checkTiming, resultOf } from "../../workers/script/core/planner/results.ts";
import type { State } from "../../workers/script/core/planner/state.ts";
import { textOf } from "../../workers/script/core/planner/values.ts";
import { readLimited } from "../read-input.ts";

export interface PlanFlags extends PlanTiming {
  set?: [variable: string, key: string, value: string][];
  grant?: [holder: string, capability: string][];
  todo?: string;
  failStep?: number;
  maxWork: number;
  seed: number;
}

export interface PlanReport extends PlanResult {
  /** Every argument is text, as taskweft prints it. The tree has their types. */
  plan: [action: string, ...args: string[]][] | null;
  /** With `--fail-step`: the plan that failed. */
  originalPlan?: PlanReport["plan"];
}

export async function planFiles(paths: string[], flags: PlanFlags): Promise<PlanReport> {
  const { origin, date, deadline, failStep, maxWork, seed } = flags;
  const timing = checkTiming({ origin, date, deadline });
  const files = [];
  for (const path of paths) {
    const name = path === "-" ? "Standard input" : path;
    files.push({
      name,
      content: await readLimited(path, name, MAX_FILE_BYTES, "Give a taskweft domain or problem."),
    });
  }
  const domain = Domain.load(files);
  const facts = (flags.set ?? []).flatMap(([variable, key, text]) =>
    packState(
      { [unescapeToken(variable)]: { [unescapeToken(key)]: jsonOrText(text) } },
      domain.summary.variables,
    ),
  );
  const prepare = (state: State) => domain.applyFacts(facts, state);
  const ask = (brief: Brief) => new Inquiry({ domain, brief, prepare, maxWork, seed }).advance(Infinity)!;
  const report = (verdict: Verdict): PlanReport => {
    const { status, plan: _, ...rest } = resultOf(verdict, timing);
    return { status, plan: verdict.solution ? actionsOf(verdict.solution).map(asText) : null, ...rest };
  };

  const brief = domain.briefOf(briefText(flags));
  const first = ask(brief);
  if (failStep === undefined || first.solution === undefined) return report(first);
  const plan = actionsOf(first.solution);
  if (failStep >= plan.length) {
    const problem = `--fail-step is ${failStep}, and the plan has ${count(plan.length, "step")}.`;
    throw new SkeinError("bad-argument", problem, "Steps are counted from 0.");
  }
  return { ...report(ask({ ...brief, setback: { plan, failStep } })), originalPlan: plan.map(asText) };
}

const asText = ({ callee, args }: Call): [string, ...string[]] => [callee.name, ...args.map(textOf)];

function jsonOrText(text: string) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** The todo list stays text, so that 7.0 stays a float. */
function briefText({ todo, grant = [] }: PlanFlags): string {
  const capabilities: Record<string, string[]> = Object.create(null);
  for (const [holder, capability] of grant)
    capabilities[holder] = [...(capabilities[holder] ?? []), capability];
  if (todo !== undefined) checkSyntax(todo, "--todo", MAX_NESTING - 1);
  return `{ "capabilities": ${JSON.stringify(capabilities)}${todo === undefined ? "" : `, "todo": ${todo}`}\n}`;
}
