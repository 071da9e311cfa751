// Goes just past and far past each limit, and runs each kind of job at its usual size and at ten times that.
// Each run has a process of its own, under a cap on memory. `--quick` goes only far past, leaves out the heavy
// cases, and halves the jobs.

import { execFile } from "node:child_process";
import { rm } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
/** The cap holds the input too. Only Linux caps what is outside the heap. */
const [CAP_MIB, HEAP_MIB] = [1536, 768];
/** Of CPU time. What does not state its size must be read, or unpacked, as far as its limit. */
const SLOWEST_REFUSAL_MS = 5000;
const HUNG_MS = 180_000;
/** For ten times the job. Sorting and caches may cost this much more; what grows with the square gives 100. */
const MOST_GROWTH = 20;
/** The heap grows in steps of about this, so a smaller figure says nothing. */
const LEAST_MIB = 16;

function runChild(file, order) {
  const node = [process.execPath, "--expose-gc", `--max-old-space-size=${HEAP_MIB}`, file];
  const capped = ["sh", "-c", `ulimit -c 0; ulimit -d ${1024 * CAP_MIB}; exec "$@"`, "sh", ...node];
  const [program, ...args] = process.platform === "linux" ? capped : node;
  if (order) args.push(JSON.stringify(order));
  return new Promise((resolve) =>
    execFile(program, args, { cwd: ROOT, timeout: HUNG_MS }, (error, stdout, stderr) => {
      const cause = error?.killed ? "it hung" : (/^.*(error|memory).*$/im.exec(stderr)?.[0] ?? error?.signal);
      resolve(error ? { outcome: `crashed: ${cause}` } : JSON.parse(stdout));
    }),
  );
}

async function refuse(run, { sizes, ...order }, quick) {
  const rows = [];
  for (const size of quick ? sizes.slice(-1) : sizes) {
    const { outcome, cpuMs, wallMs, mib } = await run({ ...order, size });
    const isRefused = new RegExp(order.outcome).test(outcome);
    const fault = !isRefused ? outcome.slice(0, 200) : cpuMs > SLOWEST_REFUSAL_MS ? "slow" : undefined;
    const name = `${order.name}, ${size === sizes.at(-1) ? "far" : "just"} past`;
    rows.push({
      name,
      code: outcome.split(":")[0].replace("undefined", "(its caller's)"),
      wallMs,
      cpuMs,
      mib,
      fault,
    });
  }
  return rows;
}

async function grow(run, { usual, ...order }, quick) {
  const size = quick ? usual / 2 : usual;
  const small = await run({ ...order, size, warmUpSize: size / 2 });
  const large = await run({ ...order, size: 10 * size, warmUpSize: size / 2 });
  const cpuGrowth = large.cpuMs / small.cpuMs;
  const memoryGrowth = Math.max(LEAST_MIB, large.mib) / Math.max(LEAST_MIB, small.mib);
  const failure = [small, large].find(({ outcome }) => outcome !== "accepted")?.outcome.slice(0, 200);
  const fault = failure ?? (Math.max(cpuGrowth, memoryGrowth) > MOST_GROWTH ? "outgrows the job" : undefined);
  const { wallMs, cpuMs, mib } = large;
  return [
    { name: `${order.name}: ${size} to ${10 * size}`, wallMs, cpuMs, mib, cpuGrowth, memoryGrowth, fault },
  ];
}

export default async function benchmark({ quick, only = "" }) {
  const outdir = `${ROOT}.cache`;
  const { metafile } = await build({
    entryPoints: { [`limits-${process.pid}`]: `${ROOT}bench/limits/child.js` },
    ...{ absWorkingDir: ROOT, outdir, chunkNames: `limits-${process.pid}-[hash]`, metafile: true },
    ...{ bundle: true, splitting: true, format: "esm", platform: "node", packages: "external" },
  });
  const run = (order) => runChild(`${outdir}/limits-${process.pid}.js`, order);
  const results = [];
  try {
    const listed = await run();
    if (listed.outcome) throw new Error(listed.outcome);
    const cases = listed
      .filter(({ isHeavy }) => !(quick && isHeavy))
      .filter(({ name, area, kind }) => `${kind} ${area} ${name}`.includes(only));
    if (cases.length === 0) throw new Error(`No case is called "${only}".`);
    const waiting = cases.sort((a, b) => b.kind.localeCompare(a.kind)).entries();
    const work = async () => {
      for (const [at, each] of waiting) results[at] = await (each.usual ? grow : refuse)(run, each, quick);
    };
    await Promise.all(Array.from({ length: Math.min(4, availableParallelism()) }, work));
  } finally {
    await Promise.all(Object.keys(metafile.outputs).map((file) => rm(ROOT + file)));
  }
  const rows = results.flat();
  const worst = (figure) => Math.max(0, ...rows.map((row) => row[figure] || 0));
  const ratios = { worstCpuGrowth: worst("cpuGrowth"), worstMemoryGrowth: worst("memoryGrowth") };
  return { rows, ratios, hardware: { capMiB: CAP_MIB }, failed: rows.some(({ fault }) => fault) };
}
