// What a large crowd needs besides a steady frame: growth, picking, and levels of detail.

import { describeGpu, withPage } from "./support/browser.mjs";
import { FULL_HD, frameFigures, meanAndP99, populate, TINY } from "./support/figures.mjs";

export default function ({ quick }) {
  const count = quick ? 20_000 : 1_000_000;
  const seconds = quick ? 2 : 4;
  return withPage("bench/entities/page.js", async ({ browser, open }) => {
    const rows = [];
    async function measure(work, use) {
      const page = await open(quick ? TINY : FULL_HD);
      await page.evaluate((given) => bench.startSkein(given), { backend: "webgpu", count, ...work });
      await use(page, (seconds) => page.evaluate((seconds) => bench.run({ seconds }), seconds));
      await page.close();
    }

    for (const backend of ["webgpu", "webgl2"]) {
      await measure({ backend }, async (page, run) => {
        // The first entities compile the shaders.
        await page.evaluate((count) => bench.populate(count, 200), count);
        await run(1);
        const [growth] = await Promise.all([run(seconds + 0.5), populate(page, count, count / seconds)]);
        const worst = { mainMaxMs: Math.max(...growth.costs), longestFrameMs: Math.max(...growth.intervals) };
        rows.push({ name: `growing to ${count}, ${backend}`, ...frameFigures([growth]), ...worst });
        const picks = await page.evaluate((count) => bench.timePicks(count), quick ? 2 : 30);
        rows.push({ name: `picking among ${count}, ${backend}`, pickMs: meanAndP99(picks).mean });
      });
    }

    const crowds = [
      ["5,120 triangles, four levels", { appearance: "levels", count }],
      ["5,120 triangles, four levels", { appearance: "levels", count: count / 10 }],
      ["5,120 triangles, culling alone", { appearance: "detailed", count: count / 10 }],
    ];
    for (const [name, work] of quick ? crowds.slice(1, 2) : crowds) {
      await measure({ ...work, inCrowd: true }, async (page, run) => {
        await populate(page, work.count);
        await page.evaluate((rate) => bench.setRate(rate), work.count * 2);
        await run(0.5);
        rows.push({ name: `inside ${work.count}, ${name}`, ...frameFigures([await run(seconds / 2)]) });
      });
    }
    return { rows, ratios: {}, hardware: await describeGpu(browser, await open(TINY)) };
  });
}
