import { Command } from "commander";

export function pathCommand(): Command {
  return new Command("path");
}
