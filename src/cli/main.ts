#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { Command, CommanderError } from "commander";
import { packageFile } from "../server/package-files.ts";
import { allCommands } from "./commands/index.ts";
import { examples } from "./options.ts";
import { EXIT_BAD_INPUT, printFailure } from "./output.ts";

const { description, version } = JSON.parse(readFileSync(packageFile("package.json"), "utf8"));
const program = new Command("skein")
  .description(description)
  .version(version)
  .addHelpText("after", examples("skein dev", "skein zone --help"))
  .exitOverride();
for (const command of allCommands()) program.addCommand(command.copyInheritedSettings(program));

// A reader such as `head` may leave before the output ends.
process.stdout.on("error", (error) => process.exit(error.code === "EPIPE" ? 0 : printFailure(error)));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT_BAD_INPUT;
  else process.exitCode = printFailure(error);
}
