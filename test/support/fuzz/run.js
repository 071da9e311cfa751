// Feeds mutated input to a parser, and judges what comes of it.
//
// A target is a function that gives `{ codes, useEvery, open }`. `open()` starts a bout: a fresh reader that takes
// `BOUT_CASES` cases, so that one case can spoil the next and still be run again. A bout has:
//
//   make(random)        the next input
//   take(input)         parses it. False, or a SkeinError with one of `codes`, is a refusal.
//   use(taken, random)  optional: does real work with one in `useEvery` of what was accepted
//   close()             throws unless good input still works

import { getHeapStatistics } from "node:v8";
import { randomAt } from "../../../src/shared/random.ts";
import { seededRandom } from "../random.js";
import * as baking from "./baking.js";
import * as lockstep from "./lockstep.js";
import * as models from "./models.js";
import * as scripts from "./scripts.js";
import * as stream from "./stream.js";
import * as tools from "./tools.js";
import * as zone from "./zone.js";

export const BOUT_CASES = 200;
const MOST_BYTES_A_CASE = 128 * 2 ** 20;

const dashed = (name) => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
export const TARGETS = new Map(
  [zone, stream, lockstep, baking, scripts, models, tools]
    .flatMap(Object.entries)
    .map(([name, target]) => [dashed(name), target]),
);

const prepared = new Map();

/** Runs the cases from `first`, which starts a bout, to `end`. `onCase(index)` is called before each. */
export async function fuzz(name, { seed, first = 0, end, onCase = () => {} }) {
  if (!prepared.has(name)) prepared.set(name, await TARGETS.get(name)());
  const { codes = [], useEvery = 1, open } = prepared.get(name);
  const tally = { cases: 0, accepted: 0, used: 0, faults: [] };
  const isRefusal = (error) => error?.name === "SkeinError" && codes.includes(error.code);

  async function runCase(bout, input, random) {
    const before = heldBytes();
    try {
      const taken = await bout.take(input);
      if (taken !== false) tally.accepted++;
      if (taken !== false && bout.use && random(useEvery) === 0) {
        tally.used++;
        await bout.use(taken, random);
      }
    } catch (error) {
      if (!isRefusal(error)) throw error;
    }
    const grown = heldBytes() - before;
    if (grown > MOST_BYTES_A_CASE) throw new Error(`It took ${Math.round(grown / 2 ** 20)} MiB.`);
  }

  for (let start = first; start < end; start += BOUT_CASES) {
    let [index, input] = [start];
    try {
      onCase(index);
      const bout = await open();
      for (let next = start; next < Math.min(end, start + BOUT_CASES); next++) {
        index = next;
        onCase(index);
        const random = seededRandom(randomAt(seed, index, 0) * 2 ** 32);
        input = bout.make(random);
        tally.cases++;
        await runCase(bout, input, random);
      }
      await bout.close();
    } catch (error) {
      tally.faults.push({ id: `${name}:${seed}:${index}`, error: error?.stack ?? String(error), input });
      prepared.delete(name);
      const rest = await fuzz(name, { seed, first: start + BOUT_CASES, end, onCase });
      return addTallies(tally, rest);
    }
  }
  return tally;
}

function addTallies(sum, more) {
  for (const key of ["cases", "accepted", "used"]) sum[key] += more[key];
  sum.faults.push(...more.faults);
  return sum;
}

function heldBytes() {
  const { used_heap_size: heap, external_memory: buffers } = getHeapStatistics();
  return heap + buffers;
}
