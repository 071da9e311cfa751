// What only a world behind a port does. Messages pass when the test delivers them, and no sooner.

import { expect, test } from "vitest";
import { settleWorld } from "../../src/shared/physics/checked-world.ts";
import { MAX_WAITING_COLLISIONS } from "../../src/shared/physics/collision-log.ts";
import { remotePhysics } from "../../src/shared/physics/remote/remote-physics.ts";
import { MAX_WAITING_CALLS } from "../../src/shared/physics/remote/remote-world.ts";
import { LocalWorld } from "../../src/workers/physics/core/local-world.ts";
import { PhysicsServer } from "../../src/workers/physics/core/physics-server.ts";
import { loadRapier, localPhysics } from "../../src/workers/physics/local/index.ts";
import { refusal } from "../support/physics/contract.js";
import { addHeap, ball, floor, placeOf } from "../support/physics/scenes.js";
import { toyEngine } from "../support/physics/toy-engine.js";
import { TestClock } from "./support/lockstep-rig.js";

const rapier = await loadRapier();

function openPost(engine = rapier) {
  const clock = new TestClock();
  const [toWorker, toPage, sent] = [[], [], []];
  const listeners = {};
  const server = new PhysicsServer(clock, (response) => toPage.push(structuredClone(response)));
  if (engine) server.useEngine(engine);
  const host = remotePhysics({
    postMessage: (request, transfer) =>
      sent.push(toWorker[toWorker.push(structuredClone(request, { transfer })) - 1]),
    addEventListener: (type, listener) => Object.assign(listeners, { [type]: listener }),
    removeEventListener() {},
  });
  const post = {
    ...{ clock, server, host, toPage, listeners, world: host.createWorld() },
    batches: () => sent.filter(({ physics }) => physics === "batch").map(({ batch }) => batch),
    async reachWorker() {
      await clock.run(0);
      for (const request of toWorker.splice(0)) server.receive(request);
      await clock.run(0);
    },
    async reachPage() {
      for (const data of toPage.splice(0)) listeners.message({ data });
      await clock.run(0);
    },
    async exchange() {
      do {
        await post.reachWorker();
        await post.reachPage();
      } while (toWorker.length > 0);
    },
  };
  return post;
}

/** The toy engine, but for one method of its solvers. */
const sabotaged = (method, replacement) => ({
  ...toyEngine,
  createSolver: (...given) => Object.assign(toyEngine.createSolver(...given), { [method]: replacement }),
});

test("a frame's calls go in one batch, and those made meanwhile wait for its answer in one more", async () => {
  const post = openPost();
  const bodies = addHeap(post.world);
  await post.reachWorker();
  for (const body of bodies) {
    post.world.applyImpulse(body, [0, 1, 0]);
    await post.reachWorker();
  }
  expect(post.batches()).toHaveLength(1);
  await post.exchange();
  expect(post.batches()).toHaveLength(2);
});

test("a place holds against an older reply, and until its own has come", async () => {
  const post = openPost();
  const { world } = post;
  const body = world.add(ball(1, [0, 10, 0]));
  world.step(30);
  await post.reachWorker();
  expect(placeOf(world, body)).toEqual([0, 10, 0]);
  world.teleport(body, [5, 5, 5]);
  world.step(30);
  await post.reachPage();
  expect(placeOf(world, body)).toEqual([5, 5, 5]);
  await post.reachWorker();
  expect(placeOf(world, body)).toEqual([5, 5, 5]);
  await post.reachPage();
  expect(placeOf(world, body)[1]).toBeLessThan(2);
});

test("it is awake while anything is unanswered, and until reports only then", async () => {
  const post = openPost();
  const { world } = post;
  const reports = [];
  world.add(floor());
  await Promise.all([world.until(2), post.exchange()]);
  expect([world.awake, world.received().pending]).toEqual([false, false]);

  void world.until(3).then((report) => reports.push([report.step, world.received().pending]));
  await post.reachWorker();
  expect([world.awake, world.received().pending, reports]).toEqual([true, true, []]);
  await post.reachPage();
  expect([world.awake, reports]).toEqual([false, [[3, false]]]);
});

test("until gives the checksum of a world on the spot: of the engine's poses, at step 0 too", async () => {
  const post = openPost();
  const worlds = [post.world, localPhysics(rapier).createWorld()];
  for (const world of worlds) addHeap(world);
  for (const step of [0, 200]) {
    const [remote, local] = await Promise.all([...worlds.map((world) => world.until(step)), post.exchange()]);
    expect(remote).toEqual(local);
  }
});

test("a huge frame is cut into bounded batches, and the world's clock never steps between them", async () => {
  const post = openPost(toyEngine);
  const { world } = post;
  world.resume();
  await post.exchange();
  const bodies = Array.from({ length: 5000 }, (_, x) => world.add(ball(1, [x, 0, 0])));
  for (let round = 0; round < 10; round++) {
    await post.reachWorker();
    await post.clock.run(50);
    await post.reachPage();
  }
  const counts = post.batches().map(({ details }) => details.length);
  expect(Math.max(...counts)).toBeLessThanOrEqual(1024);
  expect(placeOf(world, bodies[0])[1]).toBeLessThan(0);
  expect(placeOf(world, bodies[4999])[1]).toBe(placeOf(world, bodies[0])[1]);
});

test("calls past the limit of those that may wait are refused, and taken again later", async () => {
  const post = openPost(toyEngine);
  const body = post.world.add(ball(1));
  const velocity = [1, 0, 0];
  for (let call = 1; call < MAX_WAITING_CALLS; call++) post.world.setVelocity(body, velocity);
  expect(() => post.world.add(ball(1))).toThrow(refusal("queue-full", "add"));
  expect(post.world.count).toBe(1);
  await post.exchange();
  expect(post.world.has(post.world.add(ball(1)))).toBe(true);
});

test("a call that the engine fails is answered with why, the page raises it, and nothing stalls", async () => {
  const post = openPost(toyEngine);
  const { world } = post;
  const refused = world.add({ shape: { type: "cylinder", radius: 1, height: 1 } });
  const kept = world.add(ball(1));
  const reached = expect(world.until(10)).rejects.toEqual(
    refusal("physics-failed", "add", "it has no cylinder"),
  );
  await post.exchange();
  await reached;
  expect([world.has(refused), world.has(kept), world.steps]).toEqual([false, true, 10]);

  world.setGravity([0, 0, 0]);
  const ray = expect(world.raycast({ origin: [0, 0, 0], direction: [1, 0, 0] })).rejects.toEqual(
    refusal("physics-failed", "raycast"),
  );
  await post.exchange();
  await ray;
  expect(() => world.received()).toThrow(refusal("physics-failed", "setGravity"));
  expect(world.received()).toMatchObject({ pending: false });
  expect((await Promise.all([world.until(20), post.exchange()]))[0].step).toBe(20);
});

test("a step of the world's own that fails pauses it, and is raised once", async () => {
  const engine = sabotaged("step", () => {
    throw new Error("out of cheese");
  });
  const post = openPost(engine);
  const local = new LocalWorld(engine, settleWorld(), post.clock);
  for (const world of [post.world, local]) world.resume();
  await post.exchange();
  await post.clock.run(200);
  await post.exchange();
  for (const world of [post.world, local]) {
    expect(() => world.received()).toThrow(refusal("physics-failed", "step", "out of cheese"));
    expect([world.paused, world.received().collisions]).toEqual([true, []]);
  }
});

test.each([
  [
    "traps",
    () => openPost(sabotaged("step", () => new WebAssembly.Instance(TRAP).exports.f())),
    () => {},
    /worlds are lost/,
  ],
  [
    "fails to load",
    () => openPost(null),
    ({ server }) => server.failToLoad(new Error("no bytes")),
    /loaded \(no bytes\)/,
  ],
  [
    "is in a worker that crashes",
    () => openPost(null),
    ({ listeners }) => listeners.error({ message: "oops" }),
    /crashed: oops/,
  ],
])("when the engine %s, all that waits is rejected, in every world", async (_, open, strike, words) => {
  const post = open();
  const other = post.host.createWorld();
  const waits = [post.world.until(5), other.until(5)].map((wait) => expect(wait).rejects.toThrow(words));
  await post.reachWorker();
  strike(post);
  await post.exchange();
  await Promise.all(waits);
  expect(() => other.add(ball(1))).toThrow(words);
  expect(() => post.host.createWorld()).toThrow(words);
});

/** A module whose one function is `unreachable`. */
const TRAP = new WebAssembly.Module(
  Uint8Array.of(
    0,
    97,
    115,
    109,
    1,
    0,
    0,
    0,
    1,
    4,
    1,
    96,
    0,
    0,
    3,
    2,
    1,
    0,
    7,
    5,
    1,
    1,
    102,
    0,
    0,
    10,
    5,
    1,
    3,
    0,
    0,
    11,
  ),
);

test("a stall is dropped, not raced through, and a short one is made up", async () => {
  const post = openPost(toyEngine);
  post.world.resume();
  await post.exchange();
  await post.clock.run(1001);
  expect(post.world.steps).toBe(60);
  post.clock.time += 50;
  await post.clock.run(950);
  expect(post.world.steps).toBe(120);
  post.clock.time += 120_000;
  await post.clock.run(1001);
  expect(post.world.steps).toBe(181);
});

test("a long run by hand lets the thread's other worlds step meanwhile", async () => {
  const post = openPost(toyEngine);
  const other = post.host.createWorld();
  const order = [];
  const waits = [
    post.world.until(5000).then(() => order.push("long")),
    other.until(1).then(() => order.push("short")),
  ];
  await Promise.all([...waits, post.exchange()]);
  expect(order).toEqual(["short", "long"]);
});

test("sleeping bodies are neither read nor sent", async () => {
  let reads = 0;
  const counted = {
    ...rapier,
    createSolver(...given) {
      const solver = rapier.createSolver(...given);
      const read = solver.read.bind(solver);
      return Object.assign(solver, { read: (...parameters) => void (read(...parameters) ?? reads++) });
    },
  };
  const post = openPost(counted);
  post.world.add(floor());
  post.world.addMany(ball(0.4), {
    positions: Array.from({ length: 900 }, (_, at) => [(at / 3) % 20, 0.4, Math.floor(at / 60)][at % 3]),
  });
  post.world.step(200);
  post.world.add(ball(1, [0, 900, 0]));
  post.world.resume();
  await post.exchange();
  reads = 0;
  await post.clock.run(1001);
  expect([reads, post.toPage]).toEqual([60, []]);
});

test("for a page that does not listen, news coalesces and collisions are capped", async () => {
  const storm = sabotaged("step", ({ touch }) => {
    for (let count = 0; count < 2000; count++) touch(0, 1, false, count % 2 === 0);
  });
  const post = openPost(storm);
  post.world.addMany(ball(1), { positions: [0, 0, 0, 1, 0, 0] });
  post.world.resume();
  await post.exchange();
  await post.clock.run(1001);
  expect(post.toPage).toHaveLength(1);
  await post.exchange();
  const { collisions, dropped } = post.world.received();
  expect([collisions.length, dropped]).toEqual([MAX_WAITING_COLLISIONS, 120_000 - MAX_WAITING_COLLISIONS]);
});
