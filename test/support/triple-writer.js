// The writing thread of the triple buffer's race. Each slot is filled with the number of its frame.

import { workerData } from "node:worker_threads";
import { TripleWriter } from "../../src/shared/stream/triple-buffer.ts";
import { seededRandom } from "./random.js";

const { buffer, control, seed } = workerData;
const writer = new TripleWriter(buffer);
const random = seededRandom(seed);
let frame = 0;
while (Atomics.load(control, 0) === 0) {
  const { words } = writer.slot;
  frame++;
  for (let at = 0; at < words.length; at++) words[at] = frame;
  writer.publish();
  Atomics.store(control, 1, frame);
  if (random(64) === 0) Atomics.wait(control, 0, 0, 0.02);
}
