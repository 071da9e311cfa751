// The page that `skein load` opens against a zone or a relay: the real client, with its default appearance.

import { WebGPURenderer } from "three/webgpu";
import { SIMULATION_WORKER, type TabSettings } from "../../shared/load/contract.ts";
import { createRuntime } from "../create-runtime.ts";
import { openSimulation } from "../lockstep/simulation.ts";
import { connectZone } from "../net/zone.ts";

const FRAME_MS = 1000 / 60;

/** Never asks for a GPU. It paces frames by a timer, since animation frames would keep the compositor busy. */
class IdleRenderer extends WebGPURenderer {
  override async init(): Promise<this> {
    return this;
  }

  override async setAnimationLoop(onFrame: ((time: number) => void) | null): Promise<void> {
    if (onFrame === null) return;
    let dueAt = performance.now();
    const loop = () => {
      const now = performance.now();
      // As on a display, a frame that is missed is skipped.
      dueAt += FRAME_MS * Math.max(1, Math.ceil((now - dueAt) / FRAME_MS));
      setTimeout(loop, Math.round(dueAt - now));
      onFrame(now);
    };
    loop();
  }
}

declare const __skeinProbe: { settings: Required<TabSettings> };

const { drawing, isLockstep, seat } = __skeinProbe.settings;
const { url, room, viewRadius, ...link } = seat;
const canvas = document.querySelector("canvas")!;

const runtime = await createRuntime({
  ...(drawing === "off" ? { renderer: new IdleRenderer({ canvas }) } : { canvas }),
  antialias: drawing === "full",
  frameBudgetMs: false,
  showErrors: false,
});
// The probe has heard it; without a listener it would go to the console too.
runtime.on("error", () => {});
if (isLockstep) {
  const worker = () => new Worker(SIMULATION_WORKER, { type: "module", name: "physics" });
  await openSimulation(runtime, { ...link, relay: url, room, worker });
} else await connectZone(runtime, url, { ...link, viewRadius });
runtime.start();
