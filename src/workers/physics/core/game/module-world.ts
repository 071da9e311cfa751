import type { Clock } from "../../../../shared/clock.ts";
import { refusal } from "../../../../shared/physics/check-values.ts";
import type { WorldSettings } from "../../../../shared/physics/checked-world.ts";
import type { Command } from "../../../../shared/physics/command.ts";
import type { PhysicsEngine } from "../../../../shared/physics/engine.ts";
import { LocalWorld } from "../local-world.ts";

const TIMELESS: Clock = { now: () => 0, after: () => () => {} };
const FORBIDDEN = new Set(["step", "until", "resume", "pause", "steering"]);

/** A module's world. Whatever would step it, or let another thread move it, is refused. */
export class ModuleWorld extends LocalWorld {
  constructor(engine: PhysicsEngine, settings: WorldSettings) {
    super(engine, settings, TIMELESS);
  }

  protected override ask(command: Command): unknown {
    if (!FORBIDDEN.has(command.call)) return super.ask(command);
    throw refusal(
      command.call,
      "a simulation module cannot use this",
      "Skein steps its world, from inputs alone.",
    );
  }
}
