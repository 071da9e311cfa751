import { Command } from "commander";

export function bakeCommand(): Command {
  return new Command("bake");
}
