// The real client, on every animation frame, with a screen that can be read in place of the GPU.

import { createRuntime } from "../../src/main/index.ts";
import { connectZone } from "../../src/main/net/index.ts";
import { compareDecoders } from "./decoding.js";
import { Point, Screen } from "./screen.js";
import { SteeringSwarm } from "./swarm.js";

const MAX_MILLIMETRES = 100_000;
/** No multiple of a tick, so that every phase of one is sampled. */
const SAMPLE_EVERY_MS = 130;

let runtime;
let zone;
let screen;
let truth;
let afterFrame;

function drawFrame(time) {
  requestAnimationFrame(drawFrame);
  runtime.update(time);
  const clock = zone.clock();
  if (clock !== null) truth.seek(clock.shown);
  afterFrame?.(time, clock);
}

/** Adds every entity's error to the histogram. A missing one counts as the largest error. */
function sampleErrors(histogram) {
  const shown = new Point();
  let missing = truth.count;
  for (let slot = 0; slot < screen.slotCount; slot++) {
    const id = screen.read(slot, shown);
    if (id < 0) continue;
    histogram[Math.min(MAX_MILLIMETRES, Math.ceil(1000 * truth.distanceTo(id, shown)))]++;
    missing--;
  }
  histogram[MAX_MILLIMETRES] += missing;
}

function centimetresAt(histogram, share) {
  let below = share * histogram.reduce((sum, count) => sum + count);
  for (const [millimetres, count] of histogram.entries()) {
    below -= count;
    if (below <= 0) return millimetres / 10;
  }
}

globalThis.bench = {
  compareDecoders,
  count: () => zone.count,

  async join(url, certHash, count) {
    truth = new SteeringSwarm(count);
    runtime = await createRuntime({ canvas: document.querySelector("canvas"), backend: "webgl2" });
    zone = await connectZone(runtime, url, { certHash, transport: "webtransport" });
    screen = new Screen(zone.layer.frame);
    zone.layer.store = screen;
    zone.layer.reader.refill();
    requestAnimationFrame(drawFrame);
  },

  async measure(seconds) {
    const histogram = new Float64Array(MAX_MILLIMETRES + 1);
    const moments = [];
    const before = await zone.stats();
    const start = performance.now();
    let sampledAt = 0;
    afterFrame = (time, clock) => {
      if (clock === null) return;
      moments.push({ wallMs: Date.now() - (performance.now() - time), shownSeconds: clock.shown });
      if (time - sampledAt < SAMPLE_EVERY_MS) return;
      sampledAt = time;
      sampleErrors(histogram);
    };
    await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
    afterFrame = undefined;
    const after = await zone.stats();
    const perSecond = (name) => (1000 * (after[name] - before[name])) / (performance.now() - start);
    return {
      live: zone.count,
      transport: zone.status.transport,
      bytesPerSecond: perSecond("bytes"),
      recordsPerSecond: perSecond("records"),
      errors: { p50Cm: centimetresAt(histogram, 0.5), p99Cm: centimetresAt(histogram, 0.99) },
      moments,
    };
  },

  /** Compares who is on screen with the ids that the zone has. */
  countStrays(ids) {
    const missing = new Set(ids);
    const shown = new Point();
    let ghosts = 0;
    for (let slot = 0; slot < screen.slotCount; slot++) {
      const id = screen.read(slot, shown);
      if (id >= 0 && !missing.delete(id)) ghosts++;
    }
    return { ghosts, missing: missing.size };
  },
};
