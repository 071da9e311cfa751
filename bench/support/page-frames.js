// For benchmark pages.

import { RenderTarget } from "three/webgpu";
import { gpuCaughtUp } from "../../src/main/models/gpu-queue.ts";

const MOST_FRAMES = 20_000;

export const nextFrame = () => new Promise(requestAnimationFrame);

/** Draws for a while, and returns each frame's cost and interval, for `frameFigures`. */
export async function timeFrames(runtime, { seconds, fewestFrames = 3, onSteady }) {
  const [times, costs] = [new Float64Array(MOST_FRAMES), new Float64Array(MOST_FRAMES)];
  let frames = 0;
  runtime.start();
  // The first frames after a pause catch up, and are no part of the steady state.
  for (let frame = 0; frame < fewestFrames; frame++) await nextFrame();
  onSteady?.();
  const stop = runtime.on("frame", (frame) => {
    times[frames] = frame.time;
    costs[frames++] = frame.lastMainThreadMs;
  });
  await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
  while (frames < fewestFrames) await nextFrame();
  stop();
  runtime.stop();
  // A canvas that is never presented does not hold the page back, so frames could outrun the GPU unseen.
  const stoppedAt = performance.now();
  await gpuCaughtUp(runtime.renderer);
  return {
    gpuBehindMs: performance.now() - stoppedAt,
    costs: [...costs.subarray(0, frames)],
    intervals: Array.from({ length: frames - 1 }, (_, frame) => times[frame + 1] - times[frame]),
  };
}

/** The share of the view that has blue in it. From a render target, which every headless set-up can read. */
export async function litShare(runtime) {
  const { renderer, size } = runtime;
  const target = new RenderTarget(size.width, size.height);
  await nextFrame();
  runtime.update();
  renderer.setRenderTarget(target);
  runtime.render();
  renderer.setRenderTarget(null);
  const data = await renderer.readRenderTargetPixelsAsync(target, 0, 0, size.width, size.height);
  return data.filter((value, at) => at % 4 === 2 && value > 20).length / (size.width * size.height);
}
