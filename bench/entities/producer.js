// Writes the crowd into a pose channel, through the public API.

import { serveChannel } from "../../src/workers/channel/index.ts";
import { Crowd } from "./crowd.js";

/** Updates are spread through the tick, as a network spreads them. */
const STEP_SECONDS = 0.005;
/** Small enough to stay in the processor's cache. */
const CHUNK = 1024;
const motions = new Float32Array(9 * CHUNK);
const rotation = { x: 0, y: 0.6, z: 0, w: 0.8 };

serveChannel(({ writer, every, now }) => {
  let crowd;
  let slots;
  let next = 0;
  let written = 0;
  const rates = { spawns: 0, updates: 0, turning: false };

  function update(from, to) {
    for (let first = from; first < to; first += CHUNK) {
      const count = Math.min(CHUNK, to - first);
      writer.setMotions(slots.subarray(first, first + count), crowd.read(first, count, motions));
      if (rates.turning) for (let index = 0; index < count; index++) turn(slots[first + index], 9 * index);
    }
  }

  /** To face along its circle: (-vx, speed - vz) points along half the heading. */
  function turn(slot, at) {
    const sin = -motions[at + 3];
    const cos = 2.0001 - motions[at + 5];
    const scale = 1 / Math.sqrt(sin * sin + cos * cos);
    rotation.y = sin * scale;
    rotation.w = cos * scale;
    writer.edit(slot).setRotation(rotation);
  }

  every(STEP_SECONDS, () => {
    if (crowd === undefined) return;
    const time = now();
    writer.setTime(time);
    crowd.setTime(time);
    const live = writer.count;
    const total = Math.min(slots.length, live + rates.spawns * STEP_SECONDS);
    for (let id = live; id < total; id++) slots[id] = writer.spawn(id, 0);
    update(live, total);

    for (let left = Math.min(total, rates.updates * STEP_SECONDS); left > 0; ) {
      const count = Math.min(left, total - next);
      update(next, next + count);
      next = (next + count) % total;
      left -= count;
      written += count;
    }
  });

  return {
    populate(count, spawnsPerSecond, part, parts) {
      crowd = new Crowd(count, part, parts);
      slots = new Int32Array(count);
      rates.spawns = spawnsPerSecond;
    },
    setRate(updatesPerSecond, turning = false) {
      rates.turning = turning;
      rates.updates = updatesPerSecond;
    },
    written: () => written,
  };
});
