import * as THREE from "three/webgpu";
import { createRuntime } from "../../src/main/index.ts";
import { openNavigation } from "../../src/main/nav/index.ts";
import { connectZone } from "../../src/main/net/index.ts";
import { openPhysics } from "../../src/main/physics/index.ts";
import { Tracing } from "../../src/main/profiler/tracing.ts";
import { runningThreads } from "../../src/main/workers/threads.ts";
import { TraceReader } from "../../src/shared/trace/trace-ring.ts";

const RING_ENTRIES = 2 ** 14;
const speck = () => ({
  geometry: new THREE.TetrahedronGeometry(0.2),
  material: new THREE.MeshBasicMaterial(),
});
let runtime;
let tracing;
let mainMs = 0;

/** Bodies that spin for ever and never touch, so that each step is the same work. */
async function addBodies(count) {
  const physics = await openPhysics(runtime, { gravity: [0, 0, 0] });
  physics.draw(0, speck());
  for (let at = 0; at < count; at++) {
    const place = { position: [2 * (at % 50), 5, 2 * Math.floor(at / 50)], angularVelocity: [0, 1, 0] };
    physics.world.add({
      shape: { type: "box", size: [1, 1, 1] },
      ...place,
      canSleep: false,
      look: { class: 0 },
    });
  }
}

async function addWalkers(count) {
  const mesh = await (await openNavigation(runtime)).load("/town.nav");
  const crowd = await mesh.createCrowd({ maxAgents: count });
  crowd.draw(0, speck());
  const ends = await mesh.randomPoints(2 * count, { seed: 1 });
  const point = (at) => new THREE.Vector3().fromArray(ends, 3 * at);
  for (let at = 0; at < count; at++) crowd.patrol(crowd.add(point(at)), [point(count + at), point(at)]);
}

globalThis.bench = {
  async open({ url, certHash, bodies, walkers, isDrawn }) {
    const canvas = document.querySelector("canvas");
    runtime = await createRuntime({ canvas, antialias: false, frameBudgetMs: false });
    const [zone] = await Promise.all([
      connectZone(runtime, url, { certHash }),
      addBodies(bodies),
      addWalkers(walkers),
    ]);
    const appearance = speck();
    for (let kind = 0; kind < 6; kind++) zone.draw(kind, appearance);
    runtime.camera.position.set(0, 130, 1);
    runtime.camera.lookAt(0, isDrawn ? 0 : 1000, 0);
    runtime.on("frame", ({ lastMainThreadMs }) => {
      mainMs += lastMainThreadMs;
    });
    runtime.start();
  },

  async startTracing() {
    tracing = Tracing.join(RING_ENTRIES);
    tracing.timeGpu(runtime);
    await tracing.started;
  },

  /** Returns how many events each track wrote. */
  stopTracing() {
    tracing.leave();
    const counts = {};
    for (const { name, buffer } of tracing.rings) {
      const reader = new TraceReader(buffer);
      counts[name] = 0;
      reader.read(() => counts[name]++);
      counts[name] += reader.lost;
    }
    return counts;
  },

  /** Each thread's busy milliseconds so far, by Skein's own meters. */
  readMeters: () => ({
    main: mainMs,
    ...Object.fromEntries(
      [...runningThreads].map(({ name, busyMicroseconds }) => [name, busyMicroseconds[0] / 1000]),
    ),
  }),
};
