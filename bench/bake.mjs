// Baking time against area, beside recast-navigation's own tiled generator, and memory over repeated bakes.

import { init } from "recast-navigation";
import { generateTiledNavMesh } from "recast-navigation/generators";
import { bakeNavMesh } from "../dist/bake.js";
import { importSource } from "../scripts/import-source.mjs";
import { town } from "../test/support/levels.js";

const { readObj } = await importSource("src/cli/bake/read-obj.ts");

/** The baker's defaults, in cells. */
const GENERATOR = {
  cs: 0.15,
  ch: 0.1,
  walkableHeight: 18,
  walkableRadius: 3,
  walkableClimb: 4,
  walkableSlopeAngle: 45,
  maxEdgeLen: 80,
  tileSize: 128,
};

export default async function ({ quick }) {
  await init();
  // 41 x 41 lots is 9.95 times 13 x 13, and 19 x 19 is 10.03 times 6 x 6.
  const cases = (quick ? [6, 19] : [13, 41]).map(prepare);
  for (let round = 0; round < 3; round++) {
    for (const each of cases) {
      for (const [name, run] of Object.entries(each.runs)) {
        const start = performance.now();
        await run();
        each.row[name] = Math.min(each.row[name] ?? Infinity, (performance.now() - start) / 1000);
      }
    }
  }
  const [small, large] = cases.map(({ row }) => row);
  return {
    rows: [small, large, await repeat(quick ? 100 : 500)],
    ratios: {
      tenfoldAreaOverOne: large.seconds / small.seconds,
      withGatesTenfoldOverOne: large.withGatesSeconds / small.withGatesSeconds,
      generatorOverSkein: large.generatorSeconds / large.seconds,
    },
  };
}

function prepare(lots) {
  const { obj, sidecar } = town(lots);
  const [level] = readObj(obj, { name: "The town", code: "bad-argument" });
  const row = { name: `${12 * lots} m square, ${lots * lots} gates` };
  const runs = {
    async seconds() {
      const { tiles, polygons } = await bakeNavMesh(level);
      Object.assign(row, { tiles, polygons });
    },
    withGatesSeconds: () => bakeNavMesh(level, sidecar),
    generatorSeconds: () => generateTiledNavMesh(level.positions, level.indices, GENERATOR).navMesh.destroy(),
  };
  return { row, runs };
}

/** The least that the process holds over the first and the last fifth, which leaves garbage out. */
async function repeat(bakes) {
  const { obj, sidecar } = town(2);
  const mebibytes = [];
  for (let bake = 0; bake < bakes; bake++) {
    await bakeNavMesh(obj, sidecar);
    mebibytes.push(process.memoryUsage.rss() / 2 ** 20);
  }
  const [firstMiB, lastMiB] = [mebibytes.slice(0, bakes / 5), mebibytes.slice(-bakes / 5)].map((part) =>
    Math.min(...part),
  );
  return { name: `${bakes} bakes of a 24 m square`, firstMiB, lastMiB };
}
