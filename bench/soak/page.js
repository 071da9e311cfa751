// Every kind of thread at work in one page, with things being added and removed on each frame.

import { BoxGeometry, MeshNormalMaterial } from "three/webgpu";
import { openGuests } from "../../src/main/guests/index.ts";
import { createRuntime } from "../../src/main/index.ts";
import { openSimulation } from "../../src/main/lockstep/index.ts";
import { openNavigation } from "../../src/main/nav/index.ts";
import { connectZone } from "../../src/main/net/index.ts";
import { createOperatorView } from "../../src/main/operator/index.ts";
import { openPhysics } from "../../src/main/physics/index.ts";
import { openPlanner } from "../../src/main/planner/index.ts";

const FRAME_MS = 250;
const look = { geometry: new BoxGeometry(), material: new MeshNormalMaterial() };
const done = { spawned: 0, zoneSpawns: 0, peerJoins: 0, collisions: 0, arrivals: 0, plans: 0, guestCalls: 0 };
const errors = [];

/** Returns a function that adds one thing, and removes the oldest once there are `count`. */
function turnover(count, add, remove) {
  const living = [];
  return async () => {
    living.push(await add(done.spawned++));
    if (living.length > count) remove(living.shift());
  };
}

async function inZone(runtime, url) {
  const zone = await connectZone(runtime, url, { transport: "webtransport" });
  for (const name of ["npc", "player", "prop", "effect", "asset"]) zone.draw(name, look);
  zone.on("entities", ({ spawned }) => {
    done.zoneSpawns += spawned.length;
  });
  await zone.whenLive();
  await createOperatorView(runtime, { zones: [zone], sound: false });
  const player = zone.play();
  return async () => {
    player.move.randomDirection();
    if (player.id !== null) await Promise.all([zone.send("hello"), player.addKnot(1, 0xffffffff)]);
  };
}

async function inLockstep(runtime, relay) {
  const worker = () => new Worker(new URL("./game.js", import.meta.url), { type: "module" });
  const game = await openSimulation(runtime, { relay, worker });
  game.draw(0, look);
  game.on("message", (type) => type === "join" && done.peerJoins++);
  await game.whenPlaying();
  return () => game.send({});
}

async function inPhysics(runtime) {
  const physics = await openPhysics(runtime);
  const { world } = physics;
  physics.draw(0, look);
  physics.on("collision", () => done.collisions++);
  world.add({ type: "static", shape: { type: "box", size: [40, 1, 40] } });
  const crate = { shape: { type: "box", size: [1, 1, 1] }, events: true, look: { class: 0 } };
  const drop = (number) => world.add({ ...crate, position: [2 * (number % 5), 3, 0] });
  const replace = turnover(12, drop, (body) => world.remove(body));
  return () => Promise.all([replace(), world.raycast({ origin: [0, 9, 0], direction: [0, -1, 0] })]);
}

async function inCrowd(runtime) {
  const mesh = await (await openNavigation(runtime, { stepSeconds: 0.1 })).load("/town.nav");
  const crowd = await mesh.createCrowd({ speed: 6 });
  crowd.draw(0, look);
  crowd.on("arrive", () => done.arrivals++);
  async function enter(seed) {
    const [from, to] = await Promise.all([mesh.randomPoint({ seed }), mesh.randomPoint({ seed: seed + 1 })]);
    await mesh.findPath(from, to);
    const agent = crowd.add(from);
    crowd.wander(agent, { around: from, radius: 8 });
    return agent;
  }
  return turnover(24, enter, (agent) => crowd.remove(agent));
}

async function inPlanner(runtime) {
  const domain = await (await openPlanner(runtime)).load("/guard.jsonld");
  const act = (step) => step.wait(0.2);
  const actions = { walk_to: act, take_key: () => false, ask_for_key: act, unlock_gate: act };
  const guards = domain.createExecutor({ actions });
  guards.on("plan", () => done.plans++);
  const replace = turnover(
    24,
    (number) => guards.add(number, { repeat: true }),
    (agent) => agent.dispose(),
  );
  return () => Promise.all([replace(), domain.plan({ details: true })]);
}

async function inSandbox(runtime) {
  const guests = await openGuests(runtime);
  guests.draw(0, look);
  const program = await guests.load("/work.elf");
  async function spawn(number) {
    const guest = await program.spawn({ properties: { position: { x: 2 + (number % 9), y: 0, z: 0 } } });
    await guest.call("measure", `guest ${number}`);
    done.guestCalls++;
    return guest;
  }
  return turnover(12, spawn, (guest) => guest.dispose());
}

globalThis.bench = {
  async start({ zone, relay }) {
    const canvas = document.querySelector("canvas");
    const runtime = await createRuntime({ canvas, antialias: false, frameBudgetMs: false });
    runtime.on("error", ({ message }) => errors.push(message));
    const chores = await Promise.all([
      inZone(runtime, zone),
      inLockstep(runtime, relay),
      ...[inPhysics, inCrowd, inPlanner, inSandbox].map((open) => open(runtime)),
    ]);
    setInterval(() => {
      for (const chore of chores) Promise.try(chore).catch(({ message }) => errors.push(message));
      runtime.update();
      runtime.render();
    }, FRAME_MS);
  },
  read: () => ({ done, errors: errors.splice(0) }),
};
