// What tracing costs: all threads' busy time with it on against off, in short turns over the same steady work.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { importSource } from "../scripts/import-source.mjs";
import { describeGpu, withPage } from "./support/browser.mjs";
import { FULL_HD } from "./support/figures.mjs";

const { startZone } = await importSource("src/server/zone/zone.ts");
const { chooseGpu } = await importSource("src/cli/browser/launch.ts");

const FULL = { seconds: 180, entities: 20_000, bodies: 2000, walkers: 1000 };
const QUICK = { seconds: 22, entities: 3000, bodies: 1000, walkers: 300 };
/** A whole number of frames, steps and ticks. */
const TURN_MS = 200;
const WARM_UP_MS = 3000;
const THREADS = ["main", "net", "physics", "nav"];

export default async function ({ quick }) {
  const { seconds, entities, ...work } = quick ? QUICK : FULL;
  const isDrawn = chooseGpu() === "hardware";
  const zone = await startZone({ entities, port: 0 });
  return withPage("bench/profiler/page.js", async ({ browser, open, files }) => {
    files.set("town.nav", readFileSync("examples/town/town.nav"));
    const page = await open(isDrawn ? FULL_HD : { width: 32, height: 32 });
    await page.evaluate((given) => bench.open(given), {
      url: zone.url,
      certHash: zone.certHash,
      isDrawn,
      ...work,
    });
    const readProcessor = await processorClock(browser);
    const turn = (isOn, milliseconds = TURN_MS) => measureTurn(page, readProcessor, isOn, milliseconds);
    await turn(true, WARM_UP_MS);

    const rounds = [];
    for (const end = performance.now() + 1000 * seconds; performance.now() < end; ) {
      // Each goes first as often as the other, so that a drift favours neither.
      const isOnFirst = rounds.length % 2 === 0;
      const [first, second] = [await turn(isOnFirst), await turn(!isOnFirst)];
      rounds.push(isOnFirst ? { on: first, off: second } : { on: second, off: first });
    }
    return { ...summarise(rounds, readProcessor !== undefined), hardware: await describeGpu(browser, page) };
  }).finally(() => zone.close());
}

/**
 * The processor time of the page's threads, where Linux tells it. Unlike Skein's meters, it counts the work
 * between tasks, such as reading the GPU's timestamps, and not the time that other programs take.
 */
async function processorClock(browser) {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  for (const { id } of processInfo.filter(({ type }) => type === "renderer")) {
    const folder = `/proc/${id}/task`;
    if (!existsSync(`${folder}/${id}/schedstat`)) continue;
    const read = (task, file) => readFileSync(`${folder}/${task}/${file}`, "utf8");
    const workers = readdirSync(folder).filter((task) => read(task, "comm").startsWith("DedicatedWorker"));
    const clock = () =>
      sum([id, ...workers].map((task) => Number.parseInt(read(task, "schedstat"), 10) / 1e6));
    if (workers.length > 0 && clock() > 0) return clock;
  }
}

/** Busy shares, from 0 to 1. */
async function measureTurn(page, readProcessor, isOn, milliseconds) {
  if (isOn) await page.evaluate(() => bench.startTracing());
  const readMeters = () => page.evaluate(() => ({ now: performance.now(), ...bench.readMeters() }));
  const before = await readMeters();
  const [start, processorBefore] = [performance.now(), readProcessor?.()];
  await pause(milliseconds);
  const processor = (readProcessor?.() - processorBefore) / (performance.now() - start);
  const after = await readMeters();
  const events = isOn ? await page.evaluate(() => bench.stopTracing()) : {};
  const shares = THREADS.map((name) => [name, (after[name] - before[name]) / (after.now - before.now)]);
  return { processor, metered: sum(shares.map(([, share]) => share)), ...Object.fromEntries(shares), events };
}

function summarise(rounds, hasProcessorClock) {
  const rows = THREADS.map((name) => ({
    name,
    ...compare(rounds, name),
    eventsPerTurn: mean(rounds.map(({ on }) => on.events[name])),
  }));
  const idle = rows.find(({ eventsPerTurn, offBusyPercent }) => !(eventsPerTurn > 0 && offBusyPercent > 0));
  if (idle) throw new Error(`${idle.name} did no work, or was not traced.`);
  rows.push({ name: "all, by Skein's meters", ...compare(rounds, "metered") });
  if (hasProcessorClock) rows.push({ name: "all, by processor time", ...compare(rounds, "processor") });
  const { onOverOff, margin95 } = rows.at(-1);
  return { rows, ratios: { onOverOff, onOverOffMargin95: margin95 } };
}

/** The true ratio is within `margin95` of the measured one, 19 times in 20. */
function compare(rounds, figure) {
  const [on, off] = ["on", "off"].map((side) => mean(rounds.map((round) => round[side][figure])));
  const onOverOff = on / off;
  const variance = mean(rounds.map((round) => (round.on[figure] - onOverOff * round.off[figure]) ** 2));
  const margin95 = (1.96 * Math.sqrt(variance / (rounds.length - 1))) / off;
  return { offBusyPercent: 100 * off, onBusyPercent: 100 * on, onOverOff, margin95, rounds: rounds.length };
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const mean = (numbers) => sum(numbers) / numbers.length;
