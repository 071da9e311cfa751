// The page that `skein load` opens against a zone or a relay: the real client, with its default appearance.

import { WebGPURenderer } from "three/webgpu";
import { SIMULATION_WORKER, type TabSettings } from "../../shared/load/contract.ts";
import { createRuntime } from "../create-runtime.ts";
import { openSimulation } from "../lockstep/simulation.ts";
import { connectZone } from "../net/zone.ts";

/** Paces frames as a renderer does, and never asks for a GPU. */
class IdleRenderer extends WebGPURenderer {
  override async init(): Promise<this> {
    return this;
  }

  override async setAnimationLoop(onFrame: ((time: number) => void) | null): Promise<void> {
    const loop = (time: number) => {
      requestAnimationFrame(loop);
      onFrame?.(time);
    };
    if (onFrame !== null) requestAnimationFrame(loop);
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
