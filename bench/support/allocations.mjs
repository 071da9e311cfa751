// Samples every allocation of a thread, collected ones too, and says whose code made it.

import { SourceMap } from "node:module";

const EVERYTHING = {
  samplingInterval: 16,
  includeObjectsCollectedByMajorGC: true,
  includeObjectsCollectedByMinorGC: true,
};

/** `send` speaks the DevTools protocol to the thread, and `script` is the bundle that it runs. */
export async function sampleAllocations({ send, files, script }, during) {
  const sources = new SourceMap(JSON.parse(Buffer.from(files.get(`${script}.map`))));
  await send("HeapProfiler.startSampling", EVERYTHING);
  const result = await during();
  const { profile } = await send("HeapProfiler.stopSampling");

  const bytesByFile = new Map();
  (function visit({ callFrame: { url, lineNumber, columnNumber }, selfSize, children }, caller) {
    // A built-in's allocations are its caller's.
    const file = url.endsWith(script) ? sources.findEntry(lineNumber, columnNumber).originalSource : caller;
    bytesByFile.set(file, (bytesByFile.get(file) ?? 0) + selfSize);
    for (const child of children) visit(child, file);
  })(profile.head, "");
  const bytesIn = (pattern) =>
    [...bytesByFile].reduce((sum, [file, bytes]) => sum + (pattern.test(file) ? bytes : 0), 0);
  return { result, bytesIn };
}
