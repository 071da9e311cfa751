// `skein3d/nav/worker`: the nav worker, for a worker file of the game's own.

import type { NavApi, NavNotice } from "../../shared/nav/nav-contract.ts";
import { serveWorker } from "../serve.ts";
import { loadDetour } from "./core/detour.ts";
import { NavCore } from "./core/nav-core.ts";
import { SharedMemoryHost } from "./core/shared-memory-host.ts";
import { runTurns } from "./run-turns.ts";

/** Makes this worker Skein's nav worker. Pass a function that starts it as `openNavigation`'s `worker`. */
export function serveNav(): void {
  serveWorker<NavApi, NavNotice>(async (context) => {
    const detour = await loadDetour();
    let host: SharedMemoryHost;
    let hurry: () => void;
    return {
      open(settings) {
        host = new SharedMemoryHost(settings, context.now, context.notify);
        hurry = runTurns(new NavCore(detour, host, settings.stepSeconds), host, context);
      },
      share: (team, buffers) => host.share(team, buffers),
      control(method, parameters) {
        hurry();
        return host.deliver(method, parameters);
      },
    };
  });
}
