// Whether memory stays flat while every thread works and players come and go: in the page, the zone and the relay.

import assert from "node:assert";
import { execFileSync, fork } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { installCensus } from "../test/support/census.js";
import { describeGpu, withPage } from "./support/browser.mjs";
import { attachThreads } from "./support/threads.mjs";

// The relay keeps two minutes of turns, and compilers take as long to settle. A quick run ends before either has,
// so it shows only a gross leak.
const FULL = { seconds: 1800, warmUp: 240, every: 30, leeway: 1 };
const QUICK = { seconds: 18, warmUp: 8, every: 3, leeway: 5 };
const PATIENCE_SECONDS = 120;
const MB = 1e6;
/** How far a figure's fitted line may rise after the warm-up: a share of its start, or an amount if that is more. */
const ALLOWANCES = {
  "heap MB": [0.05, 0.5],
  "resident MB": [0.1, 8],
  "WebAssembly MB": [0.02, 0.2],
  "shared MB": [0.02, 0.2],
  "GPU buffers MB": [0.02, 0.1],
  "DOM nodes": [0, 5],
  listeners: [0, 5],
};
const FILES = ["examples/town/town.nav", "examples/arpg/guard.jsonld", "bench/guests/work.elf"];
const VISITORS = ["--scenario", "bench/soak/visitors.js"];

export default function ({ quick }) {
  const children = [];
  function skein(...args) {
    const execArgv = ["--expose-gc", "--import", "./bench/soak/gauge.mjs"];
    const child = fork("dist/cli.js", [...args, "--json"], {
      execArgv,
      stdio: ["ignore", "pipe", "ignore", "ipc"],
    });
    const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    const printed = lines
      .next()
      .then(({ value }) => JSON.parse(value ?? assert.fail(`skein ${args[0]} ended.`)));
    children.push({ child, exited: once(child, "exit") });
    return { child, printed };
  }

  const zone = skein("zone", "--port", "0", "--entities", "100");
  const relay = skein("relay", "--port", "0");
  return withPage("bench/soak/page.js", async ({ browser, open, files }) => {
    for (const path of FILES) files.set(path.split("/").at(-1), await readFile(path));
    for (const [name, text] of files)
      if (name.endsWith(".js")) files.set(name, `(${installCensus})();${Buffer.from(text)}`);
    const urls = { zone: (await zone.printed).shardsUrl, relay: (await relay.printed).shardsUrl };
    const page = await open({ width: 48, height: 48 });
    page.on("crash", () => assert.fail("The page crashed."));
    await page.evaluate((given) => bench.start(given), urls);
    const crowds = {
      zoneVisits: skein("load", urls.zone, ...VISITORS),
      relayVisits: skein("load", urls.relay, "--module", "bench/soak/simulation.js", ...VISITORS),
    };
    const threads = await attachThreads(page);
    const { samples, work, errors } = await watch(page, quick ? QUICK : FULL, async () => ({
      ...(await heldByPage(threads)),
      ...(await heldByServer("zone", zone.child)),
      ...(await heldByServer("relay", relay.child)),
      "page's process: resident MB": await residentOfPage(browser),
    }));
    for (const [name, { child, printed }] of Object.entries(crowds)) {
      child.kill("SIGINT");
      work[name] = (await printed).bots.started;
    }
    const rows = Object.keys(samples[0].figures)
      .sort()
      .map((name) => trend(name, samples, quick ? QUICK : FULL));
    const wasBusy = Object.values(work).every((count) => count > 0);
    return {
      rows: [...rows, { name: "work after the warm-up", ...work, errors }],
      ratios: {},
      hardware: await describeGpu(browser, page),
      failed: errors > 0 || !wasBusy || rows.some(({ isFlat }) => !isFlat),
    };
  }).finally(() => Promise.all(children.map(({ child, exited }) => child.kill("SIGINT") && exited)));
}

async function watch(page, { seconds, warmUp, every }, measure) {
  const began = performance.now();
  const elapsed = () => (performance.now() - began) / 1000;
  const samples = [];
  let errors = 0;
  let before;
  let done;
  // On a busy machine, a quick run goes on until every kind of work has been seen.
  const hasSeenAll = () =>
    samples.length >= 3 && Object.keys(done).every((name) => done[name] > before[name]);
  for (
    let due = warmUp;
    due <= seconds + (hasSeenAll() ? 0 : PATIENCE_SECONDS);
    due = Math.max(due + every, elapsed())
  ) {
    await sleep(1000 * Math.max(0, due - elapsed()));
    samples.push({ hours: elapsed() / 3600, figures: await measure() });
    const read = await page.evaluate(() => bench.read());
    for (const error of read.errors) console.error(error);
    errors += read.errors.length;
    done = read.done;
    before ??= done;
    console.error(`${Math.round(elapsed())} of ${seconds} s`);
  }
  const work = Object.fromEntries(Object.keys(done).map((name) => [name, done[name] - before[name]]));
  return { samples, work, errors };
}

async function heldByPage(threads) {
  const figures = {};
  async function measure({ name: title, url, send }) {
    const name = title === "main" ? title : url.replace(/.*\/(.*)\.worker\.js/, "$1 worker");
    await send("HeapProfiler.collectGarbage");
    const { usedSize, backingStorageSize } = await send("Runtime.getHeapUsage");
    const { result } = await send("Runtime.evaluate", { expression: "census().bytes", returnByValue: true });
    const { wasmMemories, sharedBuffers, gpuBuffers } = result.value;
    figures[`${name}: heap MB`] = (usedSize + backingStorageSize) / MB;
    if (wasmMemories > 0) figures[`${name}: WebAssembly MB`] = wasmMemories / MB;
    if (name !== "main") return;
    const { nodes, jsEventListeners } = await send("Memory.getDOMCounters");
    figures["main: shared MB"] = sharedBuffers / MB;
    figures["main: GPU buffers MB"] = gpuBuffers / MB;
    figures["main: DOM nodes"] = nodes;
    figures["main: listeners"] = jsEventListeners;
  }
  await Promise.all(threads.map(measure));
  return figures;
}

async function heldByServer(name, child) {
  child.send("measure");
  const [bytes] = await once(child, "message");
  return {
    [`${name}: heap MB`]: bytes / MB,
    [`${name}: resident MB`]: resident(({ id }) => id === child.pid),
    [`${name}'s gateway: resident MB`]: resident(({ parent }) => parent === child.pid),
  };
}

async function residentOfPage(browser) {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  await session.detach();
  return resident((one) => processInfo.some(({ id, type }) => type === "renderer" && id === one.id));
}

function resident(matches) {
  const lines = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss="], { encoding: "utf8" }).trim().split("\n");
  return lines
    .map((line) => line.trim().split(/\s+/).map(Number))
    .reduce(
      (sum, [id, parent, kibibytes]) => sum + (matches({ id, parent }) ? (1024 * kibibytes) / MB : 0),
      0,
    );
}

/** The ends are those of the least-squares line, so that one odd sample decides nothing. */
function trend(name, samples, { leeway }) {
  const mean = (of) => samples.reduce((sum, sample) => sum + of(sample), 0) / samples.length;
  const [middle, level] = [mean(({ hours }) => hours), mean(({ figures }) => figures[name])];
  const perHour =
    mean(({ hours, figures }) => (hours - middle) * (figures[name] - level)) /
    mean(({ hours }) => (hours - middle) ** 2);
  const [start, end] = [samples[0], samples.at(-1)].map(({ hours }) => level + perHour * (hours - middle));
  const [share, amount] = ALLOWANCES[name.split(": ")[1]];
  return { name, start, end, perHour, isFlat: end - start <= leeway * Math.max(share * start, amount) };
}
