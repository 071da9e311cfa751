// What this machine holds: `skein load` for a minute against 100 moving entities over `packed`.
// `--only search` finds the most tabs and bots instead, which takes several minutes.

import { execFile } from "node:child_process";
import { loadavg } from "node:os";
import { fileURLToPath } from "node:url";

const CLI = fileURLToPath(new URL("../dist/cli.js", import.meta.url));
const COMMON = ["--entities", "100", "--dialect", "packed", "--threshold", "pose_age_ms.p99<250", "--json"];

const HOLDS = {
  "20 tabs": "--tabs 20 --draw off --seconds 60",
  "500 bots, webtransport": "--bots 500 --transport webtransport --seconds 60",
  "500 bots, websocket": "--bots 500 --transport websocket --seconds 60",
};
const QUICK_HOLDS = { "4 tabs": "--tabs 4 --draw off --seconds 5", "100 bots": "--bots 100 --seconds 5" };
const SEARCHES = {
  "search tabs, off": "--search --tabs 320 --draw off",
  "search tabs, full": "--search --tabs 64 --draw full --threshold frame_ms.p99<34",
  "search bots, webtransport": "--search --bots 4000 --transport webtransport",
  "search bots, websocket": "--search --bots 4000 --transport websocket",
};

export default async function ({ quick, only = "" }) {
  const cases = only.includes("search") ? SEARCHES : quick ? QUICK_HOLDS : HOLDS;
  const rows = [];
  for (const [name, flags] of Object.entries(cases).filter(([name]) => name.includes(only))) {
    const loadBefore = loadavg()[0];
    const { ok, metrics, tabs, bots, capacity, generator } = await load(flags.split(" "));
    rows.push({
      name,
      ok,
      ...(capacity
        ? { holds: capacity.players, limitedBy: capacity.limitedBy }
        : { failed: tabs.failed + bots.failed }),
      poseAgeP50Ms: metrics.pose_age_ms?.p50,
      poseAgeP99Ms: metrics.pose_age_ms?.p99,
      frameP99Ms: metrics.frame_ms?.p99,
      tickP99Ms: metrics.server_tick_ms?.p99,
      megabytesEach: metrics.memory_mb?.p50,
      cpuPercent: metrics.generator_cpu_percent?.mean,
      generatorBound: generator.wasBottleneck,
      loadBefore,
    });
  }
  return { rows, ratios: {}, failed: rows.some(({ ok }) => !ok) };
}

function load(flags) {
  return new Promise((resolve, reject) => {
    // A missed threshold exits with 1, and still has its report.
    execFile(process.execPath, [CLI, "load", ...flags, ...COMMON], { maxBuffer: 2 ** 26 }, (error, stdout) =>
      stdout ? resolve(JSON.parse(stdout)) : reject(error),
    );
  });
}
