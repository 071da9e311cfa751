import { settleWorld } from "../../../shared/physics/checked-world.ts";
import type { PhysicsHost } from "../../../shared/physics/contract.ts";
import type { PhysicsEngine } from "../../../shared/physics/engine.ts";
import { hostClock } from "../../host-clock.ts";
import { LocalWorld } from "../core/local-world.ts";

/** Makes worlds that step on this thread, in a page, a worker or Node. */
export function localPhysics(engine: PhysicsEngine): PhysicsHost<"local"> {
  return { createWorld: (options) => new LocalWorld(engine, settleWorld(options), hostClock()) };
}
