import { Command, InvalidArgumentError, Option } from "commander";
import { DEFAULT_WORK, MAX_WORK } from "../../shared/planner/terms.ts";
import { examples, jsonOption, wholeNumber } from "../options.ts";
import { EXIT_NO, printResult } from "../output.ts";
import type { PlanFlags } from "../plan/plan-files.ts";

export function planCommand(): Command {
  return new Command("plan")
    .description("plan with a taskweft domain, as the script worker would")
    .argument("<domain>", "a domain or a species file; - for standard input")
    .argument("[problem]", "a problem, which is merged into the domain")
    .option("--set <pointer=value>", "change the initial state; may be repeated", fact)
    .option("--grant <[holder=]capability>", "grant one, by default to self; may be repeated", grant)
    .option("--todo <json>", "plan this todo list instead")
    .addOption(
      new Option("--fail-step <index>", "replan as if this step, counted from 0, had failed").argParser(
        wholeNumber(0, MAX_WORK),
      ),
    )
    .option("--origin <duration>", "when the first action starts, such as PT8H")
    .option("--date <yyyy-mm-dd>", "the day on which it starts, so that months follow the calendar")
    .option("--deadline <duration>", "the answer is no if the plan ends later")
    .addOption(
      new Option("--max-work <count>", "the search's budget")
        .argParser(wholeNumber(1, MAX_WORK))
        .default(DEFAULT_WORK),
    )
    .addOption(
      new Option("--seed <number>", "for math/random").argParser(wholeNumber(0, 2 ** 32 - 1)).default(1),
    )
    .addOption(jsonOption())
    .addHelpText(
      "after",
      examples(
        "skein plan guard.jsonld crypt.jsonld",
        "skein plan jellyfish.jsonld --set threat_nearby=true",
      ),
    )
    .action(async (domain: string, problem: string | undefined, flags: PlanFlags & { json?: boolean }) => {
      const [{ planFiles }, { describePlan }] = await Promise.all([
        import("../plan/plan-files.ts"),
        import("../plan/describe-plan.ts"),
      ]);
      const report = await planFiles(problem === undefined ? [domain] : [domain, problem], flags);
      printResult(report, flags.json, describePlan);
      if (!report.temporal?.consistent) process.exitCode = EXIT_NO;
    });
}

function fact(text: string, earlier: NonNullable<PlanFlags["set"]> = []): PlanFlags["set"] {
  const [, variable, key = "self", value] = text.match(/^\/?([^/=]+)(?:\/([^/=]*))?=(.*)$/s) ?? [];
  if (variable !== undefined) return [...earlier, [variable, key, value!]];
  throw new InvalidArgumentError("Give a pointer and a value, as in /door/crypt=locked or hungry=true.");
}

function grant(text: string, earlier: NonNullable<PlanFlags["grant"]> = []): PlanFlags["grant"] {
  const [, holder = "self", capability] = text.match(/^(?:([^=]+)=)?([^=]+)$/) ?? [];
  if (capability !== undefined) return [...earlier, [holder, capability]];
  throw new InvalidArgumentError("Give a capability, as in fly or drone_1=fly.");
}
