import { expect, test } from "vitest";
import { captureThread } from "../../src/main/profiler/index.ts";
import { rerunCapture } from "../../src/main/profiler/reruns/index.ts";
import { startWorker } from "../../src/main/workers/start-worker.ts";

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
