import { importSource } from "../../scripts/import-source.mjs";

export const { meanAndP99 } = await importSource("src/shared/summarise.ts");

/** A GPU that is further behind than this has not kept up, and the wait for it counts against the rate. */
const FRAMES_IN_FLIGHT = 3;

/** One row's figures, from the pooled frames of several `bench.run`s. */
export function frameFigures(runs) {
  const costs = runs.flatMap((run) => run.costs);
  const intervals = runs.flatMap((run) => run.intervals);
  const { mean, p99 } = meanAndP99(costs);
  const interval = meanAndP99(intervals).mean;
  const waits = runs.flatMap((run) => run.gpuBehindMs ?? []);
  const undrawnMs = waits.reduce((sum, wait) => sum + Math.max(0, wait - FRAMES_IN_FLIGHT * interval), 0);
  const fps = 1000 / (interval + undrawnMs / intervals.length);
  const gpuBehindMs = waits.length > 0 ? Math.max(...waits) : undefined;
  return { fps, mainMs: mean, mainP99Ms: p99, gpuBehindMs, frames: costs.length };
}

/** Starts the crowd in a Skein page of `entities/page.js`, and resolves when all of it is live. */
export async function populate(page, count, spawnsPerSecond = 2e6) {
  await page.evaluate((given) => bench.populate(...given), [count, spawnsPerSecond]);
  await page.waitForFunction((count) => bench.count() === count, count, { polling: 50, timeout: 120_000 });
}

export const FULL_HD = { width: 1920, height: 1080 };
export const TINY = { width: 320, height: 180 };
