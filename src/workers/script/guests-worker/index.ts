// `skein3d/guests/worker`: the script worker with guests, for a worker file of the game's own.

export { type SandboxOptions, sandbox } from "../core/guests/sandbox.ts";
export { serveScripts } from "../serve-scripts.ts";
