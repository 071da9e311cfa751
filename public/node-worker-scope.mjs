// Gives a thread of Node's enough of a browser worker's scope to run that worker's bundle, and profiles it.

import { Session } from "node:inspector/promises";
import { parentPort, workerData } from "node:worker_threads";

const SAMPLE_MICROSECONDS = 250;
const { url, name, scope } = workerData;

Object.assign(globalThis, {
  self: globalThis,
  name,
  postMessage: (message, transfer) => scope.postMessage(message, transfer),
  addEventListener: (type, listener) => scope.addEventListener(type, listener),
  removeEventListener: (type, listener) => scope.removeEventListener(type, listener),
});

// Node 20 has none.
globalThis.navigator ??= {};

const session = new Session();
session.connect();
parentPort.on("message", async (order) => {
  if (order === "stop") return parentPort.postMessage((await session.post("Profiler.stop")).profile);
  await session.post("Profiler.enable");
  await session.post("Profiler.setSamplingInterval", { interval: SAMPLE_MICROSECONDS });
  parentPort.postMessage(await session.post("Profiler.start"));
});

await import(url);
