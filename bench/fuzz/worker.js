import { parentPort, workerData } from "node:worker_threads";
import { BOUT_CASES, fuzz, TARGETS } from "../../test/support/fuzz/run.js";

parentPort.on("message", async ({ name, ...range }) => {
  const onCase = (index) => Atomics.store(workerData.current, 0, index);
  parentPort.postMessage(await fuzz(name, { ...range, onCase }));
});
parentPort.postMessage({ names: [...TARGETS.keys()], boutCases: BOUT_CASES });
