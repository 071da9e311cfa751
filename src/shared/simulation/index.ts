// `skein3d/simulation`: all that a simulation module imports. It holds no engine, and runs anywhere.

import { acos, asin, atan, atan2, cos, exp, hypot, log, pow, sin, tan } from "./math.ts";

export { STEPS_PER_SECOND } from "../physics/contract.ts";
export type * from "../physics/public-types.ts";
export {
  defineSimulation,
  type Game,
  type GameInput,
  type SimulationModule,
  type SimulationWorld,
} from "./module.ts";
export type { Random } from "./random.ts";

/** Stand-ins for the functions of `Math` whose results differ between browsers. */
export const math = Object.freeze({ sin, cos, tan, asin, acos, atan, atan2, exp, log, pow, hypot });
