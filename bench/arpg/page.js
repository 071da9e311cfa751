import "../../examples/arpg/main.ts";
import { RISE_SECONDS } from "../../examples/arpg/art/ghoul.ts";
import { at, braziers } from "../../examples/arpg/layout.ts";
import { litShare, nextFrame, timeFrames } from "../support/page-frames.js";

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
    while (horde.remaining === 0) await nextFrame();
    // The game takes four seconds to raise them all.
    while (horde.ghouls.size < 0.98 * horde.size) await horde.raiseSome();
    await clock.wait(RISE_SECONDS);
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
