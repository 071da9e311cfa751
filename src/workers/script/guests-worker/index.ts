// `skein3d/guests/worker`: the script worker with guests, for a worker file of the game's own.

import { type SandboxOptions, sandbox } from "../core/guests/sandbox.ts";
import { serveScripts } from "../serve-scripts.ts";

export type { GuestValue, HostFunction } from "../../../shared/guests/terms.ts";
export type { SandboxOptions };

/** Makes this worker one that runs guests. Pass a function that starts it as `openGuests`'s `worker`. */
export function serveGuests(options: SandboxOptions = {}): void {
  serveScripts(sandbox(options));
}
