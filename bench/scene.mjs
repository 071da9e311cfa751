// Main-thread time a frame for `skein3d/scene`, against three.js alone.

import { describeGpu, withPage } from "./support/browser.mjs";
import { FULL_HD, frameFigures, TINY } from "./support/figures.mjs";

export default function ({ quick, only = "" }) {
  const [crates, unlike, ghosts] = quick ? [1000, 100, 1000] : [3000, 300, 30_000];
  const lit = { crates: 100, torches: 200, instanced: true };
  const cases = {
    "alike: three.js": { crates },
    "alike: autoInstance": { crates, instanced: true },
    "alike: InstancedMesh by hand": { crates, byHand: true },
    "all unlike: three.js": { crates: unlike, unlike: true },
    "all unlike: autoInstance": { crates: unlike, unlike: true, instanced: true },
    "8 of 200 lights: three.js": lit,
    "8 of 200 lights: manageLights": { ...lit, managed: true },
    "blended entities, sorted": { crates: 1, ghosts },
    "a label and bounds each": { crates: 200, instanced: true, overlays: true },
  };
  return withPage("bench/scene/page.js", async ({ browser, open }) => {
    const rows = [];
    for (const [name, work] of Object.entries(cases).filter(([name]) => name.includes(only))) {
      const page = await open(quick ? TINY : FULL_HD);
      await page.evaluate((given) => bench.start(given), work);
      await page.evaluate(() => bench.run(0.2));
      const figures = frameFigures([await page.evaluate(() => bench.run(0.5))]);
      rows.push({
        name,
        count: work.ghosts ?? work.crates,
        ...figures,
        ...(await page.evaluate(() => bench.check())),
      });
      await page.close();
    }
    const [plain, instanced] = ["three.js", "autoInstance"].map((who) =>
      rows.find(({ name }) => name === `alike: ${who}`),
    );
    return {
      rows,
      ratios: plain && instanced ? { plainOverInstanced: plain.mainMs / instanced.mainMs } : {},
      hardware: await describeGpu(browser, await open(TINY)),
      failed: rows.some(({ litShare }) => litShare < 0.01),
    };
  });
}
