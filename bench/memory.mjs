// Memory outside the GPU for each entity, whether it stays flat, and what each thread allocates as it runs.

import { setTimeout as sleep } from "node:timers/promises";
import { startZone } from "../dist/server.js";
import { sampleAllocations } from "./support/allocations.mjs";
import { describeGpu, withPage } from "./support/browser.mjs";
import { populate, TINY } from "./support/figures.mjs";
import { attachThreads } from "./support/threads.mjs";

/** The producer's own arrays, which are no part of Skein. */
const CROWD_BYTES_PER_ENTITY = 20;

const CASES = {
  "held by a channel": heldByChannel,
  "held by a packed zone": heldByZone,
  "allocated a frame, webgpu": (page, run) => allocatedByPage(page, run, "webgpu"),
  "allocated a frame, webgl2": (page, run) => allocatedByPage(page, run, "webgl2"),
  "allocated by the net worker, adr": (page, run) =>
    allocatedByNet(page, run, { dialect: "adr", entities: 1800 }),
  "allocated by the net worker, packed": (page, run) => allocatedByNet(page, run, { entities: 20_000 }),
};

export default function ({ quick, only = "" }) {
  async function measureAll({ browser, open, files }) {
    const rows = [];
    for (const [name, measure] of Object.entries(CASES).filter(([name]) => name.includes(only))) {
      const page = await open(TINY);
      rows.push({ name, ...(await measure(page, { files, quick })) });
      await page.close();
    }
    return { rows, ratios: {}, hardware: await describeGpu(browser, await open(TINY)) };
  }
  // Without this flag, a measurement waits for the browser's next collection.
  return withPage("bench/entities/page.js", measureAll, {
    args: ["--enable-blink-features=ForceEagerMeasureMemory"],
  });
}

const draw = (page, seconds) => page.evaluate((seconds) => bench.countFrames(seconds), seconds);

/** `fill` brings `entities` into a page that has none yet. */
async function held(page, quick, fill, ownBytes = 0) {
  const [entities, secondsBetween] = quick ? [100_000, 1] : [1_000_000, 15];
  const measure = () => page.evaluate(() => bench.measureMemory());
  await draw(page, 0.3);
  const empty = await measure();
  await fill(entities);
  const perEntityAfter = async (seconds) => {
    await draw(page, seconds);
    return ((await measure()) - empty) / entities - ownBytes;
  };
  const bytesPerEntity = await perEntityAfter(1);
  return {
    entities,
    bytesPerEntity,
    bytesPerEntityLater: await perEntityAfter(secondsBetween),
    secondsBetween,
  };
}

async function heldByChannel(page, { quick }) {
  await page.evaluate(() => bench.startSkein({ backend: "webgpu", count: 1_000_000 }));
  const fill = async (count) => {
    await populate(page, count);
    await page.evaluate((rate) => bench.setRate(rate), count * 5);
  };
  return held(page, quick, fill, CROWD_BYTES_PER_ENTITY);
}

async function heldByZone(page, { quick }) {
  const zone = await startZone({ port: 0, entities: 0 });
  await page.evaluate((url) => bench.startZone({ url, backend: "webgpu", radius: 500 }), zone.shardsUrl);
  const fill = async (count) => {
    zone.setEntityCount(count);
    await page.waitForFunction((count) => bench.count() === count, count, { polling: 100, timeout: 90_000 });
  };
  return held(page, quick, fill).finally(() => zone.close());
}

async function allocatedByPage(page, { files, quick }, backend) {
  const count = 200;
  await page.evaluate((given) => bench.startSkein(given), { backend, count });
  await populate(page, count);
  await page.evaluate((rate) => bench.setRate(rate), count * 20);
  // Until V8 has compiled a function, it boxes every fraction.
  await draw(page, quick ? 2 : 60);

  const session = await page.context().newCDPSession(page);
  const thread = { send: (...message) => session.send(...message), files, script: "page.js" };
  const { result: frames, bytesIn } = await sampleAllocations(thread, () => draw(page, 1.5));
  return { skeinBytes: bytesIn(/^src\//) / frames, threeBytes: bytesIn(/node_modules\/three/) / frames };
}

async function allocatedByNet(page, { files, quick }, options) {
  const zone = await startZone({ port: 0, ...options });
  try {
    await page.evaluate((url) => bench.startZone({ url, backend: "webgl2", radius: 100 }), zone.shardsUrl);
    await sleep(quick ? 2000 : 10_000);
    const thread = { send: (await attachThreads(page))[1].send, files, script: "net.worker.js" };
    const stats = () => page.evaluate(() => bench.stats());
    const { result, bytesIn } = await sampleAllocations(thread, () =>
      Promise.all([stats(), sleep(1500).then(stats)]),
    );
    const gained = (field) => result[1][field] - result[0][field];
    return {
      // The browser's own chunk and promise for each datagram arise outside the core.
      coreBytesPerDatagram: bytesIn(/^src\/(shared|workers\/net\/core)/) / gained("datagrams"),
      recordsPerDatagram: gained("records") / gained("datagrams"),
    };
  } finally {
    await zone.close();
  }
}
