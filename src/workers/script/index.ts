// `skein3d/script/worker`: the script worker, for a worker file of the game's own.

export { planning } from "./core/planner/planning.ts";
export { serveScripts } from "./serve-scripts.ts";
