// Mutated input for every parser, on all cores: a million cases each.
//
//   --only nav-file           that target
//   --only nav-file:1:4711    one case again, by the id that its fault was reported with; it prints the input
//   FUZZ_SEED, FUZZ_CASES     other cases, and another number of them for each target

import { once } from "node:events";
import { rm } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import { build } from "esbuild";

const BOUTS_A_JOB = 25;
const HUNG_SECONDS = 20;
const HEAP_MIB = 512;

/** A thread that a hang, or running out of memory, can end. */
class Runner {
  current = new Int32Array(new SharedArrayBuffer(4));

  constructor(file) {
    const resourceLimits = { maxOldGenerationSizeMb: HEAP_MIB };
    this.worker = new Worker(file, { workerData: { current: this.current }, resourceLimits });
    this.ready = once(this.worker, "message").then(([facts]) => facts);
  }

  async run(job) {
    await this.ready;
    this.current[0] = job.first;
    let watch;
    const hung = new Promise((_, reject) => {
      let seen;
      watch = setInterval(() => {
        if (seen === Atomics.load(this.current, 0)) reject(new Error(`It hung for ${HUNG_SECONDS} s.`));
        seen = Atomics.load(this.current, 0);
      }, 1000 * HUNG_SECONDS);
    });
    this.worker.postMessage(job);
    try {
      return (await Promise.race([once(this.worker, "message"), hung]))[0];
    } catch (error) {
      const index = this.current[0];
      const faults = [{ id: `${job.name}:${job.seed}:${index}`, error: error.stack }];
      return { cases: index + 1 - job.first, accepted: 0, used: 0, faults };
    } finally {
      clearInterval(watch);
    }
  }
}

function planJobs({ names, boutCases }, { quick, only = "" }) {
  const [text, givenSeed, index] = only.split(":");
  const chosen = names.includes(text) ? [text] : names.filter((name) => name.includes(text));
  if (chosen.length === 0) throw new Error(`No target is called "${text}". There are ${names.join(", ")}.`);
  const seed = Number(givenSeed ?? process.env.FUZZ_SEED ?? 1);
  // The cases of its bout lead up to it.
  if (index) return [{ name: chosen[0], seed, first: index - (index % boutCases), end: Number(index) + 1 }];
  const cases = Number(process.env.FUZZ_CASES ?? (quick ? 3000 : 1e6));
  const size = BOUTS_A_JOB * boutCases;
  return chosen.flatMap((name) =>
    Array.from({ length: Math.ceil(cases / size) }, (_, job) => {
      return { name, seed, first: job * size, end: Math.min(cases, (job + 1) * size) };
    }),
  );
}

/** Each kind of fault once, by the first lines of its stack. */
function printFaults(faults, showsInput) {
  const kindOf = ({ id, error }) => (id.split(":")[0] + error.split("\n", 2)).replace(/\d+/g, "");
  for (const [index, fault] of faults.entries()) {
    if (faults.findIndex((other) => kindOf(other) === kindOf(fault)) < index) continue;
    console.error(`${fault.id}\n${fault.error}\n`);
    const { input = "" } = fault;
    if (showsInput) console.error(typeof input === "string" ? input : Buffer.from(input).toString("hex"));
  }
}

export default async function (options) {
  const file = fileURLToPath(new URL(`../.cache/fuzz-${process.pid}.mjs`, import.meta.url));
  const entryPoints = [fileURLToPath(new URL("fuzz/worker.js", import.meta.url))];
  await build({
    entryPoints,
    outfile: file,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
  });
  const first = new Runner(file);
  const jobs = planJobs(await first.ready, options);
  const results = new Map(jobs.map(({ name }) => [name, []]));

  async function work(runner = new Runner(file)) {
    for (let job = jobs.shift(); job; job = jobs.shift()) {
      await runner.ready;
      const start = performance.now();
      const tally = await runner.run(job);
      results.get(job.name).push({ ...tally, seconds: (performance.now() - start) / 1000 });
      if (tally.faults.length === 0) continue;
      // A trap may have left its WebAssembly in any state.
      await runner.worker.terminate();
      runner = new Runner(file);
    }
    await runner.ready;
    await runner.worker.terminate();
  }
  const others = Math.min(availableParallelism(), jobs.length) - 1;
  await Promise.all([work(first), ...Array.from({ length: others }, () => work())]).finally(() => rm(file));

  const rows = [...results].map(([name, tallies]) => {
    const sum = (key) => tallies.reduce((total, tally) => total + tally[key], 0);
    const faults = tallies.flatMap((tally) => tally.faults);
    printFaults(faults, options.only?.includes(":"));
    const [cases, used, threadSeconds] = ["cases", "used", "seconds"].map(sum);
    return {
      name,
      cases,
      acceptedShare: sum("accepted") / cases,
      used,
      faults: faults.length,
      threadSeconds,
    };
  });
  return { rows, ratios: {}, failed: rows.some(({ faults }) => faults > 0) };
}
