// A game that goes wrong in a browser alone, at each throw of speed 13.

import { brawl } from "../../../support/physics/brawl-simulation.js";

const game = brawl({ crates: 6 });
const isInBrowser = "WorkerGlobalScope" in globalThis;

export default {
  ...game,
  step(world, inputs, context) {
    game.step(world, inputs, context);
    if (isInBrowser && inputs.some(({ data }) => data?.speed === 13)) context.state.visits += 1000;
  },
};
