// Skinned characters, each with its own clip: baked and drawn from a channel, against a mixer for each in the page.

import { describeGpu, withPage } from "./support/browser.mjs";
import { FULL_HD, frameFigures, TINY } from "./support/figures.mjs";

export default function ({ quick, only = "" }) {
  const [few, many] = quick ? [10, 30] : [300, 10_000];
  const cases = [
    { name: `${many} with levels, webgpu`, backend: "webgpu", count: many, hasLevels: true },
    { name: `${few}, in the page`, backend: "webgpu", count: few, isInPage: true },
    { name: `${few}, webgpu`, backend: "webgpu", count: few },
    { name: `${many} at full detail, webgpu`, backend: "webgpu", count: many },
    { name: `${many} with levels, webgl2`, backend: "webgl2", count: many, hasLevels: true },
  ];
  return withPage("bench/animation/page.js", async ({ browser, open }) => {
    const rows = [];
    for (const { name, ...work } of cases.filter(({ name }) => name.includes(only))) {
      const page = await open(quick ? TINY : FULL_HD);
      await page.evaluate((given) => bench.start(given), work);
      await page.evaluate(() => bench.run(0.2));
      const figures = frameFigures([await page.evaluate(() => bench.run(1.3))]);
      const litShare = await page.evaluate(() => bench.litShare());
      rows.push({ name, ...figures, litShare });
      await page.close();
    }
    const [inPage, skein] = [1, 2].map((index) => rows.find(({ name }) => name === cases[index].name));
    return {
      rows,
      ratios: inPage && skein ? { inPageOverSkein: inPage.mainMs / skein.mainMs } : {},
      hardware: await describeGpu(browser, await open(TINY)),
      failed: rows.some(({ litShare }) => litShare === 0),
    };
  });
}
