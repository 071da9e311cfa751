import type { Command } from "commander";
import { bakeCommand } from "./bake.ts";
import { buildCommand } from "./build.ts";
import { decodeCommand } from "./decode.ts";
import { devCommand } from "./dev.ts";
import { guestCommand } from "./guest.ts";
import { initCommand } from "./init.ts";
import { loadCommand } from "./load.ts";
import { observeCommand } from "./observe.ts";
import { pathCommand } from "./path.ts";
import { planCommand } from "./plan.ts";
import { profileCommand } from "./profile.ts";
import { relayCommand } from "./relay.ts";
import { replayCommand } from "./replay.ts";
import { viewCommand } from "./view.ts";
import { zoneCommand } from "./zone.ts";

/** A command's file only declares it. Each loads its heavy parts when it runs, so that the others start quickly. */
export const allCommands = (): Command[] => [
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
