// One case of each kind of fault that fuzzing has found.

import { readFileSync } from "node:fs";
import { parse, stringify } from "devalue";
import { expect, test } from "vitest";
import { World } from "../../src/server/zone/world.ts";
import { WORLD_RADIUS } from "../../src/shared/channel/record.ts";
import { crc32 } from "../../src/shared/crc32.ts";
import { encodeMessage } from "../../src/shared/lockstep/messages.ts";
import { decodeNavFile, encodeNavFile } from "../../src/shared/nav/nav-file.ts";
import { concat, fromUtf8, joinParts, splitParts, toUtf8, viewOf } from "../../src/shared/parts.ts";
import { decodeReplay, encodeReplay } from "../../src/shared/simulation/replay-file.ts";
import { deserializeFrame } from "../../src/shared/stream/deserialize.ts";
import { discover } from "../../src/workers/net/core/discovery.ts";
import { deflate, inflate } from "../../src/workers/physics/core/game/deflate.ts";
import { GameRunner } from "../../src/workers/physics/core/game/game-runner.ts";
import { loadRapier } from "../../src/workers/physics/core/rapier/load.ts";
import { playReplay } from "../../src/workers/physics/local/local-simulation.ts";
import { readProgram } from "../../src/workers/script/guests-local/index.ts";
import { frameBytes, material, placed, viewport } from "../support/frame-bytes.js";
import { SMALL } from "../support/guests/eels.js";
import { brawl } from "../support/physics/brawl-simulation.js";
import { TestClock, TestPeer } from "./support/lockstep-rig.js";
import { NavRig } from "./support/nav-rig.js";

const engine = await loadRapier();
const refusal = (code, words) => expect.objectContaining({ code, message: expect.stringContaining(words) });

test("a peer skips nonsense from its relay, says so once, and plays on", async () => {
  const clock = new TestClock();
  let hear;
  const port = { postMessage() {}, addEventListener: (_, listener) => (hear = listener) };
  const peer = new TestPeer(clock, brawl({ crates: 4 }), engine).open({ mode: "relay", room: "main", port });
  const welcome = { type: "welcome", player: 1, key: "key", seed: 1, turnMs: 50, start: "setup" };
  const turns = (...inputs) => encodeMessage({ type: "turns", first: 0, turns: [inputs] });
  hear({ data: { link: 1 } });
  for (const bytes of [
    encodeMessage(welcome),
    Uint8Array.of(1, 2),
    encodeMessage({ ...welcome, turnMs: 0 }),
    turns([1, "{"]),
    turns([1, "join"]),
  ])
    hear({ data: { bytes, arrivedAt: clock.time } });
  await clock.run(100);
  expect([peer.errors, peer.steps, peer.status.players]).toEqual([
    [refusal("bad-datagram", "relay")],
    3,
    [1],
  ]);
});

test("a game's snapshot whose parts do not agree is refused, and changes nothing", () => {
  const game = new GameRunner(brawl({ crates: 4 }), engine, {});
  game.setUp(1);
  const snapshot = game.snapshot();
  const [text, solver] = splitParts(snapshot, 2);
  for (const damage of [
    ({ core }) => Object.assign(core.columns, { top: 2 ** 31 }),
    ({ core }) => Object.assign(core.columns, { paints: new Int32Array(core.columns.scales.buffer) }),
    ({ core }) => core.walkers.set(99, [...core.walkers.values()][0]),
    ({ handles }) => handles.free.push(0),
    (saved) => Object.assign(saved, { random: null }),
  ]) {
    const saved = parse(fromUtf8(text));
    damage(saved);
    const damaged = joinParts([toUtf8(stringify(saved)), solver]);
    expect(() => game.restore(damaged), String(damage)).toThrow(refusal("bad-file", "damaged"));
  }
  expect(Buffer.compare(game.snapshot(), snapshot)).toBe(0);
});

test("a replay whose snapshot traps Rapier is called corrupt", async () => {
  const replay = decodeReplay(readFileSync("test/fixtures/replay-v1-from-middle.replay"));
  const [segment] = replay.segments;
  const TRAPPING_BYTE = 14_686;
  segment.snapshot = deflate(inflate(segment.snapshot).with(TRAPPING_BYTE, 109));
  await expect(playReplay(brawl(), encodeReplay(replay))).rejects.toEqual(
    refusal("bad-file", "step 100 makes the physics engine fail"),
  );
});

test("a guest's snapshot with null for its work is refused", () => {
  const guest = readProgram(readFileSync("test/fixtures/guest-v1.elf")).spawn(SMALL);
  const good = guest.snapshot();
  const [json, machine] = splitParts(good.subarray(16), 2);
  const body = joinParts([toUtf8(JSON.stringify({ ...JSON.parse(fromUtf8(json)), work: null })), machine]);
  const forged = concat([good.subarray(0, 12), new Uint8Array(Int32Array.of(crc32(body)).buffer), body]);
  expect(() => guest.restore(forged)).toThrow(refusal("bad-file", "damaged"));
});

test("a scene frame is refused for a material that is not finite, or a camera that would overflow", () => {
  const read = (frame) => () => deserializeFrame(frameBytes(frame));
  expect(read({ resources: { materials: [material([1, Number.NaN, 1])] } })).toThrow(
    refusal("bad-frame", "material 0"),
  );
  expect(read({ viewports: [viewport({ view: placed(3e38) })] })).toThrow(refusal("bad-frame", "viewport 0"));
});

test("no size of tile makes Detour search a grid without end", () => {
  const nav = decodeNavFile(readFileSync("test/fixtures/crypt-v1.nav"));
  const withTiles = (tileSize) => encodeNavFile({ ...nav, tileSize });
  expect(() => decodeNavFile(withTiles(1e-300))).toThrow(refusal("bad-file", "out of range"));
  // Uncut, this reach would cover ten billion squares.
  expect(new NavRig(withTiles(0.02)).ask("nearest", [[0, 900, 0]], { reach: 1000 }).status).toBe("complete");
});

test("a shard's infinite capacity is ignored", async () => {
  const host = {
    fetchText: async () => '[{"address":"127.0.0.1","port":1,"capacity":1e999}]',
    resolveUrl: String,
  };
  expect(await discover(host, { shardsUrl: "" }, "zone")).toMatchObject({
    name: "127.0.0.1:1",
    capacity: undefined,
  });
});

test("a polygon's neighbour must share its edge", () => {
  const nav = decodeNavFile(readFileSync("test/fixtures/crypt-v1.nav"));
  const [tile] = nav.tiles;
  const view = viewOf(tile);
  const firstPolygon = 100 + 12 * view.getUint32(28, true);
  // Its first neighbour is now itself.
  view.setUint16(firstPolygon + 16, 1, true);
  expect(() => decodeNavFile(encodeNavFile(nav))).toThrow(refusal("bad-file", "does not touch it"));
});

test("what a player takes past the world's edge stays there, and the source is not blamed", () => {
  const faults = [];
  const world = new World({ count: 0, read() {} }, "packed", (fault) => faults.push(fault));
  const player = world.players.seat(null, () => {});
  world.players.setPlaying(player, true);
  player.body.x = WORLD_RADIUS + 5;
  world.players.obey(player, { type: "asset", asset: 1n, position: [0, -WORLD_RADIUS, 2] });
  world.advance();
  const placeOf = (index) => world.read(index) && Object.values(world.entity.position);
  expect([placeOf(0), placeOf(1), faults]).toEqual([[WORLD_RADIUS - 1, 0, 0], [0, 1 - WORLD_RADIUS, 2], []]);
});
