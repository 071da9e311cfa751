import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { build } from "esbuild";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { AgentBoard } from "../../src/shared/nav/agent-board.ts";
import { RecordCodec } from "../../src/shared/nav/record-codec.ts";
import { WordRing } from "../../src/shared/nav/word-ring.ts";

const seeded = { seed: 5, numRuns: 100 };

test("a ring gives back what it took, whole and in order, also as its counters wrap", () => {
  const actions = fc.array(fc.option(fc.uint32Array({ maxLength: 40, size: "max" }), { freq: 2 }), {
    size: "large",
  });
  const property = fc.property(actions, (steps) => {
    const ring = new WordRing(WordRing.allocate(64));
    new Int32Array(ring.buffer, 0, 32).fill(2 ** 31 - 100);
    const held = [];
    for (const record of steps) {
      const used = held.reduce((words, { length }) => words + length + 1, 0);
      if (record === null) expect(ring.read()).toEqual(held.shift());
      else if (ring.write(record)) held.push(record);
      else expect(used + record.length + 1).toBeGreaterThan(64);
    }
  });
  fc.assert(property, seeded);
});

test("nothing is lost or torn between two threads, and a waiting reader is woken", async () => {
  const RECORDS = 30_000;
  const contents = `
    import { workerData } from "node:worker_threads";
    import { WordRing } from "./src/shared/nav/word-ring.ts";
    const ring = new WordRing(workerData);
    for (let count = 0; count < ${RECORDS}; ring.wake()) if (ring.write(new Uint32Array(count % 50).fill(count))) count++;`;
  const options = { stdin: { contents, resolveDir: "." }, bundle: true, platform: "node", write: false };
  const ring = new WordRing(WordRing.allocate(4096));
  const worker = new Worker((await build(options)).outputFiles[0].text, {
    eval: true,
    workerData: ring.buffer,
  });
  onTestFinished(() => worker.terminate());
  await once(worker, "online");

  let wrong = 0;
  for (let count = 0; count < RECORDS; count++) {
    while (ring.backlog === 0) await ring.whenWoken();
    const record = ring.read();
    if (record.length !== count % 50 || record.some((word) => word !== count)) wrong++;
  }
  expect([wrong, ring.backlog]).toEqual([0, 0]);
});

test("a record is read as it was written", () => {
  const codec = new RecordCodec({ none: {}, all: { a: "ints", b: "float", c: "floats", d: "int" } });
  const all = fc.record({
    type: fc.constant("all"),
    a: fc.uint32Array({ maxLength: 600, size: "max" }),
    b: fc.float({ noNaN: true }),
    c: fc.float32Array({ noNaN: true }),
    d: fc.integer({ min: 0, max: 2 ** 32 - 1 }),
  });
  const property = fc.property(fc.oneof(all, fc.constant({ type: "none" })), (record) => {
    expect(codec.decode(codec.encode(record).slice())).toEqual({ ...record });
  });
  fc.assert(property, seeded);
});

test("the board gives a state only for the order that it belongs to", () => {
  const board = new AgentBoard(AgentBoard.allocate(2));
  const velocity = {};
  board.write(1, 5, "walking", { x: -100, y: 0, z: -0.25 });
  board.readVelocity(1, velocity);
  expect([board.readState(1, 5), board.readState(1, 6), board.readState(0, 0)]).toEqual([
    "walking",
    undefined,
    "idle",
  ]);
  expect(velocity).toEqual({ x: -100, y: 0, z: -0.25 });
});
