// Main-thread time a frame: Skein, against the same work done in the page, and against its own floor.

import { describeGpu, withPage } from "./support/browser.mjs";
import { FULL_HD, frameFigures, populate, TINY } from "./support/figures.mjs";

/** The first case gives the ratios. */
const CASES = [
  { name: "100k at 20 Hz", backend: "webgpu", count: 100_000, updatesPerSecond: 2e6 },
  { name: "100k at 20 Hz, turning", backend: "webgpu", count: 100_000, updatesPerSecond: 2e6, turning: true },
  { name: "1M at 250k/s", backend: "webgpu", count: 1_000_000, updatesPerSecond: 250_000 },
  { name: "1M at 20 Hz", backend: "webgpu", count: 1_000_000, updatesPerSecond: 20e6 },
  {
    name: "1M at 20 Hz, two workers",
    backend: "webgpu",
    count: 1_000_000,
    updatesPerSecond: 20e6,
    workers: 2,
  },
  { name: "100k at 20 Hz, WebGL 2", backend: "webgl2", count: 100_000, updatesPerSecond: 2e6 },
  { name: "1M at 250k/s, WebGL 2", backend: "webgl2", count: 1_000_000, updatesPerSecond: 250_000 },
];
const QUICK_CASES = [{ name: "10k at 20 Hz", backend: "webgpu", count: 10_000, updatesPerSecond: 200_000 }];

export default function ({ quick, only = "" }) {
  const timing = quick
    ? { viewport: TINY, rounds: 2, seconds: 1.5 }
    : { viewport: FULL_HD, rounds: 3, seconds: 2 };
  return withPage("bench/entities/page.js", async ({ browser, open }) => {
    const rows = [];
    let ratios;
    for (const work of (quick ? QUICK_CASES : CASES).filter(({ name }) => new RegExp(only).test(name))) {
      const { skein, floor, usual, tuned } = await compare(() => open(timing.viewport), work, timing);
      const own = {
        inPageOverSkein: usual.mainMs / skein.mainMs,
        skeinOverFloor: skein.mainMs / floor.mainMs,
      };
      const contestants = { Skein: { ...skein, ...own }, floor, "in-page": usual, "in-page, tuned": tuned };
      rows.push(
        ...Object.entries(contestants).map(([who, figures]) => ({
          name: `${work.name}: ${who}`,
          ...figures,
        })),
      );
      ratios ??= own;
    }
    return { rows, ratios, hardware: await describeGpu(browser, await open(TINY)) };
  });
}

/** The contestants take turns, each in a tab of its own, so that none inherits another's garbage. */
async function compare(open, work, { rounds, seconds }) {
  const pages = { skein: await open(), usual: await open(), tuned: await open() };
  await pages.skein.evaluate((given) => bench.startSkein(given), work);
  const empty = await pages.skein.evaluate(() => bench.run({ seconds: 1, fewestFrames: 10 }));
  await populate(pages.skein, work.count);
  for (const style of ["usual", "tuned"])
    await pages[style].evaluate((given) => bench.startInPage(given), { ...work, style });

  const run = (page) => page.evaluate((seconds) => bench.run({ seconds }), seconds);
  const setRate = (rate) => pages.skein.evaluate((rate) => bench.setRate(...rate), [rate, work.turning]);
  const countWritten = () => pages.skein.evaluate(async () => [await bench.written(), performance.now()]);
  const runs = { skein: [], floor: [], usual: [], tuned: [] };
  // Round 0 warms up the shaders and the compiler.
  for (let round = 0; round <= rounds; round++) {
    await setRate(work.updatesPerSecond);
    const before = await countWritten();
    const skein = await run(pages.skein);
    const after = await countWritten();
    runs.skein.push({ ...skein, updatesPerSecond: (1000 * (after[0] - before[0])) / (after[1] - before[1]) });
    await setRate(0);
    runs.floor.push(await run(pages.skein));
    runs.usual.push(await run(pages.usual));
    runs.tuned.push(await run(pages.tuned));
  }
  for (const [who, page] of Object.entries(pages)) {
    // A canvas that stays blank would be very fast.
    if ((await page.evaluate(() => bench.litShare())) < 0.02)
      throw new Error(`${work.name}: ${who} drew nothing.`);
    await page.close();
  }

  const figures = Object.fromEntries(
    Object.entries(runs).map(([who, all]) => [who, frameFigures(all.slice(1))]),
  );
  const total = (field) => runs.skein.slice(1).reduce((sum, each) => sum + each[field], 0);
  Object.assign(figures.skein, {
    updatesPerSecond: Math.round(total("updatesPerSecond") / rounds),
    workerBusyPercent: total("workerBusyPercent") / rounds,
    overflows: total("overflows"),
    // What the browser and the display allow with nothing to draw.
    emptySceneFps: frameFigures([empty]).fps,
  });
  return figures;
}
