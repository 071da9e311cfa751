// From server to screen: the built-in swarm over WebTransport, with every entity in view.

import { startZone } from "../dist/server.js";
import { describeGpu, withPage } from "./support/browser.mjs";
import { FULL_HD, frameFigures, TINY } from "./support/figures.mjs";

const LONGEST_FILL_SECONDS = 40;

export default function ({ quick, only = "" }) {
  const counts = quick ? [10_000] : [100_000, 300_000, 500_000, 1_000_000];
  return withPage("bench/entities/page.js", async ({ browser, open }) => {
    const rows = [];
    for (const count of counts.filter((count) => `${count}`.includes(only))) {
      rows.push(await watch(await open(quick ? TINY : FULL_HD), count));
    }
    return { rows, ratios: {}, hardware: await describeGpu(browser, await open(TINY)) };
  });
}

async function watch(page, count) {
  const zone = await startZone({ port: 0, entities: count });
  const draw = (seconds) => page.evaluate((seconds) => bench.run({ seconds }), seconds);
  const live = () => page.evaluate(() => bench.count());
  const sample = async () => ({
    ...(await page.evaluate(() => bench.stats())),
    tick: zone.tick,
    at: performance.now(),
  });
  try {
    const view = { backend: "webgpu", radius: Math.sqrt(count) / 2 + 20 };
    await page.evaluate((given) => bench.startZone(given), { url: zone.shardsUrl, ...view });
    const start = performance.now();
    while ((await live()) < count && performance.now() - start < 1000 * LONGEST_FILL_SECONDS)
      await draw(0.25);
    const fillSeconds = (performance.now() - start) / 1000;
    await draw(2);

    const [before, run, after] = [await sample(), await draw(4), await sample()];
    const perSecond = (field) => (1000 * (after[field] - before[field])) / (after.at - before.at);
    if ((await page.evaluate(() => bench.litShare())) < 0.01) throw new Error("The zone was not drawn.");
    return {
      name: `${count} entities`,
      live: await live(),
      fillSeconds,
      ...frameFigures([run]),
      netBusyPercent: run.workerBusyPercent,
      recordsPerSecond: perSecond("records"),
      bytesPerSecond: perSecond("bytes"),
      ticksPerSecond: perSecond("tick"),
    };
  } finally {
    await page.close();
    await zone.close();
  }
}
