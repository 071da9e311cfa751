// Rapier alone in a worker, reading and publishing nothing.

import RAPIER from "@dimforge/rapier3d-simd-compat";
import { expose } from "comlink";
import { buildBare, SCENES } from "./scenes.js";

const loaded = RAPIER.init();
let built;

expose({
  async build(name, count) {
    await loaded;
    built = buildBare(RAPIER, SCENES[name](count));
  },

  /** With `isTuned`, it leaves out the bookkeeping that `world.step()` does in JavaScript, as Skein does. */
  time(steps, isTuned) {
    const { world } = built;
    if (isTuned) world.mapNewSoftBodies = () => {};
    const start = performance.now();
    for (let step = 0; step < steps; step++) world.step();
    return performance.now() - start;
  },

  topHeight: () => built.bodies.at(-1).translation().y,
});
