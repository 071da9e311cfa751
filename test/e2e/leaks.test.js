// Skein comes and goes in an application that has its own renderer, scene, camera and loop.

import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startRelay, startZone } from "../../src/server/index.ts";
import { installCensus } from "../support/census.js";
import { featureFiles } from "../support/feature-files.js";
import { frameBytes, group, placed, square } from "../support/frame-bytes.js";
import { startPlainStreamer } from "../support/plain-streamer.js";
import { complaintsOf, openClient } from "./support.js";

const [RED, GREEN, BLACK] = ["255,0,0", "0,255,0", "0,0,0"];
let servers;

beforeAll(async () => {
  const source = { count: 1, read: (_, { position }) => void Object.assign(position, { x: 3 }) };
  const frame = frameBytes({ resources: { meshes: [square(1)] }, groups: [group(1, [placed()])] });
  servers = await Promise.all([
    startZone({ port: 0, source }),
    startZone({ port: 0, entities: 5, avatars: 1, webtransport: false }),
    startRelay({ port: 0, webtransport: false }),
    startPlainStreamer({ greeting: [frame] }),
  ]);
});
afterAll(() => Promise.all(servers.map((server) => server.close())));

async function visitZone(url) {
  const zone = await app.addSkein(url);
  while (zone.count === 0) await new Promise(requestAnimationFrame);
  const seen = await app.drawAndLook();
  globalThis.former.push(new WeakRef(zone), new WeakRef(zone.layer));
  await app.removeSkein();
  return seen;
}

async function useEverything([, zoneUrl, relay, streamUrl]) {
  const { THREE, renderer, scene, camera, geometry, material } = app;
  const look = { geometry, material };
  const runtime = await createRuntime({ renderer, scene, camera });
  const [zone, physics, game, navigation, planner, guests, channel, model] = await Promise.all([
    connectZone(runtime, zoneUrl),
    openPhysics(runtime),
    openSimulation(runtime, { relay, worker: brawlWorker }),
    openNavigation(runtime),
    openPlanner(runtime),
    openGuests(runtime),
    openChannel(runtime, { worker: producerWorker }),
    loadModel(runtime, "/model.glb", { importers: [gltf], decoders: [draco] }),
  ]);
  const people = drawAvatars(zone);
  zone.play();
  physics.world.add({ shape: { type: "sphere", radius: 1 }, look: { class: 0 } });
  physics.debug = true;
  const mesh = await navigation.load("/level.nav");
  const crowd = await mesh.createCrowd();
  crowd.wander(crowd.add(await mesh.randomPoint()));
  await drawNavMesh(mesh);
  const actions = Object.fromEntries(
    Object.keys(GUARD.actions).map((name) => [name, (step) => step.wait(1000)]),
  );
  const guard = (await planner.load(GUARD)).createExecutor({ actions }).add();
  await (await guests.load("/guest.elf")).spawn({ properties: { position: { x: 1, y: 0, z: 0 } } });
  scene.add(model.scene);
  manageLights(runtime);
  autoInstance(runtime);
  createLabels(runtime).add(model.scene, "Picture");
  createDebugLines(runtime).line(new THREE.Vector3(), new THREE.Vector3(1, 1, 1));
  document.body.append(createXr(runtime, { zone }).button);
  showProfiler(runtime);
  await createOperatorView(runtime, { zones: [zone] });

  const feeds = [zone, physics, game, crowd, guests, channel, people];
  // The rest are left to the default appearance.
  for (const feed of [physics, game, crowd]) feed.draw(0, look);
  while (feeds.some(({ count }) => count === 0) || guard.status !== "acting")
    await new Promise(requestAnimationFrame);
  runtime.update(await new Promise(requestAnimationFrame));
  runtime.render();
  await runtime.pick(16, 16);

  const stream = await connectStream(runtime, streamUrl);
  while (stream.frame === null) runtime.update(await new Promise(requestAnimationFrame));
  runtime.render();
  globalThis.former.push(
    ...[runtime, stream, mesh, planner, model, ...feeds].map((part) => new WeakRef(part)),
  );
  await runtime.dispose();
}

/** What the app's own objects have had put on them, and what three.js counts. */
function marksOnApp() {
  const { renderer, scene, camera, geometry, material } = app;
  const objects = [renderer, renderer.xr, scene, camera, geometry, material];
  return {
    listeners: objects.map(({ _listeners = {} }) => Object.values(_listeners).flat().length),
    children: scene.children.length,
    isHookedInto: renderer.onDeviceLost !== globalThis.onDeviceLost,
    survivors: former.map((weak) => weak.deref()?.constructor.name).filter(Boolean),
    pipelines: renderer._pipelines.caches.size,
    ...census().counts,
  };
}

describe.each(["webgpu", "webgl2"])("on %s", (backend) => {
  let logged;
  let page;
  let session;
  beforeAll(async () => {
    const viewport = { width: 32, height: 32 };
    const handle = await featureFiles();
    page = await openClient({
      script: "leaks",
      viewport,
      isShared: true,
      handle,
      hash: backend,
      prepare: installCensus,
    });
    logged = complaintsOf(page);
    session = await page.context().newCDPSession(page);
    await page.evaluate(async () => {
      await app.drawFrame();
      Object.assign(globalThis, { former: [], onDeviceLost: app.renderer.onDeviceLost });
    });
  });
  afterAll(() => page.close());

  async function held() {
    // three.js lets go of what it drew when it draws again, ten frames later.
    await page.evaluate(async () => {
      for (let frame = 0; frame < 11; frame++) await new Promise(requestAnimationFrame);
      await app.drawFrame();
    });
    // The first collection runs finalizers, which let go of more.
    for (let round = 0; round < 2; round++) await session.send("HeapProfiler.collectGarbage");
    const { nodes, jsEventListeners } = await session.send("Memory.getDOMCounters");
    const locks = await page.evaluate(async () => Object.values(await navigator.locks.query()).flat().length);
    return {
      nodes,
      jsEventListeners,
      locks,
      threads: page.workers().length,
      ...(await page.evaluate(marksOnApp)),
    };
  }

  /** The first cycle leaves what three.js keeps for the app's own geometry and material. Later ones must add nothing. */
  async function expectNothingLeft(cycles, cycle) {
    const nothing = { threads: 0, workers: 0, locks: 0, timers: 0, observers: 0, sharedBuffers: 0 };
    await cycle();
    await expect.poll(held).toMatchObject({ ...nothing, survivors: [], children: 1, isHookedInto: false });
    const before = await held();
    for (let done = 1; done < cycles; done++) await cycle();
    await expect.poll(held).toEqual(before);
    expect(await page.evaluate(() => app.drawAndLook())).toEqual([RED, BLACK]);
    expect(logged).toEqual([]);
  }

  const visits = backend === "webgpu" ? 50 : 5;
  test(
    `${visits} visits to a zone leave nothing behind, and the app draws on`,
    () =>
      expectNothingLeft(visits, async () => {
        expect(await page.evaluate(visitZone, servers[0].shardsUrl)).toEqual([RED, GREEN]);
      }),
    600_000,
  );

  test(
    "nor does every feature at once",
    () =>
      expectNothingLeft(2, () =>
        page.evaluate(
          useEverything,
          servers.map((server) => server.shardsUrl ?? server.url),
        ),
      ),
    600_000,
  );

  if (backend !== "webgl2") return;
  test("an app with the classic renderer is told what to change", async () => {
    await expect(page.evaluate(() => createRuntime({ renderer: new WebGLRenderer() }))).rejects.toThrow(
      /WebGLRenderer.*import \{ WebGPURenderer \} from "three\/webgpu"/,
    );
  });
});
