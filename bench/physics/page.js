import { wrap } from "comlink";
import * as THREE from "three/webgpu";
import { createRuntime } from "../../src/main/index.ts";
import { openPhysics, startPhysicsPool } from "../../src/main/physics/index.ts";
import { addToSkein, BOX, buildBare, SCENES } from "./scenes.js";

const appearance = {
  geometry: new THREE.BoxGeometry(),
  material: new THREE.MeshLambertMaterial({ color: 0x66ddff }),
};
const startBare = () => new Worker(new URL("./bare.js", import.meta.url), { type: "module" });
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
let runtime;
let physics;

async function setUp({ reach }) {
  runtime = await createRuntime({
    canvas: document.querySelector("canvas"),
    antialias: false,
    frameBudgetMs: false,
  });
  runtime.scene.add(new THREE.HemisphereLight(0xffffff, 0x334455, 2.5));
  runtime.camera.position.set(0, 1.2 * reach, reach);
  runtime.camera.lookAt(0, 0, 0);
}

async function timeOf(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

async function withPool(workers, use) {
  const pool = await startPhysicsPool({ workers });
  return use(pool).finally(() => pool.dispose());
}

globalThis.bench = {
  /** Milliseconds a step. Skein's are its worker's whole busy time, with one message and one publishing a step. */
  compareSteps: ({ scene, count, warmUp, rounds, steps }) =>
    withPool(1, async (pool) => {
      const world = pool.createWorld();
      const bodies = addToSkein(world, SCENES[scene](count));
      // A reader that keeps up, or the ring would overflow and publishing would be cheaper.
      const layer = runtime.addLayer({ delaySeconds: 0, horizonSeconds: 0, blendSeconds: 1 }, world);
      world.watchChannel((buffer) => layer.attach(buffer), performance.timeOrigin);
      const busy = pool.threadOf(world).busyMicroseconds;
      const workers = [startBare(), startBare()];
      const [bare, tuned] = workers.map((worker) => wrap(worker));
      for (const each of [bare, tuned]) await each.build(scene, count);

      const totals = { skeinMs: 0, bareMs: 0, tunedMs: 0 };
      for (let round = -1; round < rounds; round++) {
        const length = round < 0 ? warmUp : steps;
        const before = busy[0];
        for (let step = 0; step < length; step++) {
          world.step();
          await world.settled();
          layer.reader.drain({ setPageKind() {}, write() {} });
        }
        const times = {
          bareMs: await bare.time(length, false),
          tunedMs: await tuned.time(length, true),
          skeinMs: (busy[0] - before) / 1000,
        };
        if (round >= 0) for (const name in totals) totals[name] += times[name] / (rounds * steps);
      }
      const drift = Math.abs(world.pose(bodies.at(-1)).position.y - (await bare.topHeight()));
      if (drift > 0.001 || layer.reader.overflows > 0)
        throw new Error(`${scene}: the contestants did different work.`);
      for (const worker of workers) worker.terminate();
      runtime.removeLayer(layer);
      return totals;
    }),

  setUp,

  async startSkein(count) {
    const scene = SCENES.pile(count);
    await setUp(scene);
    physics = await openPhysics(runtime, { paused: true });
    physics.draw(0, appearance);
    addToSkein(physics.world, scene);
  },

  /** As a competent user would: one step a frame, and each pose into an `InstancedMesh`, with no garbage. */
  async startInPage(count) {
    const scene = SCENES.pile(count);
    await setUp(scene);
    const { default: RAPIER } = await import("@dimforge/rapier3d-simd-compat");
    await RAPIER.init();
    const { world, bodies } = buildBare(RAPIER, scene);
    const mesh = new THREE.InstancedMesh(appearance.geometry, appearance.material, count);
    mesh.frustumCulled = false;
    runtime.scene.add(mesh);
    const [position, rotation, scale, matrix] = [
      new THREE.Vector3(),
      new THREE.Quaternion(),
      new THREE.Vector3(1, 1, 1),
      new THREE.Matrix4(),
    ];
    runtime.on("frame", () => {
      world.step();
      for (let at = 0; at < count; at++)
        mesh.setMatrixAt(
          at,
          matrix.compose(bodies[at].translation(position), bodies[at].rotation(rotation), scale),
        );
      mesh.instanceMatrix.needsUpdate = true;
    });
  },

  async run(seconds) {
    const [costs, intervals] = [[], []];
    let last;
    const stop = runtime.on("frame", ({ time, lastMainThreadMs }) => {
      if (last !== undefined) {
        costs.push(lastMainThreadMs);
        intervals.push(time - last);
      }
      last = time;
    });
    physics?.world.resume();
    runtime.start();
    await pause(1000 * seconds);
    while (costs.length < 3) await pause(50);
    runtime.stop();
    stop();
    physics?.world.pause();
    await physics?.world.settled();
    return { costs, intervals };
  },

  async litShare() {
    const { renderer, size } = runtime;
    const target = new THREE.RenderTarget(size.width, size.height);
    await new Promise(requestAnimationFrame);
    runtime.update();
    renderer.setRenderTarget(target);
    runtime.render();
    renderer.setRenderTarget(null);
    const data = await renderer.readRenderTargetPixelsAsync(target, 0, 0, size.width, size.height);
    return data.filter((value, at) => at % 4 === 2 && value > 60).length / (size.width * size.height);
  },

  /** Of a pile that steps by its own clock, once it has fallen together. */
  stepsPerSecond: (count, seconds) =>
    withPool(1, async (pool) => {
      const world = pool.createWorld();
      addToSkein(world, SCENES.pile(count));
      await world.until(60);
      world.resume();
      const elapsed = await timeOf(() => pause(1000 * seconds));
      return (1000 * (world.steps - 60)) / elapsed;
    }),

  /** From the first call until all are in the engine, stepped once and in the channel, while the page draws. */
  async spawn(count, isBulk) {
    const scene = SCENES.apart(count);
    await setUp(scene);
    physics = await openPhysics(runtime, { gravity: [0, 0, 0] });
    physics.draw(0, appearance);
    const { world } = physics;
    world.add({ shape: BOX, position: [0, -9, 0], look: {} });
    await this.run(1);

    const beats = [performance.now()];
    const heart = setInterval(() => beats.push(performance.now()));
    runtime.start();
    const spawnMs = await timeOf(async () => {
      if (isBulk) world.addMany({ shape: BOX, look: {} }, { positions: scene.positions });
      else
        for (let at = 0; at < count; at++)
          world.add({ shape: BOX, look: {}, position: scene.positions.subarray(3 * at, 3 * at + 3) });
      await world.until(world.steps + 1);
    });
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    clearInterval(heart);
    if (physics.count !== count + 1) throw new Error(`Only ${physics.count} bodies arrived.`);
    return { spawnMs, longestMainTaskMs: Math.max(...beats.slice(1).map((beat, at) => beat - beats[at])) };
  },

  /** The same with Rapier alone, which shows what the machine itself allows. */
  async bareThroughput(count, bodies, steps) {
    const workers = Array.from({ length: count }, startBare);
    const all = (use) => Promise.all(proxies.map(use));
    const proxies = workers.map((worker) => wrap(worker));
    await all((bare) => bare.build("pile", bodies));
    await all((bare) => bare.time(steps / 2));
    const milliseconds = await timeOf(() => all((bare) => bare.time(steps)));
    for (const worker of workers) worker.terminate();
    return (1000 * count * steps) / milliseconds;
  },

  /** Steps a second in all, with one pile on each worker. */
  throughput: (workers, count, steps) =>
    withPool(workers, async (pool) => {
      const worlds = Array.from({ length: workers }, () => pool.createWorld());
      for (const world of worlds) addToSkein(world, SCENES.pile(count));
      const reach = (step) => Promise.all(worlds.map((world) => world.until(step)));
      await reach(steps / 2);
      return (1000 * workers * steps) / (await timeOf(() => reach(1.5 * steps)));
    }),
};
