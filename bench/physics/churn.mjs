// Memory while bodies come and go, with both ends of the port in this process.

import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { loadRapier, remotePhysics, servePhysics } from "../../dist/physics-local.js";
import { addToSkein, BOX, SCENES } from "./scenes.js";

const WAVE = 1000;

/** Heaps, shared buffers and WebAssembly's memory, in MB, after each round of `bodies`. */
export async function churn(bodies, rounds) {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const { port1, port2 } = new MessageChannel();
  servePhysics(port2, loadRapier());
  const world = remotePhysics(port1).createWorld();
  const { positions } = SCENES.pile(WAVE);
  addToSkein(world, SCENES.asleep(0));

  const sizes = [];
  for (let round = 0; round < rounds; round++) {
    for (let done = 0; done < bodies; done += WAVE) {
      const wave = world.addMany({ shape: BOX, events: true, look: {}, velocity: [0, -9, 0] }, { positions });
      for (let at = 0; at < WAVE; at += 10) world.addJoint({ type: "ball", a: wave[at], b: wave[at + 1] });
      world.step(2);
      await world.settled();
      for (const body of wave) world.remove(body);
      if (world.received().collisions.length === 0) throw new Error("Nothing touched.");
    }
    await world.settled();
    for (let pass = 0; pass < 3; pass++) await collect({ type: "major", execution: "async" });
    const { heapUsed, external } = process.memoryUsage();
    sizes.push((heapUsed + external) / 1e6);
  }
  port1.close();
  return sizes;
}
