import { Command, Option } from "commander";
import { STEPS_PER_SECOND } from "../../shared/physics/contract.ts";
import { describeDifference } from "../../shared/simulation/terms.ts";
import { examples, jsonOption } from "../options.ts";
import { EXIT_NO, printResult, printWarning } from "../output.ts";

interface Flags {
  module?: string;
  selfCheck?: boolean;
  json?: boolean;
}

export function replayCommand(): Command {
  return new Command("replay")
    .description("play a recorded game as fast as it goes, and compare its checks")
    .argument("<file>", "a replay")
    .addOption(
      new Option(
        "--module <file>",
        "the script that exports its simulation (default: look under this folder)",
      ),
    )
    .option("--self-check", "run each step twice, to catch a module that is not deterministic")
    .addOption(jsonOption())
    .addHelpText(
      "after",
      examples("skein replay game.replay", "skein replay game.replay --module src/game.ts --self-check"),
    )
    .action(runReplay);
}

async function runReplay(file: string, { module, selfCheck = false, json }: Flags): Promise<void> {
  const { playFile } = await import("../replay/play-file.ts");
  const { fault, ...result } = await playFile(file, module, selfCheck);
  const { steps, checks, matched, firstMismatch, notDeterministic } = result;
  if (fault) printWarning(fault);
  if (checks === 0) printWarning(`${file} is too short to hold a check, so nothing was compared.`);
  printResult(result, json, () => [
    `${steps.toLocaleString("en")} steps (${(steps / STEPS_PER_SECOND).toFixed(1)} s): ${matched} of ${checks} checks matched.`,
    ...(firstMismatch === null ? [] : [`The first that did not is at step ${firstMismatch}.`]),
    ...(notDeterministic
      ? [
          `The module is not deterministic: a step, run twice, differed ${describeDifference(notDeterministic)}.`,
        ]
      : []),
    ...(selfCheck && !notDeterministic ? ["Each step gave the same result twice."] : []),
  ]);
  if (firstMismatch !== null || notDeterministic) process.exitCode = EXIT_NO;
}
