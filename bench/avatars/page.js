import * as THREE from "three/webgpu";
import { drawAvatars } from "../../src/main/avatars/index.ts";
import { createRuntime } from "../../src/main/index.ts";
import { connectZone } from "../../src/main/net/index.ts";
import { litShare, nextFrame, timeFrames } from "../support/page-frames.js";
import { addSunlitGround } from "../support/sunlit-ground.js";

const LONGEST_FILL_MS = 15_000;

let runtime;
let zone;
let avatars;

/** Nothing but the people has any blue in it. */
function addStage(radius) {
  runtime.camera.position.set(0, 0.9 * radius, 1.9 * radius);
  runtime.camera.lookAt(0, 0, 0.2 * radius);
  runtime.scene.background = new THREE.Color(0);
  addSunlitGround(runtime.scene, radius);
}

globalThis.bench = {
  /** Resolves once all `count` are live. */
  async start({ url, backend, count }) {
    const canvas = document.querySelector("canvas");
    runtime = await createRuntime({ canvas, backend, antialias: false, frameBudgetMs: false });
    // The walkers' rings give each about 6 m².
    addStage(4 + Math.sqrt(2 * count));
    zone = await connectZone(runtime, url);
    avatars = drawAvatars(zone);
    for (const end = performance.now() + LONGEST_FILL_MS; avatars.count < count; ) {
      if (performance.now() > end) throw new Error(`Only ${avatars.count} of ${count} avatars arrived.`);
      runtime.update(await nextFrame());
    }
  },

  async run(seconds) {
    const [before, start] = [await zone.stats(), performance.now()];
    const frames = await timeFrames(runtime, { seconds });
    const { bytes, records } = await zone.stats();
    const elapsed = (performance.now() - start) / 1000;
    return {
      ...frames,
      avatars: avatars.count,
      transport: zone.status.transport,
      netBusyPercent: runtime.stats().threads.find(({ name }) => name === "net").busyPercent,
      recordsPerSecond: (records - before.records) / elapsed,
      bytesPerSecond: (bytes - before.bytes) / elapsed,
    };
  },

  litShare: () => litShare(runtime),
};
