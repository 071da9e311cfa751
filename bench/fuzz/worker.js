import { parentPort, workerData } from "node:worker_threads";
import { BOUT_CASES, fuzz, TARGETS } from "../../test/support/fuzz/run.js";

let target;

// At a file's first fault three.js's loader drops the promises that it has started, and a second fault rejects one of
// them. A page has its refusal by then, and ends that worker.
process.on("unhandledRejection", (error) => {
  if (target !== "gltf" || !error?.stack?.includes("GLTFLoader")) throw error;
});

parentPort.on("message", async ({ name, ...range }) => {
  target = name;
  const onCase = (index) => Atomics.store(workerData.current, 0, index);
  parentPort.postMessage(await fuzz(name, { ...range, onCase }));
});
parentPort.postMessage({ names: [...TARGETS.keys()], boutCases: BOUT_CASES });
