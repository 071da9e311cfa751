#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { Command, CommanderError } from "commander";
import { packageFile } from "../server/package-files.ts";
import { bakeCommand } from "./commands/bake.ts";
import { buildCommand } from "./commands/build.ts";
import { decodeCommand } from "./commands/decode.ts";
import { devCommand } from "./commands/dev.ts";
import { guestCommand } from "./commands/guest.ts";
import { initCommand } from "./commands/init.ts";
import { loadCommand } from "./commands/load.ts";
import { observeCommand } from "./commands/observe.ts";
import { pathCommand } from "./commands/path.ts";
import { planCommand } from "./commands/plan.ts";
import { profileCommand } from "./commands/profile.ts";
import { relayCommand } from "./commands/relay.ts";
import { replayCommand } from "./commands/replay.ts";
import { viewCommand } from "./commands/view.ts";
import { zoneCommand } from "./commands/zone.ts";
import { examples } from "./options.ts";
import { EXIT_BAD_INPUT, printFailure } from "./output.ts";

// A command's file only declares it. Each loads its heavy parts when it runs, so that the others start quickly.
const commands = [
  initCommand(),
  devCommand(),
  buildCommand(),
  zoneCommand(),
  observeCommand(),
  profileCommand(),
  loadCommand(),
  decodeCommand(),
  relayCommand(),
  replayCommand(),
  bakeCommand(),
  pathCommand(),
  viewCommand(),
  planCommand(),
  guestCommand(),
];

const { description, version } = JSON.parse(readFileSync(packageFile("package.json"), "utf8"));
const program = new Command("skein")
  .description(description)
  .version(version)
  .addHelpText("after", examples("skein dev", "skein zone --help"))
  .exitOverride();
for (const command of commands) program.addCommand(command.copyInheritedSettings(program));

// A reader such as `head` may leave before the output ends.
process.stdout.on("error", (error) => process.exit(error.code === "EPIPE" ? 0 : printFailure(error)));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT_BAD_INPUT;
  else process.exitCode = printFailure(error);
}
