// `skein3d/planner/worker`: the script worker with the planner, for a worker file of the game's own.

import { planning } from "../core/planner/planning.ts";
import { serveScripts } from "../serve-scripts.ts";

/** Makes this worker one that plans. Pass a function that starts it as `openPlanner`'s `worker`. */
export function servePlanner(): void {
  serveScripts(planning);
}
