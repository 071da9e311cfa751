import { serveSimulation } from "skein3d/physics/worker";
import { defineCounter, defineSpan } from "skein3d/trace";
import { isStalled, plantedStall } from "./stall.js";

const rules = defineSpan("<b>rules</b>");
const steps = defineCounter("steps");

serveSimulation({
  id: "stalls",
  version: 1,
  world: { gravity: [0, 0, 0] },
  setup(world) {
    world.add({
      shape: { type: "sphere", radius: 1 },
      angularVelocity: [0, 3, 0],
      canSleep: false,
      look: { class: 0 },
    });
    return {};
  },
  step(world) {
    rules.begin();
    if (isStalled) plantedStall();
    rules.end();
    steps.set(world.steps);
  },
});
