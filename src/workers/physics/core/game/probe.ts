import { settleWorld } from "../../../../shared/physics/checked-world.ts";
import type { PhysicsEngine } from "../../../../shared/physics/engine.ts";
import { ModuleWorld } from "./module-world.ts";

const PROBE_STEPS = 40;
const known = new WeakMap<PhysicsEngine, number>();

/** The checksum of a small tumble. Replays store it, so the scene must never change. */
export function probe(engine: PhysicsEngine): number {
  if (!known.has(engine)) known.set(engine, tumble(engine));
  return known.get(engine)!;
}

function tumble(engine: PhysicsEngine): number {
  const world = new ModuleWorld(engine, settleWorld());
  world.add({ type: "static", shape: { type: "box", size: [20, 1, 20] }, position: [0, -0.5, 0] });
  for (let body = 0; body < 8; body++) {
    world.add({
      shape: body % 2 ? { type: "sphere", radius: 0.3 } : { type: "box", size: [0.6, 0.4, 0.5] },
      position: [0.1 * body, 0.5 + 0.55 * body, 0.07 * body],
      velocity: [0, -body, 0],
      angularVelocity: [1, body, -2],
    });
  }
  const { core } = world.runner;
  for (let step = 0; step < PROBE_STEPS; step++) core.step();
  const checksum = core.checksum();
  world.dispose();
  return checksum;
}
