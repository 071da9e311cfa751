// Scene frames at 60 Hz from a streamer in another process: through the net worker, against a socket in the page.
// And a client on a link that carries an eighth of them.

import { fork } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { wrap } from "comlink";
import { importSource } from "../scripts/import-source.mjs";
import { startNarrowLink } from "./stream/narrow-link.mjs";
import { processEndpoint } from "./stream/process-endpoint.mjs";
import { describeGpu, withPage } from "./support/browser.mjs";
import { FULL_HD, frameFigures, meanAndP99, TINY } from "./support/figures.mjs";

const { openBarePage } = await importSource("src/cli/browser/bare-page.ts");

const INSTANCE_BYTES = 68;
const ROUNDS = 2;
const ROUND_SECONDS = 0.75;
const CASE_LIMIT_MS = 40_000;

export default async function ({ quick, only = "" }) {
  const count = quick ? 500 : 10_000;
  const pair = [
    { name: `${count}, webgpu`, count },
    { name: `${count}, in the page`, count, isInPage: true },
  ];
  const cases = [
    [compare, pair],
    [slowClient, [{ name: "10000, slow client", count: 10_000 }]],
    [compare, [{ name: `${count}, webgl2`, count, backend: "webgl2" }]],
    [compare, [{ name: `${count}, two views, glass and bloom`, count, isRich: true }]],
  ].filter(([, works]) => works.some(({ name }) => name.includes(only)));

  const child = fork(new URL("stream/sender.mjs", import.meta.url), { execArgv: ["--expose-gc"] });
  const sender = wrap(processEndpoint(child));

  async function measureAll({ browser, open, url }) {
    const rows = [];
    for (const [measure, works] of cases) {
      const pages = [];
      const openPage = async (size = quick ? TINY : FULL_HD) => {
        const page = await openBarePage(browser, url, size);
        pages.push(page);
        return page;
      };
      const tooLong = sleep(CASE_LIMIT_MS, undefined, { ref: false }).then(() => Promise.reject("too long"));
      const failure = (error) => works.map(({ name }) => ({ name, error: String(error) }));
      rows.push(...(await Promise.race([measure(works, sender, openPage), tooLong]).catch(failure)));
      await Promise.all([sender.pause(), ...pages.map((page) => page.close())]);
    }
    const [skein, inPage] = pair.map((work) => rows.find(({ name }) => name === work.name)?.threadMs);
    return {
      rows,
      ratios: { inPageOverSkein: skein && inPage && inPage / skein },
      hardware: await describeGpu(browser, await open(TINY)),
      failed: rows.some(({ error, litShare }) => error !== undefined || litShare === 0),
    };
  }
  // Without this flag, a measurement of memory waits for the browser's next collection.
  const args = ["--enable-blink-features=ForceEagerMeasureMemory"];
  return withPage("bench/stream/page.js", measureAll, { args }).finally(() => child.disconnect());
}

/** The pages take turns, and each has a streamer that sends only during its turn. */
async function compare(works, sender, openPage) {
  const sides = await Promise.all(
    works.map(async (work) => ({ work, url: await sender.open(work), page: await openPage(), runs: [] })),
  );
  for (let round = 0; round <= ROUNDS; round++) {
    for (const { work, url, page, runs } of sides) {
      await sender.play(url);
      if (round > 0) runs.push(await timedRun(page));
      else {
        await page.session.send("Performance.enable", { timeDomain: "threadTicks" });
        await page.evaluate((given) => bench.start(given), { backend: "webgpu", url, ...work });
        await page.evaluate(() => bench.run(0.3));
      }
      await sender.pause();
    }
  }
  const rows = [];
  for (const { work, url, page, runs } of sides) {
    const { sentAt, busyMs } = await sender.log(url);
    const figures = frameFigures(runs);
    const shown = runs.flatMap((run) => run.shown);
    rows.push({
      name: work.name,
      ...figures,
      threadMs: meanAndP99(runs.map(({ threadMs }) => threadMs)).mean,
      newFramesPerSecond: (figures.fps * shown.length) / figures.frames,
      delayMs: delays(shown, sentAt).mean,
      senderMs: meanAndP99(busyMs.slice(shown[0][0])).mean,
      litShare: await page.evaluate(() => bench.litShare()),
    });
  }
  return rows;
}

/** `threadMs` is all the main thread's CPU time for a frame: the browser's own work for a socket is in no callback. */
async function timedRun(page) {
  const threadSeconds = async () =>
    (await page.session.send("Performance.getMetrics")).metrics.find(({ name }) => name === "ThreadTime")
      .value;
  const before = await threadSeconds();
  const run = await page.evaluate((seconds) => bench.run(seconds), ROUND_SECONDS);
  return { ...run, threadMs: (1000 * ((await threadSeconds()) - before)) / run.allFrames };
}

/** Were frames queued for it, the later half would have seconds more delay, and each end tens of megabytes more. */
async function slowClient([work], sender, openPage) {
  const linkBytesPerSecond = (60 * INSTANCE_BYTES * work.count) / 8;
  const [url, page] = await Promise.all([sender.open(work), openPage(TINY)]);
  await sender.play(url);
  const narrowUrl = await startNarrowLink(url, linkBytesPerSecond);
  await page.evaluate((url) => bench.start({ url, backend: "webgpu" }), narrowUrl);
  const row = { name: work.name, linkMBPerSecond: linkBytesPerSecond / 1e6 };
  for (const half of ["", "Later"]) {
    const { shown } = await page.evaluate(() => bench.follow(1.5));
    row[`delayMs${half}`] = delays(shown, (await sender.log(url)).sentAt).mean;
    row[`senderMB${half}`] = (await sender.heldBytes()) / 1e6;
    row[`pageMB${half}`] = (await page.evaluate(() => bench.heldBytes())) / 1e6;
    row.newFramesPerSecond = shown.length / 1.5;
  }
  return [row];
}

/** From the sender's first touch of a frame to the animation frame that draws it. */
const delays = (shown, sentAt) => meanAndP99(shown.map(([id, at]) => at - sentAt[id - 1]));
