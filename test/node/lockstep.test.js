import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { SimulationBoard } from "../../src/shared/simulation/contract.ts";
import { decodeReplay } from "../../src/shared/simulation/replay-file.ts";
import { loadRapier, playReplay } from "../../src/workers/physics/local/index.ts";
import { spawnEel } from "../support/guests/eels.js";
import { brawl, flipOneBit } from "../support/physics/brawl-simulation.js";
import { toyEngine } from "../support/physics/toy-engine.js";
import { Rig } from "./support/lockstep-rig.js";

const engine = await loadRapier();
const ROUGH = { loss: 0.05, delayMs: 50, jitterMs: 20, reorder: 0.05 };

async function startGame(modules, options = { link: ROUGH }, settings = {}) {
  const rig = new Rig(engine, options);
  const peers = [];
  for (const module of modules) {
    peers.push(rig.join(module, settings));
    await rig.clock.runUntil(() => peers.at(-1).status.state === "playing");
  }
  return { rig, clock: rig.clock, peers };
}

/** Every one of them agrees with another on the next three checks, and has not failed more than `failed`. */
async function expectInStep({ rig }, peers, failed = peers.map(() => 0)) {
  const before = peers.map(({ status }) => status.checksAgreed);
  await rig.play(peers, 4);
  expect(peers.map(({ status }, at) => status.checksAgreed - before[at] >= 3)).toEqual(peers.map(() => true));
  expect(peers.map(({ status }) => status.checksFailed)).toEqual(failed);
  expect(peers.flatMap(({ errors }) => errors)).toEqual([]);
}

test("four peers agree on every check over a rough link, and each input arrives once, as its sender's", async () => {
  const { rig, clock, peers } = await startGame([brawl(), brawl(), brawl(), brawl()]);
  await rig.play(peers.slice(1), 10);
  await clock.run(1000);
  for (const peer of peers) {
    expect(peer.status).toMatchObject({ players: [1, 2, 3, 4], checksFailed: 0 });
    expect(peer.status.checksAgreed).toBeGreaterThanOrEqual(10);
    expect(Object.fromEntries(peer.state.throws)).toEqual({ 2: 40, 3: 40, 4: 40 });
    expect(peer.messages).toEqual(peers[0].messages);
    expect(peer.table.count).toBe(22 + 12);
  }
  expect(peers.map(({ status }) => status.player)).toEqual([1, 2, 3, 4]);
  expect(rig.door.rejected).toBe(0);
});

test("a peer that plays alone has no one to agree with", async () => {
  const { rig, peers } = await startGame([brawl()]);
  await rig.play(peers, 3);
  expect(peers[0].steps).toBeGreaterThan(170);
  expect(peers[0].status.checksAgreed).toBe(0);
});

test("a peer that joins as the pusher hits the stack matches at every step to 360, and has the module's state", async () => {
  const game = await startGame([brawl()], { link: { delayMs: 10 } });
  const [first] = game.peers;
  first.send({ speed: 9 });
  await game.clock.runUntil(() => first.steps >= 88);
  const late = game.rig.join(brawl(), { record: true });
  await game.clock.runUntil(() => late.steps >= 380);

  const [{ first: joinedAt }] = decodeReplay(late.api.stopRecording()).segments;
  expect(joinedAt).toBeGreaterThanOrEqual(88);
  expect(joinedAt).toBeLessThan(100);
  // A check covers every step since the last.
  expect(late.status).toMatchObject({ checksAgreed: 5, checksFailed: 0 });
  expect(late.states).toEqual(["connecting", "joining", "playing"]);
  expect(late.state.throws.get(1)).toBe(1);
});

test("a planted one-bit difference is named by its step and body, and repaired", async () => {
  let planted;
  const tamper = (world, { state }) => {
    if (world.steps !== 202 || planted) return;
    planted = state.stack[5];
    flipOneBit(world, planted);
  };
  const game = await startGame([brawl({ tamper }), brawl(), brawl()], { link: ROUGH }, { record: true });
  const [faulty] = game.peers;
  await game.rig.play(game.peers, 6);
  for (const { mismatches } of game.peers) {
    expect(mismatches).toEqual([
      { player: 1, step: 203, bodies: expect.arrayContaining([planted]), state: false },
    ]);
  }
  expect(faulty.states).toContain("repairing");
  await expectInStep(game, game.peers, [1, 0, 0]);
  // Its recording leaves out the checks that it got wrong, and is true to the game.
  const report = await playReplay(brawl(), faulty.api.stopRecording());
  expect(report).toMatchObject({ matched: report.checks, firstMismatch: null });
  expect(report.checks).toBeGreaterThan(6);
});

test("a faulty peer is outvoted even when it is the oldest, and far the quickest", async () => {
  let isPlanted = false;
  const tamper = (world, { state }) => {
    if (world.steps === 100 && !isPlanted) flipOneBit(world, state.stack[5]);
    isPlanted ||= world.steps === 100;
  };
  const game = await startGame([brawl({ tamper }), brawl(), brawl()], { link: {} });
  const slow = game.peers.slice(1);
  for (const peer of slow) peer.freeze();
  await game.clock.run(8000);
  for (const peer of slow) peer.thaw();
  await game.clock.run(2000);
  await expectInStep(game, game.peers, [1, 0, 0]);
});

test("a difference in the module's own state is named as that; of two peers, the older stands", async () => {
  let isPlanted = false;
  const tamper = (world, { state }) => {
    if (world.steps === 130 && !isPlanted) state.visits++;
    isPlanted ||= world.steps === 130;
  };
  const game = await startGame([brawl(), brawl({ tamper })]);
  await game.rig.play(game.peers, 5);
  expect(game.peers[0].mismatches).toEqual([{ player: 2, step: 131, bodies: [], state: true }]);
  await expectInStep(game, game.peers, [0, 1]);
});

test("a peer that dies silently, even the oldest, never stalls the others, and is seen to leave", async () => {
  const game = await startGame([brawl(), brawl(), brawl()]);
  const [victim, ...rest] = game.peers;
  victim.freeze();
  victim.isCutOff = true;
  for (let second = 0; second < 6; second++) {
    const before = rest[0].steps;
    await game.rig.play(rest, 1);
    expect(rest[0].steps - before).toBeGreaterThan(50);
  }
  expect(rest[0].status.players).toEqual([2, 3]);
  expect(rest[1].state.log).toContain("leave 1");
  await expectInStep(game, rest);
});

test("a peer whose thread stalls for ten seconds holds no one up, then catches up in slices and says so", async () => {
  const game = await startGame([brawl(), brawl()]);
  const [steady, stalled] = game.peers;
  stalled.freeze();
  await game.rig.play([steady], 10);
  expect(steady.steps).toBeGreaterThan(600);
  stalled.thaw();
  await game.clock.run(200);
  expect(Math.abs(stalled.steps - steady.steps)).toBeLessThan(20);
  expect(stalled.states.slice(-2)).toEqual(["catching-up", "playing"]);
  await expectInStep(game, game.peers);
});

test("a joiner turns to another peer when the first that is asked never gives its snapshot", async () => {
  const game = await startGame([brawl(), brawl()], { link: {} });
  game.peers[0].freeze();
  const late = game.rig.join(brawl());
  await game.clock.runUntil(() => late.status.state === "playing", 6000);
  await expectInStep(game, [game.peers[1], late]);
});

test("a peer that loses its link comes back as the same player, and a lone one to its own game", async () => {
  for (const count of [2, 1]) {
    const game = await startGame(Array.from({ length: count }, () => brawl()));
    const [peer] = game.peers;
    await game.rig.play(game.peers, 2);
    peer.isCutOff = true;
    await game.clock.run(8000);
    peer.isCutOff = false;
    await game.clock.runUntil(
      () =>
        peer.status.state === "playing" &&
        peer.state.log.at(-1) === "join 1" &&
        peer.state.log.includes("leave 1"),
    );
    expect([peer.status.player, peer.state.throws.get(1) >= 7]).toEqual([1, true]);
    expect(peer.states).not.toContain("joining");
    if (count === 2) await expectInStep(game, game.peers);
  }
});

test("when the relay restarts, or no one is left to give a snapshot, a new game starts", async () => {
  const game = await startGame([brawl(), brawl()]);
  await game.rig.play(game.peers, 3);
  game.rig.restartRelay();
  await game.clock.run(2000);
  expect(game.peers.map(({ state }) => state.throws.size)).toEqual([0, 0]);
  await expectInStep(game, game.peers);

  for (const peer of game.peers) {
    peer.freeze();
    peer.isCutOff = true;
  }
  const late = game.rig.join(brawl());
  await game.clock.runUntil(() => late.status.state === "playing" && late.steps > 30, 10_000);
  expect(late.state.throws.size).toBe(0);
});

test("input delay follows the link: it grows with jitter, and shrinks again", async () => {
  const { rig, peers } = await startGame([brawl({ crates: 4 })], { link: { delayMs: 20 } });
  const measure = async (link) => {
    rig.setLink(link);
    await rig.play(peers, 6);
    return {
      delay: peers[0].board[SimulationBoard.inputDelayMs],
      buffer: peers[0].board[SimulationBoard.bufferMs],
    };
  };
  const calm = await measure({ delayMs: 20 });
  const rough = await measure({ delayMs: 20, jitterMs: 150 });
  const again = await measure({ delayMs: 20 });
  expect([calm.buffer, again.buffer].map((buffer) => buffer < 10)).toEqual([true, true]);
  expect(rough.buffer).toBeGreaterThan(60);
  // There and back, and at most a turn's wait.
  for (const { delay } of [calm, again]) expect(delay >= 40 && delay <= 100).toBe(true);
});

test("a module that throws on an input is reported, and the game goes on in step", async () => {
  const game = await startGame([brawl(), brawl()]);
  game.peers[1].send({ fail: true });
  await game.clock.run(1000);
  for (const { errors } of game.peers) {
    expect(errors.splice(0)).toMatchObject([
      {
        code: "simulation-failed",
        message: expect.stringMatching(/step of "brawl" failed at step \d+: asked to/),
      },
    ]);
  }
  await expectInStep(game, game.peers);
});

test("a peer with another version, build or processor, or one too many, is told which", async () => {
  const { rig, clock, peers } = await startGame([brawl(), brawl()], { maxPeers: 2 });
  const rounder = {
    ...engine,
    createSolver: (gravity, seconds) => engine.createSolver({ ...gravity, y: gravity.y * 1.000001 }, seconds),
  };
  const strangers = [
    [rig.join(brawl({ version: 2 })), "wrong-simulation", /version 1 of "brawl", not version 2/],
    [
      rig.join(brawl(), { engine: await loadRapier("deterministic") }),
      "wrong-simulation",
      /simd, not on Rapier .* deterministic/,
    ],
    [rig.join(brawl(), { engine: rounder }), "wrong-simulation", /a processor where/],
    [rig.join(brawl()), "zone-full", /full, with 2 peers/],
  ];
  const elsewhere = rig.join(brawl({ version: 2 }), { room: "other" });
  await clock.run(1000);
  for (const [{ status, errors }, code, words] of strangers) {
    expect([status.state, errors]).toMatchObject([
      "refused",
      [{ code, message: expect.stringMatching(words) }],
    ]);
  }
  expect([elsewhere.status.players, peers[0].status.players]).toEqual([[1], [1, 2]]);
});

test("lockstep needs nothing of Rapier", async () => {
  const drops = {
    id: "drops",
    version: 1,
    setup: (world) => void world.add({ type: "static", shape: { type: "box", size: [9, 1, 9] } }),
    step(world, inputs, { random }) {
      for (const _ of inputs)
        world.add({ shape: { type: "sphere", radius: 1 }, position: [0, random.between(5, 50), 0] });
    },
  };
  const rig = new Rig(toyEngine, { link: ROUGH });
  const first = rig.join(drops);
  await rig.play([first], 2);
  const second = rig.join(drops);
  await rig.clock.run(1000);
  await expectInStep({ rig }, [first, second]);
});

test("a guest whose snapshot is in the state stays in step, also for a peer that joins late", async () => {
  const withEel = () => {
    const { head } = spawnEel(readFileSync("examples/swarm/eels/eel.elf"));
    const fresh = head.snapshot();
    return {
      id: "eel",
      version: 1,
      setup: () => ({ guest: fresh, x: 0 }),
      step(_, inputs, { state }) {
        head.restore(state.guest);
        head.call("_physics_process", (1 + inputs.length) / 60);
        Object.assign(state, { guest: head.snapshot(), x: head.node.position.x });
      },
    };
  };
  const game = await startGame([withEel()]);
  await game.rig.play(game.peers, 1);
  const late = game.rig.join(withEel());
  await game.clock.runUntil(() => late.status.state === "playing");
  await expectInStep(game, [...game.peers, late]);
  expect(late.state.x).not.toBe(0);
});
