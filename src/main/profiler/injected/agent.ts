// `skein profile` runs this before any script of the page's.

import { AGENT_RING_ENTRIES, type Agent } from "../../../shared/trace/agent-contract.ts";
import { TraceReader } from "../../../shared/trace/trace-ring.ts";
import { between, GPU_TRACK, readEntries } from "../../../shared/trace/track.ts";
import type { Probe } from "../../probe.ts";
import type { Runtime } from "../../runtime.ts";
import { Tracing } from "../tracing.ts";

function install(): void {
  const tracing = Tracing.join(AGENT_RING_ENTRIES);
  const runtimes: Runtime[] = [];
  const errors: string[] = [];

  const probe: Probe = {
    store: undefined,
    watchRuntime(runtime) {
      runtimes.push(runtime);
      tracing.timeGpu(runtime);
    },
    watchFeed() {},
    hear: (error) => void errors.push(error.message),
  };
  const agent: Agent = {
    status: () => ({
      hasDrawn: runtimes.some(({ frame }) => frame.delta > 0),
      threads: [...tracing.rings].map(({ name }) => name).filter((name) => name !== GPU_TRACK),
      errors,
    }),
    tracks: (from, to) =>
      JSON.stringify(
        [...tracing.rings].map(({ id, name, buffer }) =>
          between({ id, name, entries: readEntries(new TraceReader(buffer)) }, from, to),
        ),
      ),
  };
  Object.assign(globalThis, { __skeinProbe: probe, skeinAgent: agent, skeinRuntimes: runtimes });
}

if (crossOriginIsolated) install();
