// `skein3d/nav/worker`: the nav worker, for a worker file of the game's own.

import { serveWorker } from "../serve.ts";
import { createNavApi } from "./nav-api.ts";

/** Makes this worker Skein's nav worker. Pass a function that starts it as `openNavigation`'s `worker`. */
export function serveNav(): void {
  serveWorker(createNavApi);
}
