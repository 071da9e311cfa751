// The longest main-thread task from the request for a model to its first frames, read from Chrome's own trace.
// Every load has a new page, so nothing of it has been compiled before.

import { largeFbx, largeGlb } from "./models/files.js";
import { describeGpu, withPage } from "./support/browser.mjs";
import { FULL_HD } from "./support/figures.mjs";

const LONG_TASK_MS = 50;
const CATEGORIES = ["disabled-by-default-devtools.timeline", "blink.user_timing"];
const LEAST_MEBIBYTES = { "large.glb": 20, "large.fbx": 5 };

export default async function benchmark({ quick, only = "" }) {
  const models = { "large.glb": await largeGlb(), "large.fbx": largeFbx() };
  const backends = quick && only === "" ? ["webgpu"] : ["webgpu", "webgl2"];
  const view = quick
    ? { viewport: { width: 160, height: 90 }, frames: 1 }
    : { viewport: FULL_HD, frames: 10 };

  return withPage("bench/models/page.js", async ({ browser, open, files }) => {
    const rows = [];
    let hardware;

    async function measure(file, backend, loader) {
      const page = await open(view.viewport);
      try {
        await page.evaluate((backend) => bench.open(backend), backend);
        hardware ??= await describeGpu(browser, page);
        await browser.startTracing(page, { categories: CATEGORIES });
        let trace;
        const loaded = await page
          .evaluate((given) => bench.load(...given), [loader, file, view.frames])
          .finally(async () => {
            trace = await browser.stopTracing();
          });
        if (!(loaded.trianglesDrawn > 0)) throw new Error("Nothing was drawn.");
        return { ...taskFigures(JSON.parse(trace).traceEvents), ...loaded };
      } finally {
        await page.close();
      }
    }

    for (const [file, bytes] of Object.entries(models)) {
      const mebibytes = bytes.length / 2 ** 20;
      if (mebibytes < LEAST_MEBIBYTES[file]) throw new Error(`${file} has only ${mebibytes} MiB.`);
      files.set(file, bytes);
      for (const backend of backends) {
        for (const loader of backend === "webgpu" ? ["skein", "three"] : ["skein"]) {
          const name = `${file} ${backend} ${loader}`;
          if (!name.includes(only)) continue;
          const figures = await measure(file, backend, loader).catch(({ message }) => ({ error: message }));
          rows.push({ name, mebibytes, ...figures });
        }
      }
    }
    const longest = (loader) =>
      Math.max(...rows.filter(({ name }) => name.endsWith(loader)).map(({ longestMs = 0 }) => longestMs));
    return {
      rows,
      hardware,
      ratios: { threeOverSkein: longest("three") / longest("skein") },
      failed: rows.some(({ error }) => error !== undefined),
    };
  });
}

/** `longestCpuMs` leaves out the time in which the thread waited, for a core or for the GPU's process. */
function taskFigures(events) {
  const [start, added, end] = ["request", "added", "drawn"].map((mark) =>
    events.find(({ name }) => name === mark),
  );
  const tasks = events.filter(
    ({ name, pid, tid, ts, dur }) =>
      name === "RunTask" && pid === start.pid && tid === start.tid && ts + dur > start.ts && ts < end.ts,
  );
  const longest = (some, field) => some.reduce((most, task) => Math.max(most, task[field] ?? 0), 0) / 1000;
  return {
    longestMs: longest(tasks, "dur"),
    longestCpuMs: longest(tasks, "tdur"),
    firstFramesMs: longest(
      tasks.filter(({ ts }) => ts > added.ts),
      "dur",
    ),
    longTasks: tasks.filter(({ dur }) => dur > 1000 * LONG_TASK_MS).length,
    busyMs: tasks.reduce((sum, { tdur = 0 }) => sum + tdur, 0) / 1000,
  };
}
