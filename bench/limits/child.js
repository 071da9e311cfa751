// Measures one case at one size, and prints JSON. With no case, it lists them.

import { readFileSync, writeFileSync, writeSync } from "node:fs";
import { AREAS } from "../../test/support/limits/index.js";
import { outcomeOf } from "../../test/support/limits/inputs.js";

const cleanups = [];
const atEnd = (cleanup) => cleanups.push(cleanup);

/** Returns a function that gives the most memory taken since, in MiB. */
function watchMemory() {
  globalThis.gc();
  const before = process.memoryUsage.rss();
  try {
    // Linux forgets its peak, which making the input may have set.
    writeFileSync("/proc/self/clear_refs", "5");
    return () =>
      /VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1] / 1024 - before / 2 ** 20;
  } catch {
    return () => process.resourceUsage().maxRSS / 1024 - before / 2 ** 20;
  }
}

async function measure({ area, kind, name, size, warmUpSize }) {
  const { prepare } = (await AREAS[area]())[kind][name];
  if (warmUpSize) await (await prepare(warmUpSize, atEnd))();
  const action = await prepare(Number(size), atEnd);
  const peak = watchMemory();
  const [start, startCpu] = [performance.now(), process.cpuUsage()];
  const outcome = await outcomeOf(action);
  const { user, system } = process.cpuUsage(startCpu);
  return {
    outcome,
    wallMs: performance.now() - start,
    cpuMs: (user + system) / 1000,
    mib: Math.max(0, peak()),
  };
}

async function list() {
  const cases = [];
  for (const [area, load] of Object.entries(AREAS))
    for (const [kind, named] of Object.entries(await load()))
      for (const [name, { sizes, outcome, usual, isHeavy }] of Object.entries(named))
        cases.push({ area, kind, name, usual, isHeavy, sizes: sizes?.map(String), outcome: outcome?.source });
  return cases;
}

const [order] = process.argv.slice(2);
writeSync(1, JSON.stringify(await (order ? measure(JSON.parse(order)) : list())));
for (const cleanup of cleanups) await cleanup();
process.exit(0);
