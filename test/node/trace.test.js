import { setImmediate as nextTurn } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { transform } from "esbuild";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { bundlePage } from "../../src/cli/bundler/bundle.ts";
import { functionTimes } from "../../src/cli/profile/cpu-profile.ts";
import { readScript, withSourceNames } from "../../src/cli/profile/source-names.ts";
import { chromeTrace } from "../../src/shared/trace/chrome-trace.ts";
import { defineCounter, defineSpan } from "../../src/shared/trace/index.ts";
import { channelsOf, meanAge } from "../../src/shared/trace/journeys.ts";
import { slicesOf, totalsOf } from "../../src/shared/trace/slices.ts";
import { allocateTraceRing, Kind, TraceReader, TraceWriter } from "../../src/shared/trace/trace-ring.ts";
import { tracer } from "../../src/shared/trace/tracer.ts";
import { readEntries } from "../../src/shared/trace/track.ts";
import { checkTrace } from "../support/trace-rules.js";
import { runSkein, temporaryFolder } from "./support/processes.ts";

const span = (name, time, end) => ({ kind: Kind.span, name, time, a: end - time, b: 0 });
const mark = (name, time, a, b) => ({ kind: Kind.mark, name, time, a, b });

test("a reader gets the newest entries in order, and counts the rest as lost", () => {
  const bursts = fc.array(fc.nat(80), { maxLength: 30 });
  const property = fc.property(fc.constantFrom(2, 8, 32), bursts, (capacity, lengths) => {
    const buffer = allocateTraceRing(capacity);
    const [writer, reader] = [new TraceWriter(buffer), new TraceReader(buffer)];
    let [written, lost] = [0, 0];
    for (const length of lengths) {
      const times = Array.from({ length }, () => written++);
      for (const time of times) writer.write(writer.codeOf("a", Kind.span), time, 0, 0);
      const kept = times.slice(1 - capacity);
      lost += length - kept.length;
      expect(readEntries(reader).map(({ time }) => time)).toEqual(kept);
      expect(reader.lost).toBe(lost);
    }
  });
  fc.assert(property, { seed: 1 });
});

test("raced against a writer on another thread, no entry is torn, repeated or unaccounted for", async () => {
  const buffers = fc
    .sample(fc.integer({ min: 2, max: 12 }), { seed: 2, numRuns: 8 })
    .map((bits) => allocateTraceRing(2 ** bits));
  const current = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker("./test/support/trace-writer.js", { workerData: { buffers, current } });
  onTestFinished(() => worker.terminate());

  for (const buffer of buffers) {
    const reader = new TraceReader(buffer);
    const faults = [];
    let seen = 0;
    while (seen < 200 || reader.lost < 200_000) {
      reader.read((kind, name, time, a, b) => {
        const isWhole = kind === time % 3 && name === `name ${time % 51}` && a === -time && b === time / 2;
        if (time !== seen++ + reader.lost || !isWhole) faults.push({ kind, name, time, a, b });
      });
      await nextTurn();
    }
    Atomics.add(current, 0, 1);
    expect(faults.slice(0, 3)).toEqual([]);
  }
});

test("spans and counters write only while the thread is traced, and names past the table's end share one", () => {
  const [work, level] = [defineSpan("work"), defineCounter("level")];
  const buffer = allocateTraceRing(1024);
  const reader = new TraceReader(buffer);
  onTestFinished(() => {
    tracer.writer = undefined;
  });
  work.begin();
  level.set(1);
  tracer.writer = new TraceWriter(buffer);
  work.end();
  work.begin();
  level.set(2);
  work.end();
  work.end();
  expect(readEntries(reader)).toMatchObject([
    { name: "level", a: 2 },
    { name: "work", kind: Kind.span },
  ]);

  for (let at = 0; at < 400; at++) defineCounter(String(at).padEnd(100, "\n")).set(at);
  const names = readEntries(reader).map(({ name }) => name.trim());
  expect([names[100], names[399]]).toEqual(["100", "(too many names)"]);
  expect(() => defineSpan("")).toThrow("no usable name");
});

test("a batch is joined to the first frame that takes its channel after it", () => {
  const net = [
    mark("commit", 11, 1, 5),
    span("packet", 10, 12),
    mark("commit", 23, 1, 5),
    span("packet", 22, 24),
  ];
  const main = [0, 20, 40].flatMap((time) => [
    mark("take", time + 1, 1, 0.25),
    mark("take", time + 4, 2, 0),
    span("frame", time, time + 5),
  ]);
  const tracks = [
    { id: 1, name: "main", entries: main },
    { id: 2, name: "net", entries: net },
  ];
  const [channel, ...others] = channelsOf(tracks);
  expect(others).toEqual([]);
  expect(channel.journeys.map(({ take }) => take.task.start)).toEqual([20, 40]);
  expect(meanAge(channel)).toEqual({ produce: 1, wait: 14, draw: 4 });
  const { arrows, threads } = checkTrace(chromeTrace(tracks));
  expect(arrows).toEqual(["net/packet > main/frame", "net/packet > main/frame"]);
  expect(threads.main.find(({ ph }) => ph === "C")).toMatchObject({
    name: "net: ring fill %",
    args: { value: 25 },
  });
});

test("a span's own time leaves out those inside it, and any spans at all make a valid trace", () => {
  const entries = [span("inner", 0, 4), span("outer", 0, 10), span("awaited", 8, 30)];
  expect(totalsOf(slicesOf({ entries }))).toEqual([
    { name: "outer", selfMs: 6, count: 1 },
    { name: "inner", selfMs: 4, count: 1 },
  ]);
  const anySpan = fc
    .tuple(fc.string(), fc.nat(40), fc.nat(20))
    .map(([name, start, length]) => span(name, 0.005 * start, 0.005 * (start + length)));
  const property = fc.property(fc.array(anySpan, { maxLength: 30 }), (entries) => {
    const { main } = checkTrace(chromeTrace([{ id: 1, name: "main", entries }])).threads;
    expect(main.filter(({ ph }) => ph !== "e")).toHaveLength(entries.length);
  });
  fc.assert(property, { seed: 3 });
});

test("minified functions get their source names, and a built-in's time is its caller's", async () => {
  const source =
    "function declared(n) { return n; }\nconst arrow = (n) => n + 1;\nkeep([declared, arrow, arrow]);";
  const { code, map } = await transform(source, {
    minify: true,
    format: "iife",
    sourcemap: true,
    sourcefile: "../game.js",
  });
  const nodeAt = (id, pattern, children) => {
    const { index, 0: before, 1: functionName } = pattern.exec(code);
    return {
      id,
      children,
      callFrame: { functionName, url: "min.js", lineNumber: 0, columnNumber: index + before.length },
    };
  };
  const native = (id, functionName, children) => ({ id, children, callFrame: { functionName, url: "" } });
  const nodes = [
    native(1, "(root)", [2, 3, 5]),
    nodeAt(2, /function (\w)/, [4]),
    nodeAt(3, /const (\w)=/),
    native(4, "now"),
    native(5, "(idle)"),
  ];
  const profile = { nodes, samples: [3, 2, 4, 4, 3, 5], timeDeltas: [9000, 1000, 1000, 1000, 1000, 9000] };
  const named = await withSourceNames(profile, async (url) => (url ? readScript(code, map) : undefined));
  expect(functionTimes(named)).toEqual([
    { name: "declared", source: "game.js:1", selfMs: 3 },
    { name: "arrow", source: "game.js:2", selfMs: 1 },
  ]);
});

test("a page loads none of the profiler until it imports it", async () => {
  const { metafile } = await bundlePage({
    entry: "examples/swarm/main.ts",
    external: ["three"],
    splitting: true,
  });
  const { outputs } = metafile;
  const loadedWith = (file) => [
    ...Object.keys(outputs[file].inputs),
    ...outputs[file].imports
      .filter(({ kind, external }) => kind === "import-statement" && !external)
      .flatMap(({ path }) => loadedWith(path)),
  ];
  const isProfiler = (file) => /main\/profiler|chrome-trace|journeys/.test(file);
  expect(Object.keys(metafile.inputs).filter(isProfiler)).not.toEqual([]);
  expect(loadedWith("main.js").filter(isProfiler)).toEqual([]);
});

test.each([
  [["nowhere"], "no such file, folder or example"],
  [["notes.txt"], "neither a page, a script nor a capture"],
  [["town", "--capture", "net.capture"], "--capture needs a thread"],
  [["town", "--real-time"], "--real-time does not apply to a page"],
  [["stub.capture"], "stub.capture is cut short, inside its header"],
])("skein profile %j is refused with exit code 2", async (args, cause) => {
  const cwd = temporaryFolder({ "notes.txt": "hello", "stub.capture": "SKEINCAP" });
  const { code, stderr } = await runSkein(["profile", ...args, "--output", "trace.json"], { cwd });
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining(cause) });
});
