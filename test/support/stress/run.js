// Races a writer thread against a reader on this one. The test and the benchmark both run it.

import { MessageChannel, receiveMessageOnPort, Worker } from "node:worker_threads";
import { build } from "esbuild";
import { PoseReader } from "../../../src/shared/channel/reader.ts";
import { Mirror } from "../mirror.js";
import { seededRandom } from "../random.js";
import { ANCHORS, ID_COUNT, PAUSED, readPattern } from "./pattern.js";

const STRETCHES_PER_CHANNEL = 15;
const STALL_LIMIT_MS = 60_000;

/** Runs fresh channels, so that growth happens again and again, until `records` have been written. */
export async function stressChannel({ records, seed }) {
  const bundle = {
    entryPoints: ["test/support/stress/writer.js"],
    bundle: true,
    platform: "node",
    write: false,
  };
  const code = (await build(bundle)).outputFiles[0].text;
  const totals = { records: 0, channels: 0, checkpoints: 0, overflows: 0, growths: 0, singleReads: 0 };
  const faults = { torn: 0, halfBatches: 0, missedReads: 0, lost: 0, ghosts: 0 };
  while (totals.records < records) {
    // Every other channel has a ring that is smaller than its largest batches.
    const ringRecords = totals.channels % 2 === 1 ? 4096 : undefined;
    await race(code, { seed: seed + totals.channels++, ringRecords }, totals, faults);
  }
  return { ...totals, faults };
}

async function race(code, settings, totals, faults) {
  const { port1, port2: port } = new MessageChannel();
  const control = new Int32Array(new SharedArrayBuffer(8));
  const versions = new Int32Array(new SharedArrayBuffer(4 * ID_COUNT));
  const workerData = { ...settings, port, control, versions, stretches: STRETCHES_PER_CHANNEL };
  const worker = new Worker(code, { eval: true, workerData, transferList: [port] });
  const random = seededRandom(-settings.seed);
  const reader = new PoseReader();
  const mirror = new Mirror((record, snap) => {
    // While a catch-up replays the ring over newer pages, only its end counts. `frame` checks that.
    if (!snap && reader.isCurrent && record.alive && readPattern(record) === null) faults.torn++;
  });
  let hasAnchors = false;

  function frame() {
    for (let next = receiveMessageOnPort(port1); next; next = receiveMessageOnPort(port1)) {
      reader.attach(next.message);
      totals.growths++;
    }
    const { snapped } = mirror;
    reader.drain(mirror);
    if (mirror.snapped > snapped && reader.isCurrent) {
      for (const row of mirror.shown()) if (readPattern(row) === null) faults.torn++;
    }
    if (!hasAnchors) return;

    const anchorVersions = new Set();
    for (let anchor = 0; anchor < ANCHORS; anchor++) {
      if (!reader.table.readId(anchor)) faults.missedReads++;
      anchorVersions.add(readPattern(mirror.at(reader.table.row.slot))?.version);
    }
    // Only a catch-up that the writer outruns again may mix batches, and the next one repairs that.
    if (anchorVersions.size > 1 && reader.isCurrent) faults.halfBatches++;
    for (let read = 0; read < 16; read++, totals.singleReads++) {
      const id = random(ID_COUNT);
      if (reader.table.readId(id) && readPattern(reader.table.row)?.id !== id) faults.torn++;
    }
  }

  function compareEverything() {
    const seen = new Uint8Array(ID_COUNT);
    for (const row of mirror.shown()) {
      const { id, version } = readPattern(row) ?? { id: 0, version: -1 };
      if (versions[id] === 0 || seen[id]++ > 0) faults.ghosts++;
      else if (versions[id] !== version) faults.lost++;
    }
    for (let id = 0; id < ID_COUNT; id++) if (versions[id] !== 0 && seen[id] === 0) faults.lost++;
    totals.checkpoints++;
  }

  for (let stretch = 0; stretch < STRETCHES_PER_CHANNEL; stretch++) {
    const deadline = Date.now() + STALL_LIMIT_MS;
    while (Atomics.load(control, PAUSED) === 0) {
      if (Date.now() > deadline) throw new Error("The writer thread stopped.");
      frame();
      // A long frame, to make the ring overflow.
      if (random(500) === 0) Atomics.wait(control, 1, 0, random(8));
    }
    frame();
    hasAnchors = true;
    compareEverything();
    totals.records += Atomics.exchange(control, PAUSED, 0);
    Atomics.notify(control, PAUSED);
  }
  totals.overflows += reader.overflows;
  await worker.terminate();
  port1.close();
}
