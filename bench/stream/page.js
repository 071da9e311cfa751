import { Color } from "three/webgpu";
import { createRuntime } from "../../src/main/index.ts";
import { connectStream } from "../../src/main/stream/index.ts";
import { litShare, nextFrame, timeFrames } from "../support/page-frames.js";
import { drawInPage } from "./in-page.js";

let runtime;
/** The id of each new frame, and when it came to be drawn. */
const shown = [];
const onFrame = ({ id }) => shown.push([id, Date.now()]);

globalThis.bench = {
  /** Resolves once a frame is drawn. */
  async start({ url, backend, isInPage }) {
    const canvas = document.querySelector("canvas");
    runtime = await createRuntime({ canvas, backend, antialias: false, frameBudgetMs: false });
    runtime.scene.background = new Color(0);
    if (isInPage) drawInPage(runtime, url, onFrame);
    else (await connectStream(runtime, url)).on("frame", onFrame);
    while (shown.length === 0) runtime.update(await nextFrame());
    runtime.render();
  },

  async run(seconds) {
    let allFrames = 0;
    const stop = runtime.on("frame", () => allFrames++);
    const frames = await timeFrames(runtime, { seconds, onSteady: () => shown.splice(0) });
    stop();
    return { ...frames, allFrames, shown };
  },

  /** Takes frames as drawing would, with no GPU to wait for. */
  async follow(seconds) {
    shown.length = 0;
    for (const end = performance.now() + 1000 * seconds; performance.now() < end; )
      runtime.update(await nextFrame());
    return { shown };
  },

  litShare: () => litShare(runtime),
  /** The page's and its worker's. */
  heldBytes: async () => (await performance.measureUserAgentSpecificMemory()).bytes,
};
