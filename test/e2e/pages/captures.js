// A page that puts each kind of thread to work. Nothing here is arranged for being captured.

import { createRuntime } from "../../../src/main/index.ts";
import { openSimulation } from "../../../src/main/lockstep/index.ts";
import { openNavigation } from "../../../src/main/nav/index.ts";
import { connectZone } from "../../../src/main/net/index.ts";
import { openPhysics } from "../../../src/main/physics/index.ts";
import { openPlanner } from "../../../src/main/planner/index.ts";
import { captureThread } from "../../../src/main/profiler/index.ts";
import { rerunCapture } from "../../../src/main/profiler/reruns/index.ts";
import { connectStream } from "../../../src/main/stream/index.ts";
import { SteeringCells } from "../../../src/shared/steering.ts";
import { GUARD } from "../../support/domains.js";
import { addHeap } from "../../support/physics/scenes.js";

const brawlWorker = () => new Worker(new URL("./brawl-worker.js", import.meta.url), { type: "module" });
const pause = () => new Promise((resolve) => setTimeout(resolve, 20));

/** Each opens a feature, and gives `act`, which does a little, and `progress`, which grows as the thread works. */
const SCENES = {
  async zone(runtime, url) {
    const zone = await connectZone(runtime, url, { token: "hunter2" });
    const player = zone.play();
    const live = new Set();
    zone.on("entities", ({ removed, spawned }) => {
      for (const id of removed) live.delete(id);
      for (const { id } of spawned) live.add(id);
    });
    const act = () => player.move.set(Math.random() - 0.5, 0, Math.random() - 0.5);
    const isSound = () => zone.status.state === "live" && live.size === zone.count && live.has(player.id);
    return { act, isSound, progress: async () => (await zone.stats()).datagrams };
  },

  async stream(runtime, url) {
    const stream = await connectStream(runtime, url, { token: "hunter2" });
    return {
      act() {},
      progress: () => stream.frame?.ordinal ?? 0,
      isSound: () => stream.frame?.instances === 1,
    };
  },

  async physics(runtime) {
    const { world } = await openPhysics(runtime);
    const bodies = addHeap(world);
    const character = world.addCharacter({ position: [5, 0, 5] });
    const { velocity, feet } = new SteeringCells(world.steering(character));
    function act() {
      world.applyImpulse(bodies[3], [0, Math.random(), 0]);
      velocity.write({ x: Math.random(), y: 0, z: 0 });
      void world.raycast({ origin: [0, 50, 0], direction: [0, -1, 0] });
    }
    const place = { x: 0 };
    return {
      act,
      progress: () => world.steps / 2,
      isSound: () => feet.read(place) && place.x > 5 && world.pose(bodies[29]).position.y < 29,
    };
  },

  async game(runtime, relay) {
    const game = await openSimulation(runtime, { worker: brawlWorker, relay, token: "hunter2" });
    await game.whenPlaying();
    const isSound = async () => game.status.state === "playing" && (await game.state()).throws.get(1) > 0;
    return { act: () => game.send({ speed: 9 * Math.random() }), progress: () => game.steps / 3, isSound };
  },

  async nav(runtime, bytes) {
    const mesh = await (await openNavigation(runtime)).load(Uint8Array.from(bytes));
    const crowd = await mesh.createCrowd();
    for (let agent = 0; agent < 20; agent++)
      crowd.moveTo(crowd.add([-8 + 0.3 * agent, 0, 2]), [6, 0, 0.2 * agent]);
    let paths = 0;
    const act = () => mesh.findPath([-6, 0, 4 * Math.random()], [6, 0, 0]).then(() => paths++);
    return { act, progress: () => paths, isSound: () => crowd.count === 20 };
  },

  async planner(runtime) {
    const domain = await (await openPlanner(runtime)).load(GUARD);
    const actions = Object.keys(GUARD.actions).map((name) => [name, (step) => step.wait(0.01)]);
    const executor = domain.createExecutor({ actions: Object.fromEntries(actions) });
    const guards = Array.from({ length: 5 }, (_, index) => executor.add(index));
    let plans = 0;
    executor.on("plan", () => plans++);
    const act = () => guards[plans % 5].replan({ state: { at: { key: `room ${Math.random()}` } } });
    return { act, progress: () => plans, isSound: () => guards.every(({ status }) => status !== "stuck") };
  },
};

async function work(runtime, scene, amount) {
  const goal = (await scene.progress()) + amount;
  while ((await scene.progress()) < goal || !(await scene.isSound())) {
    await scene.act();
    runtime.update();
    await pause();
  }
}

Object.assign(globalThis, {
  async capture({ scene: name, given, thread, isMidRun, backend = "webgl2" }) {
    const canvas = document.createElement("canvas");
    document.querySelector("canvas").replaceWith(canvas);
    const runtime = await createRuntime({ canvas, backend, antialias: false });
    const errors = [];
    runtime.on("error", ({ message }) => errors.push(message));
    let capture = isMidRun ? undefined : captureThread(thread, { runtime });
    const scene = await SCENES[name](runtime, given);
    if (isMidRun) await work(runtime, scene, 20);
    capture ??= captureThread(thread, { runtime });
    await capture.started;
    await work(runtime, scene, 30);
    const [bytes, again] = await Promise.all([capture.stop(), capture.stop()]);
    if (again !== bytes) errors.push("A second stop gave other bytes.");
    await runtime.dispose();
    return { errors, base64: bytes.toBase64() };
  },

  rerun: (base64, { isBrawl, ...options } = {}) =>
    rerunCapture(Uint8Array.fromBase64(base64), { ...options, worker: isBrawl ? brawlWorker : undefined }),

  captureThread,
});
