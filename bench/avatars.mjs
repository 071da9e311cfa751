// Walking, waving mannequins from a real zone, all in view and all casting the sun's shadow: as packed skeletons,
// against 56 records of 100 bytes for each.

import { startZone } from "../dist/server.js";
import { importSource } from "../scripts/import-source.mjs";
import { describeGpu, withPage } from "./support/browser.mjs";
import { FULL_HD, frameFigures, TINY } from "./support/figures.mjs";

const { openBarePage } = await importSource("src/cli/browser/bare-page.ts");

export default function ({ quick, only = "" }) {
  const [few, many] = quick ? [5, 20] : [200, 1000];
  const cases = [
    { name: `${few}, packed, webgpu`, count: few },
    // WebTransport's datagrams cannot carry this much.
    { name: `${few}, adr, webgpu`, count: few, dialect: "adr", webtransport: false },
    { name: `${few}, packed, webgl2`, count: few, backend: "webgl2" },
    { name: `${many}, packed, webgpu`, count: many },
  ];
  return withPage("bench/avatars/page.js", async ({ browser, open, url }) => {
    const rows = [];
    for (const work of cases.filter(({ name }) => name.includes(only))) {
      const page = await openBarePage(browser, url, quick ? TINY : FULL_HD);
      rows.push(await measure(page, work).catch((error) => ({ name: work.name, error: String(error) })));
      await page.close();
    }
    const [packed, adr] = cases.map(
      (work) => rows.find(({ name }) => name === work.name)?.bytesPerAvatarSecond,
    );
    return {
      rows,
      ratios: packed && adr ? { adrBytesOverPacked: adr / packed } : {},
      hardware: await describeGpu(browser, await open(TINY)),
      failed: rows.some(({ error, litShare }) => error !== undefined || litShare === 0),
    };
  });
}

async function measure(page, { name, count, backend = "webgpu", ...options }) {
  const zone = await startZone({ port: 0, entities: 0, avatars: count, ...options });
  try {
    await page.evaluate((given) => bench.start(given), { url: zone.shardsUrl, backend, count });
    await page.evaluate(() => bench.run(0.3));
    const { costs, intervals, ...seen } = await page.evaluate(() => bench.run(1.5));
    return {
      name,
      ...frameFigures([{ costs, intervals }]),
      ...seen,
      bytesPerAvatarSecond: seen.bytesPerSecond / count,
      litShare: await page.evaluate(() => bench.litShare()),
    };
  } finally {
    await zone.close();
  }
}
