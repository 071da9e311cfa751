// Plans a second through the script worker, a hundred blocks, and what a thousand agents that replan cost main.
// The baseline is a plain planner in the page, which reads the JSON as it goes and copies the state for each action.

import { largeProblems, smallProblems } from "./planner/problems.js";
import { describeGpu, withPage } from "./support/browser.mjs";
import { FULL_HD, frameFigures, meanAndP99, TINY } from "./support/figures.mjs";

const FULL = { plans: 20_000, rounds: 3, seconds: 0.7, viewport: FULL_HD };
const QUICK = { plans: 2000, rounds: 2, seconds: 0.7, viewport: TINY };
const AGENTS = 1000;
const CROWDS = {
  "none replans": { planner: "worker", perSecond: 0 },
  "each once a second": { planner: "worker", perSecond: 1 },
  "all at once, 10 times a second": { planner: "worker", perSecond: 10, isTogether: true },
  "the same, planned in the page": { planner: "page", perSecond: 10, isTogether: true },
};

export default function ({ quick, only = "" }) {
  const work = quick ? QUICK : FULL;
  return withPage("bench/planner/page.js", async ({ browser, open }) => {
    const result = { rows: [], ratios: {} };
    const page = await open(work.viewport);
    await page.evaluate(() => bench.open());
    // The blocks come first, so that they find the worker cold.
    for (const [name, measure] of Object.entries({ blocks, plans, agents }))
      if (name.includes(only)) await measure(page, work, result);
    return { ...result, hardware: await describeGpu(browser, page) };
  });
}

async function blocks(page, _, { rows }) {
  for (const [name, problems] of largeProblems()) {
    const runs = [];
    for (const files of problems) runs.push(await page.evaluate((given) => bench.solveOnce(given), files));
    const most = (figure) => Math.max(...runs.map((run) => run[figure]));
    rows.push({ name: `blocks: ${name}`, steps: most("steps"), slowestMs: most("ms") });
  }
}

async function plans(page, { plans: count }, { rows, ratios }) {
  const found = [];
  for (const [name, files] of smallProblems()) {
    const figures = await page.evaluate((given) => bench.comparePlans(...given), [files, count]);
    found.push({ name: `plans: ${name}`, ...figures });
  }
  const secondsFor = (figure) => found.reduce((sum, row) => sum + 1 / row[figure], 0);
  rows.push(...found, {
    name: "plans: the slowest",
    plansPerSecond: Math.min(...found.map((row) => row.plansPerSecond)),
  });
  ratios.plansOverPlain = secondsFor("plainPerSecond") / secondsFor("plansPerSecond");
}

/** `mainMs` is a frame's own cost. Plans arrive between frames, so `scriptMs` is all of main's scripts, for each frame. */
async function agents(page, { rounds, seconds }, { rows, ratios }) {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable");
  const scriptMs = async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * metrics.find(({ name }) => name === "ScriptDuration").value;
  };
  await page.evaluate((count) => bench.addAgents(count), AGENTS);
  const runs = Object.values(CROWDS).map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, crowd] of Object.values(CROWDS).entries()) {
      const before = await scriptMs();
      const run = await page.evaluate((given) => bench.runAgents(given), { ...crowd, seconds });
      runs[index].push({ ...run, scriptMs: (await scriptMs()) - before });
    }
  }
  const [idle, spread, together, inPage] = Object.keys(CROWDS).map((name, index) => {
    const total = (figure) => runs[index].reduce((sum, run) => sum + run[figure], 0);
    const { fps, mainMs, mainP99Ms } = frameFigures(runs[index]);
    return {
      name: `${AGENTS} agents: ${name}`,
      plansPerSecond: Math.round(total("plans") / total("seconds")),
      fps,
      frameP99Ms: meanAndP99(runs[index].flatMap((run) => run.intervals)).p99,
      mainMs,
      mainP99Ms,
      scriptMs: total("scriptMs") / total("frames"),
    };
  });
  rows.push(idle, spread, together, inPage);
  Object.assign(ratios, {
    frameTimeOverIdle: idle.fps / together.fps,
    inPageOverSkein: inPage.scriptMs / together.scriptMs,
  });
}
