import type {
  NavApi,
  NavNotice,
  NavSettings,
  SavedMesh,
  TeamBuffers,
} from "../../shared/nav/nav-contract.ts";
import type { WorkerContext } from "../serve.ts";
import { loadDetour } from "./core/detour.ts";
import { NavCore } from "./core/nav-core.ts";
import type { Saved } from "./core/saved.ts";
import { SharedMemoryHost } from "./core/shared-memory-host.ts";
import { runTurns } from "./run-turns.ts";

type Snapshot = [settings: NavSettings, buffers: Map<number, TeamBuffers>, core: Saved<NavCore>];

/** The page's calls, and the two with which a capture starts in mid-run. */
export interface ResumableNavApi extends NavApi {
  snapshot(): Snapshot;
  resume(...snapshot: Snapshot): void;
}

export async function createNavApi(context: WorkerContext<NavNotice>): Promise<ResumableNavApi> {
  const detour = await loadDetour();
  let host: SharedMemoryHost;
  let core: NavCore;
  let hurry: () => void;

  function open(settings: NavSettings, meshes: SavedMesh[] = []): void {
    host ??= new SharedMemoryHost(settings, context.now, context.notify);
    core = new NavCore(detour, host, settings.stepSeconds);
    core.restoreMeshes(meshes);
    hurry = runTurns(core, host, context);
  }

  return {
    open,
    share: (team, buffers) => host.share(team, buffers),
    control(method, parameters) {
      hurry();
      return host.deliver(method, parameters);
    },
    // Detour has state that cannot be saved. So the live worker starts from a new core too, just as a rerun does.
    snapshot() {
      const saved = core.save();
      core.dispose();
      return [host.settings, new Map(host.buffers), saved];
    },
    resume(settings, buffers, saved) {
      open(settings);
      for (const [team, shared] of buffers) host.share(team, shared);
      core.restore(saved);
    },
  };
}
