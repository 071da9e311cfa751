// Workers and servers are killed in mid-run, under one page that must outlive them all.

import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { startRelay, startZone } from "../../src/server/index.ts";
import { startSkein, traceableDeno } from "../node/support/processes.ts";
import { featureFiles } from "../support/feature-files.js";
import { frameBytes, group, placed, square } from "../support/frame-bytes.js";
import { startPlainStreamer } from "../support/plain-streamer.js";
import { closedAfter, openClient } from "./support.js";

/** Each runs in the worker, with what the error must then say. The last two fire no event in the page. */
const DEATHS = {
  throw: [() => void setTimeout(() => null.cheese), "cheese"],
  // A module whose start function is one `unreachable`.
  trap: [
    () =>
      void setTimeout(
        () =>
          new WebAssembly.Instance(
            new WebAssembly.Module(
              Uint8Array.fromHex("0061736d01000000010401600000030201000801000a05010300000b"),
            ),
          ),
      ),
    "unreachable",
  ],
  close: [() => void setTimeout(close), "it was closed or terminated"],
  terminate: [undefined, "it was closed or terminated"],
};
const uncaught = [];
let page;

const run = (action, given) => page.evaluate(action, given);
const soon = (read, given) => expect.poll(() => run(read, given));
const crash = (thread, text = "") =>
  expect.stringMatching(`^worker-crashed: The ${thread} worker crashed: .*${text}`);

beforeAll(async () => {
  const handle = await featureFiles();
  page = await openClient({
    script: "features",
    viewport: { width: 64, height: 64 },
    isShared: true,
    handle,
  });
  page.on("pageerror", ({ stack }) => /cheese|unreachable/.test(stack) || uncaught.push(stack));
  await run(async () => {
    globalThis.errors = [];
    globalThis.runtime = await createRuntime({ canvas: document.querySelector("canvas"), backend: "webgl2" });
    runtime.on("error", ({ code, message }) => errors.push(`${code}: ${message}`));
    setInterval(() => runtime.update(), 100);
    globalThis.outcomeOf = (action) =>
      Promise.try(action).then(
        () => "done",
        ({ code, message }) => `${code}: ${message}`,
      );
    globalThis.opened = [];
    globalThis.keep = async (opening) => opened[opened.push(await opening) - 1];
  });
});
afterEach(async () => {
  await run(() => opened.splice(0).map((feature) => feature.dispose()));
  await expect.poll(() => page.workers()).toEqual([]);
  expect(uncaught.splice(0)).toEqual([]);
});
afterAll(() => page.close());

function terminate(url) {
  [...globalThis[Symbol.for("skein.threads")].threads]
    .find((thread) => thread.url === url)
    .worker.terminate();
}

const dead = new WeakSet();
/** Kills the oldest worker whose file matches, and waits for the page to name it. Returns the error. */
async function kill(file, thread, how) {
  const [die, cause] = DEATHS[how];
  const find = () => page.workers().find((worker) => !dead.has(worker) && file.test(worker.url()));
  await expect.poll(find).toBeDefined();
  const worker = find();
  dead.add(worker);
  await run(() => void errors.splice(0));
  // It may be gone before it has answered.
  if (die) await worker.evaluate(die).catch(() => {});
  else await run(terminate, worker.url());
  await soon(() => errors).toContainEqual(crash(thread, cause));
  const shown = await page.getByRole("alert").allTextContents();
  expect(shown).toContainEqual(expect.stringContaining(`The ${thread} worker crashed`));
  return run(() => errors.find((error) => error.startsWith("worker-crashed")));
}

test("a zone's net worker and the overlay start again with all that they were told, but not for ever", async () => {
  const server = closedAfter(await startZone({ port: 0, entities: 20, avatars: 2 }));
  await run(async (url) => {
    globalThis.zone = await keep(connectZone(runtime, url));
    globalThis.people = drawAvatars(zone);
    globalThis.player = zone.play();
    globalThis.view = await keep(createOperatorView(runtime, { zones: [zone], sound: false }));
    globalThis.known = [];
    zone.on("entities", ({ removed, spawned }) => {
      known = [...known.filter((id) => !removed.includes(id)), ...spawned.map(({ id }) => id)];
    });
  }, server.shardsUrl);
  const isWhole = async () => {
    const nearest = await view.overlay.nearest(zone.pose(player.id ?? 0)?.position ?? view.pivot);
    const isListed = known.length === zone.count && known.includes(player.id);
    return zone.count > 20 && people.count === 2 && isListed && nearest?.id === player.id;
  };
  await soon(isWhole).toBe(true);

  for (const how of ["throw", "close"]) {
    const former = await run(() => player.id);
    // Or the former avatar, which lingers, would be as near.
    await run(() => void player.move.randomDirection());
    expect(await kill(/net\./, "net", how)).toContain("Skein starts it again");
    await soon(() => player.id).toSatisfy((id) => id !== null && id !== former);
    await kill(/overlay/, "overlay", how);
    await soon(isWhole).toBe(true);
  }
  expect(await run(() => view.overlay.container.querySelectorAll("canvas").length)).toBe(1);

  // Time stands still, so that a slow machine too has all these within a minute.
  await run(() => {
    const frozen = performance.now();
    performance.now = () => frozen;
  });
  let deaths = 0;
  for (
    ;
    await run(() =>
      zone.stats().then(
        () => true,
        () => false,
      ),
    );
    deaths++
  ) {
    expect(deaths).toBeLessThan(4);
    await kill(/net\./, "net", "throw");
  }
  await run(() => delete performance.now);
  expect(await run(() => [zone.status.state, errors.at(-1)])).toEqual([
    "closed",
    crash("net", "keeps crashing"),
  ]);
});

test("a stream's net worker starts again", async () => {
  const frame = { resources: { meshes: [square(1)] }, groups: [group(1, [placed()])] };
  const first = closedAfter(await startPlainStreamer({ greeting: [frameBytes({ id: 1, ...frame })] }));
  await run(async (url) => {
    globalThis.stream = await keep(connectStream(runtime, url));
  }, first.url);
  for (const [id, how] of [
    [2, "throw"],
    [3, "terminate"],
  ]) {
    await soon(() => stream.frame?.instances).toBe(1);
    await kill(/stream/, "net", how);
    await soon(() => stream.frame.id).toBe(1);
    await soon(() => stream.status.state).toBe("live");
    first.send(frameBytes({ id, ...frame }));
    await soon(() => stream.frame.id).toBe(id);
  }
});

test("a lockstep peer is the same player in the same game after either of its workers dies", async () => {
  const relay = closedAfter(await startRelay({ port: 0, evictAfterSeconds: 60 }));
  await run(async (relay) => {
    globalThis.games = [];
    while (games.length < 2) {
      games.push(await keep(openSimulation(runtime, { relay, worker: brawlWorker })));
      await games.at(-1).whenPlaying();
      games.at(-1).send({ speed: 5 });
    }
  }, relay.shardsUrl);
  const throws = () =>
    Promise.all(games.map(async (game) => [...((await game.state())?.throws ?? [])].sort().join(" ")));
  await soon(throws).toEqual(["1,1 2,1", "1,1 2,1"]);

  // The oldest worker is always the other peer's.
  const deaths = [
    [/brawl/, "physics", "trap", 0, "1,2 2,1"],
    [/brawl/, "physics", "close", 1, "1,2 2,2"],
    [/relay/, "net", "throw", 0, "1,3 2,2"],
    [/relay/, "net", "close", 1, "1,3 2,3"],
  ];
  for (const [file, thread, how, peer, expected] of deaths) {
    await kill(file, thread, how);
    const agreed = await run((peer) => games[peer].status.checksAgreed, peer);
    await soon((peer) => games[peer].status.checksAgreed, peer).toSatisfy((now) => now > 0 && now !== agreed);
    await soon((peer) => games[peer].send({ speed: 5 }), peer).toBe(true);
    await soon(throws).toEqual([expected, expected]);
  }
  expect(await run(() => games.map(({ status, count }) => [status.checksFailed, count]))).toEqual([
    [0, 28],
    [0, 28],
  ]);
});

test("a nav worker gets its meshes and routes back, and its walkers fail", async () => {
  await run(async () => {
    globalThis.mesh = await (await keep(openNavigation(runtime))).load("/level.nav");
    globalThis.ends = [await mesh.randomPoint({ seed: 1 }), await mesh.randomPoint({ seed: 2 })];
    for (const name of mesh.routeGroups) mesh.setRouteEnabled(name, !mesh.isRouteEnabled(name));
  });
  const query = () => Promise.all([mesh.findPath(...ends), mesh.randomPoints(20, { seed: 3 }).then(String)]);
  const before = await run(query);
  expect(before[0].revision).toBeGreaterThan(0);
  for (const how of ["trap", "close"]) {
    await run(async () => {
      globalThis.crowd = await mesh.createCrowd({ speed: 0.01 });
      globalThis.failures = [];
      crowd.on("fail", ({ reason }) => failures.push(reason));
      crowd.moveTo(crowd.add(ends[0]), ends[1]);
      crowd.on("fail", () => {
        globalThis.askedAtOnce = mesh.findPath(...ends);
        globalThis.madeAtOnce = mesh.createCrowd();
      });
    });
    expect(await kill(/nav/, "nav", how)).toContain("crowds and agents are lost");
    expect(await run(() => askedAtOnce)).toEqual(before[0]);
    expect(await run(() => outcomeOf(async () => (await madeAtOnce).add(ends[0])))).toBe("done");
    expect(await run(query)).toEqual(before);
    expect(await run(async () => [failures, await outcomeOf(() => crowd.add(ends[0]))])).toEqual([
      ["crashed"],
      crash("nav"),
    ]);
  }
});

test("the planner gets its domains back, and its agents end", async () => {
  await run(async () => {
    globalThis.domain = await (await keep(openPlanner(runtime))).load(GUARD);
  });
  const before = await run(() => domain.plan());
  for (const how of ["throw", "close"]) {
    await run(() => {
      const actions = Object.keys(GUARD.actions).map((name) => [name, (step) => step.wait(1000)]);
      globalThis.guard = domain.createExecutor({ actions: Object.fromEntries(actions) }).add();
    });
    await soon(() => guard.status).toBe("acting");
    await kill(/script/, "script", how);
    expect(await run(async () => [guard.status, await domain.plan()])).toEqual(["disposed", before]);
  }
});

test("a pool's worker is replaced, without its worlds", async () => {
  await run(async () => {
    globalThis.pool = await keep(startPhysicsPool({ workers: 1 }));
  });
  for (const how of ["trap", "close"]) {
    await run(async () => {
      const { world } = await keep(openPhysics(runtime, { host: pool, paused: true }));
      globalThis.waiting = outcomeOf(() => world.until(2 ** 31 - 1));
    });
    await kill(/rapier/, "physics", how);
    expect(await run(() => waiting)).toEqual(crash("physics", "worlds are lost"));
  }
  expect(await run(async () => (await pool.createWorld().until(3)).step)).toBe(3);
});

/** Each opens its feature, and leaves a call `waiting`. */
const LOST_FOR_GOOD = {
  "a physics world": [
    /rapier/,
    "physics",
    async () => {
      const { world } = await keep(openPhysics(runtime, { paused: true }));
      globalThis.waiting = outcomeOf(() => world.until(2 ** 31 - 1));
    },
  ],
  "a game that is played alone": [
    /brawl/,
    "physics",
    async () => {
      const game = await keep(openSimulation(runtime, { worker: brawlWorker }));
      globalThis.waiting = outcomeOf(() => game.step(2 ** 30));
    },
  ],
  guests: [
    /guests/,
    "guests",
    async () => {
      const guest = await (await (await keep(openGuests(runtime))).load("/guest.elf")).spawn({
        maxInstructions: 1e15,
        properties: { position: { x: 1, y: 0, z: 0 } },
      });
      globalThis.waiting = outcomeOf(() => guest.call("work", 0, 1e7));
    },
  ],
  "a channel": [
    /producer/,
    "ants",
    async () => {
      const ants = await keep(openChannel(runtime, { worker: producerWorker, name: "ants" }));
      globalThis.waiting = outcomeOf(() => ants.call("hang"));
    },
  ],
  "an importer": [/gltf/, "gltf", startImport],
  "a decoder": [/draco/, "draco", startImport],
};

/** The decoder is never asked for more than to connect, so the load stays under way. */
async function startImport() {
  const { promise: isUnderWay, resolve } = Promise.withResolvers();
  function worker() {
    const real = draco.worker();
    const { postMessage } = real;
    real.postMessage = (message, transfer) =>
      transfer?.length ? resolve() : postMessage.call(real, message, transfer);
    return real;
  }
  globalThis.waiting = outcomeOf(() =>
    loadModel(runtime, "/model.glb", { importers: [gltf], decoders: [{ ...draco, worker }] }),
  );
  await isUnderWay;
}

test.each(Object.keys(LOST_FOR_GOOD))(
  "%s is lost with its worker, and a new one can be opened",
  async (name) => {
    const [file, thread, open] = LOST_FOR_GOOD[name];
    for (const how of ["trap", name === "a channel" ? "terminate" : "close"]) {
      await run(open);
      const error = await kill(file, thread, how);
      expect([error, await run(() => waiting)]).toEqual([crash(thread, "lost. Open a new one"), error]);
    }
  },
);

test("pages are told when the gateway or the relay is killed, and come back when it does", async () => {
  const deno = traceableDeno();
  const start = (port) => startSkein(["relay", "--json", "--port", port], { env: { SKEIN_DENO: deno.path } });
  const first = start("0");
  const { shardsUrl } = await first.ready();
  await run(async (relay) => {
    globalThis.game = await keep(
      openSimulation(runtime, { relay, worker: brawlWorker, transport: "webtransport" }),
    );
    await game.whenPlaying();
    game.send({ speed: 5 });
    errors.splice(0);
  }, shardsUrl);
  const seen = async () => [game.status.state, (await game.state()).throws.size, errors.length > 0];
  await soon(seen).toEqual(["playing", 1, false]);

  process.kill(deno.pids()[0], "SIGKILL");
  await soon(() => errors).toContainEqual(expect.stringMatching(/^connection-lost: .*relay is running/));
  await soon(seen).toEqual(["playing", 1, true]);
  expect(first.output.stderr).toContain("The WebTransport gateway stopped (SIGKILL)");

  await run(() => void errors.splice(0));
  first.child.kill("SIGKILL");
  await soon(() => errors).toContainEqual(expect.stringContaining("No relay was found"));
  await start(new URL(shardsUrl).port).ready();
  // A relay keeps nothing on disk, so it is a new game.
  await soon(seen).toEqual(["playing", 0, true]);
});
