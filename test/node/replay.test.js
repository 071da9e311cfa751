import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { crc32 } from "../../src/shared/crc32.ts";
import { decodeReplay, encodeReplay } from "../../src/shared/simulation/replay-file.ts";
import { loadRapier, playReplay } from "../../src/workers/physics/local/index.ts";
import { brawl } from "../support/physics/brawl-simulation.js";
import { refusal } from "../support/physics/contract.js";
import { recordBrawl } from "../support/physics/record-brawl.js";
import { TestClock, TestPeer } from "./support/lockstep-rig.js";
import { REPOSITORY, runSkein, temporaryFolder } from "./support/processes.ts";

const engine = await loadRapier();
const MODULE = join(REPOSITORY, "test/support/physics/brawl-simulation.js");
const game = await recordBrawl(engine);

function openPlayer(bytes, module = brawl(), settings = {}) {
  const clock = new TestClock();
  const player = new TestPeer(clock, module, engine).open({ mode: "replay", bytes, ...settings });
  const finish = async (promise) => (await Promise.all([promise, clock.run(0)]))[0];
  return { clock, player, api: player.api, finish };
}

test("a recording matches every check, from the start or from the middle of a game", async () => {
  expect(await playReplay(brawl(), game.fromStart)).toEqual({
    steps: 400,
    checks: 6,
    matched: 6,
    firstMismatch: null,
    notDeterministic: null,
    fault: null,
  });
  expect(await playReplay(brawl(), game.fromMiddle, { selfCheck: true })).toMatchObject({
    steps: 200,
    checks: 4,
    matched: 4,
    notDeterministic: null,
  });
});

test.each(["from-start", "from-middle", "deterministic"])(
  "the version 1 file %s still plays",
  async (name) => {
    const report = await playReplay(brawl(), readFileSync(`test/fixtures/replay-v1-${name}.replay`));
    expect(report).toMatchObject({ matched: name === "from-start" ? 6 : 4, firstMismatch: null });
  },
);

test("a changed input is found at the next check", async () => {
  const replay = decodeReplay(game.fromStart);
  replay.segments[0].inputs.find(([step]) => step > 130)[2] = '{"speed":1}';
  expect(await playReplay(brawl(), encodeReplay(replay))).toMatchObject({ matched: 2, firstMismatch: 180 });
  const { player, api, finish } = openPlayer(encodeReplay(replay));
  await finish(api.seek(400));
  expect(player.errors).toMatchObject([refusal("out-of-step", "step 180")]);
});

test("it plays in time, at any speed, and pauses", async () => {
  const { clock, player, api } = openPlayer(game.fromStart);
  const stepsIn = async (milliseconds) => {
    const before = player.steps;
    await clock.run(milliseconds);
    return player.steps - before;
  };
  expect(await stepsIn(1001)).toBe(60);
  api.setSpeed(0.25);
  expect(await stepsIn(1000)).toBe(15);
  api.setPaused(true);
  expect([await stepsIn(1000), player.status.state]).toEqual([0, "paused"]);
  api.setPaused(false);
  api.setSpeed(4);
  expect(await stepsIn(1001)).toBe(240);
  await clock.run(1000);
  expect(player.status).toMatchObject({ state: "ended", steps: 400, matched: 6 });
  expect(player.messages).toHaveLength(player.state.throws.get(1));
});

test("a seek either way gives the state and the picture that playing there does, and counts each check once", async () => {
  const { player, api, finish } = openPlayer(game.fromStart);
  api.setPaused(true);
  const look = () => {
    const { table, state } = player;
    const places = [...state.stack, ...state.balls].map((body) => {
      const place = { isShown: table.readId(body) };
      table.row.getPosition(place);
      return place;
    });
    return structuredClone({ steps: player.steps, count: table.count, state, places });
  };
  const seen = new Map();
  for (const step of [0, 95, 310, 400]) {
    await finish(api.seek(step));
    seen.set(step, look());
  }
  for (const step of [310, 0, 400, 95]) {
    void api.seek(200);
    await finish(api.seek(step));
    expect(look()).toEqual(seen.get(step));
  }
  await finish(api.stepByHand(1));
  expect([player.steps, player.status.matched, player.messages]).toEqual([96, 6, []]);
});

let hidden = 0;
test.each([
  [
    "Math.random",
    (world, { state }) => world.steps === 70 && world.applyImpulse(state.stack[2], [Math.random(), 0, 0]),
    true,
  ],
  [
    "memory outside its state",
    (world, { state }) => world.steps === 70 && Object.assign(state, { visits: hidden++ }),
    false,
  ],
])("the self-check catches a module that uses %s", async (_, tamper, isBody) => {
  const { notDeterministic } = await playReplay(brawl({ tamper }), game.fromStart, { selfCheck: true });
  expect(notDeterministic).toMatchObject({ step: 71, state: !isBody });
  expect(notDeterministic.bodies.length > 0).toBe(isBody);

  const clock = new TestClock();
  const live = new TestPeer(clock, brawl({ tamper }), engine).open({
    mode: "solo",
    seed: 1,
    selfCheck: true,
  });
  await clock.run(1500);
  expect(live.errors).toMatchObject([refusal("not-deterministic", "brawl", "step 71")]);
});

test("a module is told of state that a snapshot cannot hold, and of calls that are not its own", () => {
  const open = (setup) => () =>
    new TestPeer(new TestClock(), { id: "odd", version: 1, setup, step() {} }, engine).open({
      mode: "solo",
      seed: 1,
    });
  const loop = {};
  loop.loop = loop;
  expect(open(() => ({ list: [{ at: new Date(0) }] }))).toThrow(
    refusal("simulation-failed", "state.list.0.at is a Date"),
  );
  expect(open(() => ({ act() {} }))).toThrow(refusal("simulation-failed", "state.act is a function"));
  expect(open(() => loop)).toThrow(refusal("simulation-failed", "holds itself"));
  expect(open((world) => world.step())).toThrow(
    refusal("simulation-failed", 'setup of "odd"', "step: a simulation module cannot"),
  );
  expect(open(undefined)).toThrow(refusal("bad-argument", "lacks a setup function"));
});

test("any cut or changed byte is refused as what it is", () => {
  const bytes = game.fromMiddle;
  const place = fc.oneof(fc.nat(40), fc.nat(bytes.length - 1));
  fc.assert(
    fc.property(place, fc.integer({ min: 1, max: 255 }), (at, flip) => {
      expect(() => decodeReplay(bytes.subarray(0, at))).toThrow(at === 0 ? /is empty/ : /is cut short/);
      const changed = bytes.slice();
      changed[at] ^= flip;
      expect(() => decodeReplay(changed)).toThrow(
        at < 8 ? /not a Skein replay/ : at < 12 ? /newer|corrupt/ : /is corrupt/,
      );
    }),
    { seed: 7, numRuns: 300 },
  );
});

test("a file that is wrong under a right checksum is refused too, or plays", async () => {
  const bytes = game.fromStart;
  const property = fc.asyncProperty(
    fc.integer({ min: 20, max: bytes.length - 1 }),
    fc.constantFrom(...'09-,[]"x'),
    async (at, text) => {
      const changed = bytes.slice();
      changed[at] = text.charCodeAt(0);
      new DataView(changed.buffer).setInt32(16, crc32(changed.subarray(20)), true);
      await playReplay(brawl({ crates: 4 }), changed).catch((error) =>
        expect(["bad-file", "wrong-simulation"]).toContain(error.code),
      );
    },
  );
  await fc.assert(property, { seed: 7, numRuns: 60 });

  const replay = decodeReplay(game.fromMiddle);
  replay.segments[0].snapshot = replay.segments[0].snapshot.subarray(0, 500);
  await expect(playReplay(brawl(), encodeReplay(replay))).rejects.toEqual(
    refusal("bad-file", "corrupt: its snapshot"),
  );
});

test("skein replay finds the module by itself, and its exit code tells a match from a mismatch", async () => {
  const replay = decodeReplay(game.fromStart);
  replay.segments[0].checks[3][1] = 1;
  const cwd = temporaryFolder({
    "good.replay": game.fromStart,
    "off.replay": encodeReplay(replay),
    "game/simulation.ts": `// defineSimulation "brawl"\nexport * from ${JSON.stringify(MODULE)};\nexport { default } from ${JSON.stringify(MODULE)};`,
  });
  const good = await runSkein(["replay", "good.replay", "--json"], { cwd });
  expect([good.code, JSON.parse(good.stdout)]).toMatchObject([
    0,
    { steps: 400, checks: 6, matched: 6, firstMismatch: null },
  ]);
  const off = await runSkein(["replay", "off.replay"], { cwd });
  expect([off.code, off.stdout]).toEqual([1, expect.stringMatching(/5 of 6 checks matched.\n.*step 240/)]);
});

test("skein replay says what is wrong with a file, with no stack", async () => {
  const newer = game.fromStart.slice();
  newer[8] = 2;
  const other = (changes) => encodeReplay({ ...decodeReplay(game.fromStart), ...changes });
  const cases = {
    "cut.replay": [game.fromStart.subarray(0, 200), /cut.replay is cut short: it has 200 of/],
    "corrupt.replay": [
      game.fromStart.map((byte, at) => (at === 99 ? ~byte : byte)),
      /corrupt.replay is corrupt/,
    ],
    "newer.replay": [newer, /newer.replay is from a newer Skein/],
    "chess.replay": [other({ id: "chess" }), /chess.replay is of the module "chess", not "brawl"/],
    "old.replay": [other({ version: 0 }), /old.replay is of version 0 of "brawl", not version 1/],
  };
  const cwd = temporaryFolder(
    Object.fromEntries(Object.entries(cases).map(([name, [bytes]]) => [name, bytes])),
  );
  const runs = [
    ...Object.entries(cases).map(([name, [, words]]) => [[name, "--module", MODULE], words]),
    [["chess.replay"], /no simulation.ts .* Name the module's file with --module/],
    [["old.replay", "--module", "none.ts"], /none.ts cannot be read/],
    [["missing.replay"], /missing.replay: there is no such file/],
  ];
  for (const [parameters, words] of runs) {
    const { code, stderr } = await runSkein(["replay", ...parameters], { cwd });
    expect([code, stderr.trim().split("\n")]).toEqual([2, [expect.stringMatching(words)]]);
  }
});
