// Writes a counting sequence to a trace ring until it is told to stop.

import { workerData } from "node:worker_threads";
import { importSource } from "../../scripts/import-source.mjs";

const { TraceWriter } = await importSource("src/shared/trace/trace-ring.ts");
const { buffers, current } = workerData;
for (const [at, buffer] of buffers.entries()) {
  const writer = new TraceWriter(buffer);
  const codes = [];
  for (let count = 0; Atomics.load(current, 0) === at; count++) {
    codes[count % 51] ??= writer.codeOf(`name ${count % 51}`, count % 3);
    writer.write(codes[count % 51], count, -count, count / 2);
  }
}
