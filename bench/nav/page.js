// The example's town, with no scenery.

import * as THREE from "three/webgpu";
import { createRuntime } from "../../src/main/index.ts";
import { openNavigation, PathBatch } from "../../src/main/nav/index.ts";
import { tripleAt } from "../../src/shared/nav/nav-records.ts";
import { bareDetour } from "./bare-detour.js";

const WARM_UP_SECONDS = 2;
const SOAK_BATCH = 20_000;

let runtime;
let town;

const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const openTown = async (options) => (await openNavigation(runtime, options)).load(town);
const eachPair = (ends, use) =>
  Array.from({ length: ends.length / 6 }, (_, pair) =>
    use(tripleAt(ends, 2 * pair), tripleAt(ends, 2 * pair + 1)),
  );

globalThis.bench = {
  async open() {
    town = new Uint8Array(await (await fetch("/town.nav")).arrayBuffer());
    runtime = await createRuntime({
      canvas: document.querySelector("canvas"),
      antialias: false,
      frameBudgetMs: false,
    });
    runtime.camera.position.set(0, 130, 1);
    runtime.camera.lookAt(0, 0, 0);
  },

  /** From the first call until the page has every length. The contestants take turns, and round 0 warms up. */
  async comparePaths({ rounds, count }) {
    const mesh = await openTown();
    const batch = new PathBatch();
    const contestants = {
      bulk: async (ends) => sum((await mesh.findPaths(ends, {}, batch)).lengths.subarray(0, count)),
      single: async (ends) =>
        sum(
          (await Promise.all(eachPair(ends, (from, to) => mesh.findPath(from, to)))).map(
            ({ length }) => length,
          ),
        ),
      ...(await bareDetour(town)),
    };
    const totals = Object.fromEntries(
      Object.keys(contestants).map((who) => [who, { seconds: 0, metres: 0 }]),
    );
    for (let round = 0; round <= rounds; round++) {
      const ends = await mesh.randomPoints(2 * count, { seed: round });
      for (const [who, find] of Object.entries(contestants)) {
        const start = performance.now();
        const metres = await find(ends);
        if (round === 0) continue;
        totals[who].seconds += (performance.now() - start) / 1000;
        totals[who].metres += metres;
      }
    }
    const figuresOf = ([who, { seconds, metres }]) => {
      if (Math.abs(metres / totals.bulk.metres - 1) > 0.001) throw new Error(`${who} found other paths.`);
      return [
        who,
        { pathsPerSecond: Math.round((rounds * count) / seconds), meanMetres: metres / (rounds * count) },
      ];
    };
    return Object.fromEntries(Object.entries(totals).map(figuresOf));
  },

  /** Each agent patrols between two random points of the whole town. */
  async runCrowd({ count, stepsPerSecond, seconds, toggles }) {
    const navigation = await openNavigation(runtime, { stepSeconds: 1 / stepsPerSecond });
    const mesh = await navigation.load(town);
    const crowd = await mesh.createCrowd({ maxAgents: count, radius: 0.3, speed: 2 });
    crowd.draw(0, { geometry: new THREE.TetrahedronGeometry(0.5), material: new THREE.MeshBasicMaterial() });
    // A goal inside a gateway would have no complete path once that shut.
    for (const gate of mesh.routeGroups) mesh.setRouteEnabled(gate, false);
    const ends = await mesh.randomPoints(2 * count, { seed: 1 });
    for (const gate of mesh.routeGroups) mesh.setRouteEnabled(gate, true);
    eachPair(ends, (from, to) => crowd.patrol(crowd.add(from), [to, from]));
    runtime.start();
    await pause(WARM_UP_SECONDS);

    const [times, costs] = [[], []];
    const stop = runtime.on(
      "frame",
      ({ time, lastMainThreadMs }) => times.push(time) && costs.push(lastMainThreadMs),
    );
    const [before, start] = [await crowd.stats(), performance.now(), runtime.stats()];
    await pause(seconds);
    const [after, end, { threads }] = [await crowd.stats(), performance.now(), runtime.stats()];
    stop();

    const figures = {
      frames: { costs, intervals: times.slice(1).map((time, frame) => time - times[frame]) },
      stepsPerSecond: (1000 * (after.steps - before.steps)) / (end - start),
      workerBusyPercent: threads[1].busyPercent,
      ...(toggles > 0 && (await timeToggles(mesh, crowd, toggles))),
    };
    runtime.stop();
    navigation.dispose();
    return figures;
  },

  /** Every kind of query, in bulk and singly. The page and its worker are measured, WebAssembly included. */
  async soak({ total, pathShare }) {
    const mesh = await openTown();
    const batch = new PathBatch();
    const paths = pathShare * SOAK_BATCH;
    const singles = 250;
    const points = (SOAK_BATCH - paths - 4 * singles) / 2;
    async function askBatch() {
      const some = await mesh.randomPoints(points);
      await mesh.nearestPoints(some);
      const ends = Float32Array.from({ length: 6 * paths }, (_, at) => some[at % some.length]);
      await mesh.findPaths(ends, {}, batch);
      const ask = (from, to) => [
        mesh.findPath(from, to),
        mesh.raycast(from, to),
        mesh.distanceToWall(from),
        mesh.randomPoint({ near: from, radius: 5 }),
      ];
      await Promise.all(eachPair(ends.subarray(0, 6 * singles), ask).flat());
    }
    async function megabytesAfter(queries) {
      for (let asked = 0; asked < queries; asked += SOAK_BATCH) await askBatch();
      return (await performance.measureUserAgentSpecificMemory()).bytes / 1e6;
    }
    const [startMB, halfwayMB, endMB] = [
      await megabytesAfter(3 * SOAK_BATCH),
      await megabytesAfter(total / 2),
      await megabytesAfter(total / 2),
    ];
    return { pathShare, startMB, halfwayMB, endMB, grownBytesPerQuery: (1e6 * (endMB - startMB)) / total };
  },
};

/** The longest wait, over several gates, until no agent's path is stale and every walker's is complete. */
async function timeToggles(mesh, crowd, toggles) {
  const figures = { afterClosingMs: 0, afterOpeningMs: 0, fewestPlansAfterOpening: Number.POSITIVE_INFINITY };
  for (const gate of mesh.routeGroups.slice(0, toggles)) {
    for (const isOpen of [false, true]) {
      const before = await crowd.stats();
      const start = performance.now();
      mesh.setRouteEnabled(gate, isOpen);
      let stats = await crowd.stats();
      while (stats.stale > 0 || stats.complete < stats.walking) {
        if (performance.now() - start > 20_000) throw new Error(`After ${gate}: ${JSON.stringify(stats)}`);
        await pause(0.005);
        stats = await crowd.stats();
      }
      const name = isOpen ? "afterOpeningMs" : "afterClosingMs";
      figures[name] = Math.max(figures[name], performance.now() - start);
      if (isOpen)
        figures.fewestPlansAfterOpening = Math.min(
          figures.fewestPlansAfterOpening,
          stats.plans - before.plans,
        );
      await pause(0.3);
    }
  }
  return figures;
}
