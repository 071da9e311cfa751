import { resolve } from "node:path";
import { Command, Option } from "commander";
import { MAX_ENTITIES } from "../../server/zone/source.ts";
import { SkeinError } from "../../shared/errors.ts";
import { STANDARD_ZONE_CAPACITY } from "../../shared/zone-terms.ts";
import { interrupted } from "../interrupt.ts";
import { examples, jsonOption, newFile, numberBetween, wholeNumber } from "../options.ts";
import type { ProfileFlags } from "../profile/run-profile.ts";
import { findTarget, type Target } from "../profile/target.ts";

const PAGE_FLAGS = ["--seconds", "--after", "--thread", "--capture"];
const RERUN_FLAGS = ["--in", "--real-time", "--worker"];
const MISPLACED: Record<Target["kind"], [what: string, flags: string[]]> = {
  url: ["a URL", [...RERUN_FLAGS, "--entities"]],
  entry: ["a page", RERUN_FLAGS],
  capture: ["a capture", [...PAGE_FLAGS, "--entities"]],
};

export function profileCommand(): Command {
  return new Command("profile")
    .description("find the thread and the function that take a page's time, or rerun one thread alone")
    .argument("<target>", "a page's URL, an example's name, what skein dev serves, or a capture file")
    .requiredOption("--output <file>", "the Chrome trace; each thread's .cpuprofile goes beside it", newFile)
    .addOption(jsonOption())
    .optionsGroup("For a page:")
    .option("--seconds <number>", "how long to profile", numberBetween(0.1, 600), 5)
    .option(
      "--after <seconds>",
      "how long after the first frame to start (default: 1)",
      numberBetween(0, 3600),
    )
    .option("--thread <name>", "only this one: main, net, physics, nav, script or another")
    .option("--capture <file>", "save what that thread receives: from its start, or from --after on", newFile)
    .option(
      "--entities <count>",
      "the size of the zone's swarm",
      wholeNumber(0, MAX_ENTITIES),
      STANDARD_ZONE_CAPACITY,
    )
    .optionsGroup("For a capture:")
    .addOption(new Option("--in <place>", "default: node, and browser for main").choices(["node", "browser"]))
    .option("--real-time", "at the pace of the original run, not flat out")
    .option("--worker <entry>", "the worker's file, where it is one of your own")
    .addHelpText(
      "after",
      examples(
        "skein profile town --output trace.json",
        "skein profile http://localhost:5173/ --thread net --capture net.capture --output trace.json",
        "skein profile net.capture --output net.json",
      ),
    )
    .action(async (given: string, flags: ProfileFlags, command: Command) => {
      const target = findTarget(given);
      checkFlags(target, flags, command);
      const stop = interrupted();
      const { runProfile } = await import("../profile/run-profile.ts");
      await runProfile(target, flags, stop);
    });
}

function checkFlags(target: Target, { output, capture, thread }: ProfileFlags, command: Command): void {
  const [what, flags] = MISPLACED[target.kind];
  const misplaced = command.options.find(
    (option) =>
      flags.includes(option.long!) && command.getOptionValueSource(option.attributeName()) === "cli",
  );
  if (misplaced)
    throw new SkeinError("bad-argument", `${misplaced.long} does not apply to ${what}.`, "Leave it out.");
  if (capture !== undefined && thread === undefined)
    throw new SkeinError("bad-argument", "--capture needs a thread.", "Name one, as in --thread net.");
  const captureFile = target.kind === "capture" ? target.file : capture;
  if (captureFile !== undefined && resolve(captureFile) === resolve(output))
    throw new SkeinError(
      "bad-argument",
      `The trace would overwrite the capture ${output}.`,
      "Give another --output.",
    );
}
