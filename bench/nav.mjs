// Paths a second through the nav worker against bare Detour, a crowd of a thousand, and memory over many queries.

import { readFile } from "node:fs/promises";
import { describeGpu, withPage } from "./support/browser.mjs";
import { FULL_HD, frameFigures, TINY } from "./support/figures.mjs";

const FULL = { rounds: 10, paths: 5000, crowds: [1000, 4000], seconds: 4, toggles: 8, viewport: FULL_HD };
const QUICK = { rounds: 6, paths: 5000, crowds: [1000], seconds: 2, toggles: 2, viewport: TINY };
const MILLION = 1_000_000;

export default function ({ quick, only = "" }) {
  const work = quick ? QUICK : FULL;
  // Without the flag, the browser measures memory only at its next collection, up to 20 s later.
  const launchOptions = { args: ["--enable-blink-features=ForceEagerMeasureMemory"] };
  return withPage(
    "bench/nav/page.js",
    async ({ browser, open, files }) => {
      files.set("town.nav", await readFile("examples/town/town.nav"));
      const result = { rows: [], ratios: {} };
      for (const [name, measure] of Object.entries({ paths, crowd, memory })) {
        if (!new RegExp(only).test(name)) continue;
        const page = await open(work.viewport);
        await page.evaluate(() => bench.open());
        await measure(page, work, result, quick);
        await page.close();
      }
      return { ...result, hardware: await describeGpu(browser, await open(TINY)) };
    },
    launchOptions,
  );
}

async function paths(page, { rounds, paths: count }, { rows, ratios }) {
  const speeds = await page.evaluate((given) => bench.comparePaths(given), { rounds, count });
  const names = {
    bulk: "Skein, findPaths",
    single: "Skein, a findPath each",
    usual: "Detour, computePath",
    tuned: "Detour, raw calls",
  };
  for (const [who, name] of Object.entries(names)) rows.push({ name: `paths: ${name}`, ...speeds[who] });
  const over = (ours, theirs) => speeds[ours].pathsPerSecond / speeds[theirs].pathsPerSecond;
  Object.assign(ratios, {
    queriesOverDetour: over("bulk", "usual"),
    singleQueriesOverDetour: over("single", "usual"),
    queriesOverRawDetour: over("bulk", "tuned"),
  });
}

async function crowd(page, { crowds, seconds, toggles }, { rows }) {
  // The first has one agent, to show what main pays with no crowd to speak of.
  const cases = [[1, 30], ...crowds.map((count) => [count, 30]), [1000, 60]];
  for (const [count, stepsPerSecond] of cases) {
    const given = {
      count,
      stepsPerSecond,
      seconds,
      toggles: count > 1 && stepsPerSecond === 30 ? toggles : 0,
    };
    const { frames, ...figures } = await page.evaluate((given) => bench.runCrowd(given), given);
    const { fps, mainMs } = frameFigures([frames]);
    rows.push({ name: `crowd: ${count}, asked for ${stepsPerSecond} Hz`, fps, mainMs, ...figures });
  }
}

async function memory(page, _, { rows }, quick) {
  const given = { total: MILLION, pathShare: quick ? 0.05 : 0.6 };
  rows.push({
    name: "memory: a million queries",
    ...(await page.evaluate((given) => bench.soak(given), given)),
  });
}
