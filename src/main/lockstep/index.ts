export type { Mismatch, ReplayStatus, SimulationStatus } from "../../shared/simulation/contract.ts";
export { openReplay, type Replay, type ReplayEvents } from "./replay.ts";
export {
  openSimulation,
  type Simulation,
  type SimulationEvents,
  type SimulationOptions,
  type SimulationStats,
} from "./simulation.ts";
export type { ModulePlace } from "./simulation-feed.ts";
