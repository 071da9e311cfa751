// Memory outside the GPU for each entity, whether it stays flat, and what the page allocates each frame.

import { SourceMap } from "node:module";
import { describeGpu, withPage } from "./support/browser.mjs";
import { populate, TINY } from "./support/figures.mjs";

/** The producer's own arrays, which are no part of Skein. */
const CROWD_BYTES_PER_ENTITY = 20;

export default function ({ quick, only = "" }) {
  // Without this flag, a measurement waits for the browser's next collection.
  const launch = { args: ["--enable-blink-features=ForceEagerMeasureMemory"] };
  return withPage(
    "bench/entities/page.js",
    async ({ browser, open, files }) => {
      const sources = new SourceMap(JSON.parse(Buffer.from(files.get("page.js.map"))));
      const rows = [];
      for (const backend of ["webgpu", "webgl2"]) {
        if ("held".includes(only)) rows.push(await held(await open(TINY), backend, quick));
        if ("allocated".includes(only)) rows.push(await allocated(await open(TINY), backend, sources, quick));
      }
      return { rows, ratios: {}, hardware: await describeGpu(browser, await open(TINY)) };
    },
    launch,
  );
}

async function held(page, backend, quick) {
  const [count, seconds] = quick ? [50_000, 2] : [1_000_000, 10];
  const run = (seconds) =>
    page.evaluate((seconds) => bench.run({ seconds, fewestFrames: 1 }).then(() => {}), seconds);
  const measure = () => page.evaluate(() => bench.measureMemory());
  await page.evaluate((given) => bench.startSkein(given), { backend, count });
  await run(0.2);
  const empty = await measure();
  const perEntity = async () => ((await measure()) - empty) / count - CROWD_BYTES_PER_ENTITY;

  await populate(page, count);
  await page.evaluate((rate) => bench.call("setRate", rate), count * 5);
  await run(1);
  const bytesPerEntity = await perEntity();
  await run(seconds);
  const bytesPerEntityLater = await perEntity();
  await page.close();
  return {
    name: `held for ${count}, ${backend}`,
    bytesPerEntity,
    bytesPerEntityLater,
    secondsBetween: seconds,
  };
}

/** Samples every allocation, collected ones too, and sorts them by whose code made them. */
async function allocated(page, backend, sources, quick) {
  const count = 200;
  await page.evaluate((given) => bench.startSkein(given), { backend, count });
  await populate(page, count);
  await page.evaluate((rate) => bench.call("setRate", rate), count * 20);
  const run = (seconds) =>
    page.evaluate(async (seconds) => (await bench.run({ seconds })).costs.length, seconds);
  // Until V8 has compiled a function, it boxes every fraction.
  await run(quick ? 6 : 40);

  const session = await page.context().newCDPSession(page);
  const everything = { includeObjectsCollectedByMajorGC: true, includeObjectsCollectedByMinorGC: true };
  await session.send("HeapProfiler.startSampling", { samplingInterval: 16, ...everything });
  const frames = await page.evaluate((seconds) => bench.countFrames(seconds), 3);
  const { profile } = await session.send("HeapProfiler.stopSampling");
  await page.close();

  const bytes = { skein: 0, three: 0 };
  const places = new Map();
  (function visit({ callFrame, selfSize, children }, caller) {
    const { url, lineNumber, columnNumber, functionName } = callFrame;
    // A built-in's allocations are its caller's.
    const place = url.endsWith("page.js")
      ? { file: sources.findEntry(lineNumber, columnNumber).originalSource, functionName }
      : caller;
    const owner = place?.file.includes("node_modules/three")
      ? "three"
      : place?.file.startsWith("src/") && "skein";
    if (owner) bytes[owner] += selfSize;
    if (owner === "skein" && selfSize > 0) {
      const name = `${place.file} ${place.functionName}`;
      places.set(name, (places.get(name) ?? 0) + selfSize / frames);
    }
    for (const child of children) visit(child, place);
  })(profile.head);
  for (const [name, size] of places)
    if (size >= 4) console.error(`${backend}: ${size.toFixed(0)} bytes a frame in ${name}`);
  return {
    name: `allocated a frame, ${backend}`,
    skeinBytes: bytes.skein / frames,
    threeBytes: bytes.three / frames,
    frames,
  };
}
