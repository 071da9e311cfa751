// Skein's physics against Rapier alone: the worker's step, main's frame, spawning, many worlds and memory.

import { availableParallelism } from "node:os";
import { churn } from "./physics/churn.mjs";
import { describeGpu, withPage } from "./support/browser.mjs";
import { FULL_HD, frameFigures, TINY } from "./support/figures.mjs";

const FULL = {
  viewport: FULL_HD,
  count: 5000,
  warmUp: 90,
  rounds: 8,
  steps: 15,
  seconds: 2,
  frameRounds: 3,
  spawned: 10_000,
};
const QUICK = {
  viewport: TINY,
  count: 1000,
  warmUp: 50,
  rounds: 4,
  steps: 10,
  seconds: 1,
  frameRounds: 1,
  spawned: 2000,
};

const CASES = {
  "step, pile": (context) => compareSteps(context, "pile"),
  "step, apart": (context) => compareSteps(context, "apart"),
  "step, asleep": (context) => compareSteps(context, "asleep"),
  "main, pile": compareFrames,
  "spawn, addMany": (context) => spawn(context, true),
  "spawn, add": (context) => spawn(context, false),
  "largest pile at 60 Hz": largestPile,
  "worlds on workers, large": (context) => scale(context, 1000, 240),
  "worlds on workers, small": (context) => scale(context, 200, 1200),
  "memory, bodies added and removed": memory,
};
const SLOW_CASES = ["step, asleep", "largest pile at 60 Hz", "spawn, add", "worlds on workers, large"];

export default function ({ quick, only }) {
  const size = quick ? QUICK : FULL;
  return withPage("bench/physics/page.js", async ({ browser, open }) => {
    async function inPage(use) {
      const page = await open(size.viewport);
      return use(page).finally(() => page.close());
    }
    const rows = [];
    for (const [name, measure] of Object.entries(CASES)) {
      if (only === undefined ? quick && SLOW_CASES.includes(name) : !name.includes(only)) continue;
      rows.push({ name, ...(await measure({ ...size, quick, inPage })) });
    }
    const figure = (row, name) => rows.find((each) => each.name === row)?.[name];
    const ratios = {
      stepOverRapier: figure("step, pile", "stepOverRapier"),
      inPageOverSkein: figure("main, pile", "inPageOverSkein"),
    };
    return { rows, ratios, hardware: await inPage((page) => describeGpu(browser, page)) };
  });
}

function compareSteps({ inPage, count, warmUp, rounds, steps }, scene) {
  return inPage(async (page) => {
    await page.evaluate(() => bench.setUp({ reach: 1 }));
    const times = await page.evaluate((work) => bench.compareSteps(work), {
      scene,
      count,
      warmUp,
      rounds,
      steps,
    });
    return {
      bodies: count,
      ...times,
      stepOverRapier: times.skeinMs / times.bareMs,
      stepOverTuned: times.skeinMs / times.tunedMs,
    };
  });
}

function compareFrames({ inPage, count, seconds, frameRounds }) {
  return inPage((skein) =>
    inPage(async (usual) => {
      await skein.evaluate((count) => bench.startSkein(count), count);
      await usual.evaluate((count) => bench.startInPage(count), count);
      const runs = [[], []];
      // Round 0 warms up the shaders and the compiler, and lets the pile fall together.
      for (let round = 0; round <= frameRounds; round++) {
        for (const [at, page] of [skein, usual].entries())
          runs[at].push(await page.evaluate((seconds) => bench.run(seconds), seconds));
      }
      for (const page of [skein, usual])
        if ((await page.evaluate(() => bench.litShare())) < 0.02)
          throw new Error("A contestant drew nothing.");
      const [ours, theirs] = runs.map((all) => frameFigures(all.slice(1)));
      return {
        bodies: count,
        fps: ours.fps,
        mainMs: ours.mainMs,
        mainP99Ms: ours.mainP99Ms,
        inPageFps: theirs.fps,
        inPageMs: theirs.mainMs,
        inPageOverSkein: theirs.mainMs / ours.mainMs,
      };
    }),
  );
}

function spawn({ inPage, spawned }, isBulk) {
  return inPage(async (page) => ({
    bodies: spawned,
    ...(await page.evaluate((given) => bench.spawn(...given), [spawned, isBulk])),
  }));
}

function largestPile({ inPage }) {
  return inPage(async (page) => {
    let [holds, fails] = [0, 8192];
    while (fails - holds > 128) {
      const count = (holds + fails) / 2;
      if ((await page.evaluate((count) => bench.stepsPerSecond(count, 3), count)) >= 59.5) holds = count;
      else fails = count;
    }
    return { bodies: holds };
  });
}

function scale({ inPage, quick }, count, fullSteps) {
  const workers = Math.min(8, availableParallelism());
  const [steps, rounds] = quick ? [200, 1] : [fullSteps, 3];
  return inPage(async (page) => {
    const rates = { throughput: [0, 0], bareThroughput: [0, 0] };
    for (let round = 0; round < rounds; round++) {
      for (const [name, totals] of Object.entries(rates)) {
        for (const [at, size] of [1, workers].entries())
          totals[at] +=
            (await page.evaluate(([name, ...given]) => bench[name](...given), [name, size, count, steps])) /
            rounds;
      }
    }
    const ofLinear = ([alone, together]) => together / alone / workers;
    const [aloneStepsPerSecond, stepsPerSecond] = rates.throughput;
    return {
      bodies: count,
      workers,
      aloneStepsPerSecond,
      stepsPerSecond,
      ofLinear: ofLinear(rates.throughput),
      bareOfLinear: ofLinear(rates.bareThroughput),
    };
  });
}

async function memory({ quick }) {
  const [bodies, rounds] = quick ? [10_000, 3] : [100_000, 5];
  const sizes = await churn(bodies, rounds);
  return { bodies, rounds, firstMB: sizes[0], lastMB: sizes.at(-1) };
}
