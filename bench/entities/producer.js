// Writes the crowd into a pose channel, through the public API.

import { serveChannel } from "../../src/workers/channel/index.ts";
import { Crowd } from "./crowd.js";

/** Updates are spread through the tick, as a network spreads them. */
const STEP_SECONDS = 0.005;

serveChannel(({ writer, every, now }) => {
  let crowd;
  let slots;
  let next = 0;
  let written = 0;
  const rates = { spawns: 0, updates: 0 };

  function update(from, to) {
    for (let id = from; id < to; id++) writer.edit(slots[id]).setMotion(crowd.read(id));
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
    populate(count, spawnsPerSecond) {
      crowd = new Crowd(count);
      slots = new Int32Array(count);
      rates.spawns = spawnsPerSecond;
    },
    setRate(updatesPerSecond) {
      rates.updates = updatesPerSecond;
    },
    written: () => written,
  };
});
