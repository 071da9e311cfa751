// A stream on a black canvas of 64 by 64, which draws only when the test asks.

import { Color } from "three/webgpu";
import { createRuntime } from "../../../src/main/index.ts";
import { connectStream } from "../../../src/main/stream/index.ts";
import { loseGpu } from "../../support/lose-gpu.js";

Object.assign(globalThis, { errors: [], loseGpu });

globalThis.start = async (backend, url) => {
  const canvas = document.querySelector("canvas");
  globalThis.runtime = await createRuntime({ canvas, backend, frameBudgetMs: false, showErrors: false });
  runtime.scene.background = new Color(0);
  runtime.on("error", ({ code, message }) => errors.push({ code, message }));
  globalThis.stream = await connectStream(runtime, url);
  await stream.whenLive();
};

/** The pixels, once the frame with this id is on screen. */
globalThis.shoot = async (id) => {
  const giveUpAt = performance.now() + 45_000;
  do {
    if (performance.now() > giveUpAt) throw new Error(`No frame ${id}: ${JSON.stringify(errors)}`);
    runtime.update(await new Promise(requestAnimationFrame));
  } while (stream.frame?.id !== id);
  runtime.render();
  const pen = new OffscreenCanvas(64, 64).getContext("2d", { willReadFrequently: true });
  pen.drawImage(runtime.canvas, 0, 0);
  return btoa(String.fromCharCode(...pen.getImageData(0, 0, 64, 64).data));
};
