// The writing thread of the stress test. It pauses now and then, for the reader to compare every entity.

import { workerData } from "node:worker_threads";
import { PoseWriter } from "../../../src/shared/channel/writer.ts";
import { seededRandom } from "../random.js";
import { ANCHORS, ID_COUNT, PAUSED, writePattern } from "./pattern.js";

const { port, control, versions, seed, stretches, ringRecords } = workerData;
const random = seededRandom(seed);
const writer = new PoseWriter({ announce: (buffer) => port.postMessage(buffer), ringRecords });
const batchOf = new Int32Array(ID_COUNT);
let batch = 0;

function write(id, kind, changesLook) {
  const slot = writer.find(id);
  writePattern(
    writer.edit(slot === -1 ? writer.spawn(id, kind) : slot),
    id,
    batch,
    changesLook || slot === -1,
  );
  versions[id] = batch;
}

function runBatch(size, idCount, removalPercent) {
  batch++;
  let records = ANCHORS;
  const kind = random(6);
  // Half the batches only move what exists, which a commit copies in another way.
  const onlyMoves = random(2) === 0;
  for (let anchor = 0; anchor < ANCHORS; anchor++) write(anchor, 100 + anchor, !onlyMoves);
  for (let change = 0, id = random(idCount); change < size; change++) {
    id = ANCHORS + (random(4) === 0 ? random(idCount) : (id - ANCHORS + 1 + idCount) % idCount);
    if (batchOf[id] === batch || (onlyMoves && versions[id] === 0)) continue;
    batchOf[id] = batch;
    if (random(100) >= removalPercent) write(id, kind, !onlyMoves && random(2) === 0);
    else if (versions[id] === 0) continue;
    else {
      writer.remove(writer.find(id));
      versions[id] = 0;
    }
    records++;
  }
  writer.commit();
  return records;
}

for (let stretch = 1; stretch <= stretches; stretch++) {
  // The population grows through the run, with a die-off now and then that empties whole pages.
  const idCount = Math.ceil(((ID_COUNT - ANCHORS) * stretch) / stretches);
  const removalPercent = stretch % 7 === 0 ? 100 : random(10);
  const largestBatch = [4, 200, 5000, 30_000][random(4)];
  let records = 0;
  while (records < 100_000) records += runBatch(random(largestBatch), idCount, removalPercent);
  Atomics.store(control, PAUSED, records);
  Atomics.wait(control, PAUSED, records);
}
