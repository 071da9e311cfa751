import { Command } from "commander";

export function guestCommand(): Command {
  return new Command("guest");
}
