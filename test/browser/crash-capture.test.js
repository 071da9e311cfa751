import { WebGPURenderer } from "three/webgpu";
import { expect, onTestFinished, test, vi } from "vitest";
import { captureThread } from "../../src/main/profiler/index.ts";
import { rerunCapture } from "../../src/main/profiler/reruns/index.ts";
import { startWorker } from "../../src/main/workers/start-worker.ts";
import { openStage } from "./stage.js";

const worker = () => new Worker(new URL("./workers/dice.js", import.meta.url), { type: "module" });

test("the capture of a thread that crashes holds the event that did it, and its rerun throws there", async () => {
  const capture = captureThread("dice");
  const crashed = Promise.withResolvers();
  const thread = await startWorker({ name: "dice", create: worker, onCrash: crashed.resolve });
  await expect(captureThread("dice").stop()).rejects.toThrow("being captured already");
  thread.tell("refuseLater", []);
  await crashed.promise;
  await expect(rerunCapture(await capture.stop(), { worker })).rejects.toThrow(/threw at event 2, .*: no\./);
});

test("a rerun of main gives up on a GPU that never answers", async () => {
  const { runtime, addChannel, shoot } = await openStage("webgl2");
  const { writer, put } = addChannel();
  const capture = captureThread("main", { runtime });
  put(1);
  writer.commit();
  await shoot(performance.now());
  const bytes = await capture.stop();
  const reading = vi.spyOn(WebGPURenderer.prototype, "readRenderTargetPixelsAsync");
  onTestFinished(() => reading.mockRestore());
  reading.mockReturnValue(new Promise(() => {}));
  await expect(rerunCapture(bytes, { timeoutSeconds: 1 })).rejects.toMatchObject({ code: "worker-timeout" });
  expect(document.querySelectorAll("canvas")).toHaveLength(1);
});
