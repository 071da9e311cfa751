import "../../examples/arpg/main.ts";
import { at, braziers } from "../../examples/arpg/layout.ts";
import { litShare, timeFrames } from "../support/page-frames.js";

const { clock, hero, horde, combat, quest } = game;

globalThis.bench = {
  /** The hero circles the brazier, uses both skills, and is healed so that the fight goes on. */
  async fight(seconds) {
    const round = [
      at(braziers[2], 0, 4),
      at(braziers[2], 5, 0),
      at(braziers[2], 0, -4),
      at(braziers[2], -5, 0),
    ];
    hero.actor.place(at(braziers[2], 0, 2));
    runtime.on("frame", () => hero.health < 50 && hero.heal(50));
    while (horde.ghouls.size < 0.9 * horde.size) await clock.wait(0.1);
    hero.actor.agent.patrol(round);
    combat.use("whirlwind");
    clock.after(0.8 * seconds, () => combat.use("sunburst"));

    const sums = { ghouls: 0, draws: 0, frames: 0 };
    const { render } = runtime;
    runtime.render = () => {
      render();
      sums.ghouls += horde.ghouls.size;
      sums.draws += runtime.renderer.info.render.drawCalls;
      sums.frames++;
    };
    const slainBefore = quest.slain;
    runtime.stats();
    return {
      frames: await timeFrames(runtime, { seconds }),
      used: runtime.backend,
      ghouls: sums.ghouls / sums.frames,
      slain: quest.slain - slainBefore,
      draws: sums.draws / sums.frames,
      navBusyPercent: runtime.stats().threads.find(({ name }) => name === "nav").busyPercent,
      litShare: await litShare(runtime),
    };
  },
};
