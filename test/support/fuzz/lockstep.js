// What a relay and its peers send each other, and what they record.

import assert from "node:assert/strict";
import { parse } from "devalue";
import { RelayService } from "../../../src/server/relay/service.ts";
import { crc32 } from "../../../src/shared/crc32.ts";
import { readRelayMessage } from "../../../src/shared/lockstep/check-message.ts";
import { decodeMessage, encodeMessage, LOCKSTEP_VERSION } from "../../../src/shared/lockstep/messages.ts";
import { BULK, Stream, URGENT } from "../../../src/shared/lockstep/stream.ts";
import { concat, fromUtf8, joinParts, splitParts, toUtf8 } from "../../../src/shared/parts.ts";
import { defineSimulation } from "../../../src/shared/simulation/module.ts";
import { decodeReplay, encodeReplay } from "../../../src/shared/simulation/replay-file.ts";
import { isPacket } from "../../../src/shared/wire/packed/envelope.ts";
import { checkSavedGame } from "../../../src/workers/physics/core/game/check-saved-game.ts";
import { deflate } from "../../../src/workers/physics/core/game/deflate.ts";
import { GameRunner } from "../../../src/workers/physics/core/game/game-runner.ts";
import { ReplayCursor } from "../../../src/workers/physics/core/game/replay-cursor.ts";
import { loadRapier } from "../../../src/workers/physics/core/rapier/load.ts";
import { TestPeer } from "../../node/support/lockstep-rig.js";
import { assertFinite, HandClock, handLine, passes } from "./checks.js";
import { damageEnvelope, mutateBytes, mutateOne, partsMutator, pick } from "./mutate.js";
import { mutatePacket } from "./packets.js";

/** As small as a game can be and still have each thing that a snapshot holds. */
const TOY = defineSimulation({
  id: "toy",
  version: 1,
  setup(world) {
    world.add({ type: "static", shape: { type: "box", size: [9, 1, 9] }, position: [0, -0.5, 0] });
    const [ball, other] = [0, 1].map((x) =>
      world.add({ shape: { type: "sphere", radius: 0.3 }, position: [x, 0.3, 0], look: { class: 1 } }),
    );
    world.addJoint({ type: "ball", a: ball, b: other, anchorA: [1, 0, 0] });
    return { ball, walker: world.addCharacter({ position: [0, 0, 3] }), heard: new Map() };
  },
  step(world, inputs, { state, random }) {
    world.move(state.walker, [random.between(0, 1), 0, 0]);
    for (const { player, data } of inputs) state.heard.set(player, data);
    if (inputs.length > 0)
      world.remove(world.add({ shape: { type: "sphere", radius: 0.1 }, position: [3, 1, 0] }));
    world.applyImpulse(state.ball, [0, 0.001 * world.received().collisions.length, 0]);
  },
});
const SNAPSHOT_STEP = 57;
const DIFFERENCE = { step: 60, bodies: [1, 2], state: true };
const INPUTS = [
  [1, "join"],
  [1, '{"speed":2}'],
];

/** The toy, its snapshot just before a check, and that check. */
async function toyGame() {
  const engine = await loadRapier();
  const game = new GameRunner(TOY, engine, { onMessage() {}, onFault() {}, onUnstable() {} });
  game.setUp(1);
  while (game.steps < SNAPSHOT_STEP) game.advance(game.steps === 1 ? INPUTS : []);
  const snapshot = game.snapshot();
  const checksum = [1, 2, 3].map(() => game.advance([])).at(-1);
  return { engine, game, snapshot, checksum };
}

function checkBodies({ core: { bodies } }) {
  for (const [index, handle] of bodies.columns.handles.entries()) if (handle !== 0) bodies.read(index);
  assertFinite([bodies.states, bodies.columns.scales], "a body");
}

const messageMutator = (message, parts) => partsMutator(splitParts(encodeMessage(message, parts), 3));

export function relayPackets() {
  const seeds = [];
  const clock = new HandClock();
  const sender = new Stream(clock, {
    transmit: (packet) => seeds.push(packet),
    deliver() {},
    limit: () => 0,
  });
  for (const length of [5, 1, 1200, 30, 9])
    sender.send(new Uint8Array(length).fill(7), length > 20 ? BULK : URGENT);
  clock.pass(20);
  return {
    useEvery: 8,
    open() {
      const clock = new HandClock();
      let [stream, delivered] = [];
      function connect() {
        stream?.close();
        delivered = 0;
        const deliver = ({ length }) => assert(++delivered && length > 0 && length <= 2000);
        stream = new Stream(clock, { transmit() {}, deliver, limit: () => 2000 });
        stream.send(new Uint8Array(9));
      }
      connect();
      return {
        make(random) {
          if (random(10) === 0) connect();
          return mutatePacket(pick(seeds, random), random, [
            [0, 15],
            [0, 50],
          ]);
        },
        take: (packet) => isPacket(packet) && stream.receive(packet),
        use() {
          clock.pass(10);
          assert(stream.backlog(URGENT) >= 0);
        },
        close() {
          connect();
          assert.deepEqual([seeds.every((packet) => stream.receive(packet)), delivered], [true, 5]);
        },
      };
    },
  };
}

export function peerMessages() {
  const identity = { id: "toy", version: 1, engine: "Rapier", probe: 7 };
  const hello = { type: "hello", protocol: LOCKSTEP_VERSION, room: "main", identity };
  const mutateHello = messageMutator({ ...hello, seat: { player: 1, key: "key", nextTurn: 0 } });
  const mutators = [
    messageMutator({ type: "input", text: '{"speed":2}' }),
    messageMutator({ type: "check", step: 60, checksum: 5 }),
    messageMutator({ type: "need", check: 60, hasGame: true }),
    messageMutator({ type: "snapshot", ticket: 0, step: 0 }, [Uint8Array.of(1, 2), Uint8Array.of(3)]),
    messageMutator({ type: "restored", step: 0, difference: DIFFERENCE }),
  ];
  return {
    useEvery: 4,
    open() {
      const clock = new HandClock();
      const relay = new RelayService(clock, { maxPeers: 8, maxRooms: 8, speed: 10, evictAfterMs: 5000 });
      function connect(onMessage = () => {}) {
        const arrived = [];
        const line = handLine((packet) => arrived.push(packet));
        const session = relay.open(line);
        const deliver = (bytes) => onMessage(decodeMessage(bytes).message);
        const stream = new Stream(clock, { transmit: session.receive, deliver, limit: () => 2 ** 20 });
        return {
          line,
          say: (bytes) => stream.send(bytes),
          listen: () => arrived.splice(0).map((packet) => stream.receive(packet)),
          leave: () => [stream.close(), session.end()],
        };
      }
      const peers = [];
      let speaker;
      const use = () => {
        clock.pass(12);
        relay.tick();
        for (const peer of peers) peer?.listen();
      };
      return {
        make(random) {
          const seat = random(2);
          speaker = peers[seat];
          if (speaker?.line.isOpen && random(30)) return pick(mutators, random)(random);
          speaker?.leave();
          speaker = peers[seat] = connect();
          if (random(3) === 0) return mutateHello(random);
          speaker.say(encodeMessage(hello));
          return pick(mutators, random)(random);
        },
        take(bytes) {
          speaker.say(bytes);
          return speaker.line.isOpen;
        },
        use,
        close() {
          const heard = [];
          const peer = connect(({ type }) => heard.push(type));
          peer.say(encodeMessage({ ...hello, room: "another" }));
          peer.listen();
          assert.equal(heard[0], "welcome");
        },
      };
    },
  };
}

export async function relayMessages() {
  const { engine, snapshot } = await toyGame();
  const welcome = { type: "welcome", player: 1, key: "key", seed: 1, turnMs: 50, start: "resume" };
  const turns = { type: "turns", first: 0, turns: [INPUTS, []] };
  const mutators = [
    ...[welcome, turns, turns, { type: "verdict", step: 60, agreed: false, witnesses: 2 }, { type: "keep" }],
    ...[
      { type: "mismatch", player: 2, difference: DIFFERENCE },
      { type: "dropped", inputs: 1 },
    ],
  ].map((message) => messageMutator(message));
  // Each of these costs a snapshot or a new peer.
  const rare = [
    messageMutator({ type: "refused", code: "zone-full", problem: "Full.", fix: "Wait." }),
    messageMutator({ type: "donate", ticket: 0, check: 60 }),
    messageMutator({ ...turns, type: "restore", first: 19 }, [
      deflate(snapshot),
      deflate(new Uint8Array(16)),
    ]),
  ];
  return {
    useEvery: 16,
    open() {
      const clock = new HandClock();
      let [peer, hear] = [];
      const say = (message) => hear({ data: { bytes: encodeMessage(message), arrivedAt: clock.time } });
      function join() {
        peer?.api.close();
        const port = { postMessage() {}, addEventListener: (_, listener) => (hear = listener) };
        peer = new TestPeer(clock, TOY, engine).open({ mode: "relay", room: "main", port });
        hear({ data: { link: 1 } });
        say({ ...welcome, start: "setup" });
      }
      join();
      return {
        make(random) {
          if (peer.status.state === "refused") join();
          return pick(random(40) ? mutators : rare, random)(random);
        },
        take(bytes) {
          peer.errors.length = 0;
          hear({ data: { bytes, arrivedAt: clock.time } });
          assertFinite([peer.status, peer.mismatches.splice(0)], "what the page is told");
          for (const { code, problem } of peer.errors)
            assert(typeof code === "string" && typeof problem === "string");
          return readRelayMessage(bytes) !== undefined;
        },
        use: () => clock.pass(40),
        close() {
          join();
          say(turns);
          clock.pass(200);
          assert.deepEqual([peer.steps, peer.errors], [6, []]);
          peer.api.close();
        },
      };
    },
  };
}

export async function gameSnapshot() {
  const { game, snapshot, checksum } = await toyGame();
  const [json, solver] = splitParts(snapshot, 2);
  // Rapier's own bytes are read by Rapier. Those after them are Skein's.
  const [rapier, ...lists] = splitParts(solver, 3);
  const make = partsMutator([json, solver], (random) => [joinParts([rapier, ...mutateOne(lists, random)])]);
  const arrays = [...fromUtf8(json).matchAll(/(?<="ArrayBuffer",")[^"]+/g)];
  function mutateArray(random) {
    const { 0: base64, index, input } = pick(arrays, random);
    const changed = Buffer.from(mutateBytes(Buffer.from(base64, "base64"), random, [[0, 32]]));
    return input.slice(0, index) + changed.toString("base64") + input.slice(index + base64.length);
  }
  const bout = {
    make(random) {
      if (random(4) === 0) return joinParts([toUtf8(mutateArray(random)), solver]);
      for (;;) {
        const bytes = make(random);
        if (Buffer.from(bytes.buffer).includes(rapier)) return bytes;
      }
    },
    // Most of a restore's time is Rapier's, so only a sample goes that far.
    take: (bytes) => passes(() => checkSavedGame(parse(fromUtf8(splitParts(bytes, 2)[0])))) && bytes,
    use(bytes) {
      game.restore(bytes);
      game.advance(INPUTS);
      checkBodies(game);
      game.snapshot();
    },
    close() {
      game.restore(snapshot);
      assert.equal([1, 2, 3].map(() => game.advance([])).at(-1), checksum);
    },
  };
  return { codes: ["bad-file", "simulation-failed"], useEvery: 12, open: () => bout };
}

export async function replay() {
  const { game, snapshot, checksum } = await toyGame();
  const segments = [
    { seed: 1, first: 0, last: 2, inputs: INPUTS.map((input) => [1, ...input]), checks: [] },
    { snapshot: deflate(snapshot), first: SNAPSHOT_STEP, last: 60, inputs: [], checks: [[60, checksum]] },
  ];
  const good = encodeReplay({ ...game.identity, segments });
  const HEADER_BYTES = 20;
  const [json, deflated] = splitParts(good.subarray(HEADER_BYTES), 2);
  // A cut leaves Rapier's own bytes unread. `gameSnapshot` goes inside.
  const mutateBody = partsMutator([json, deflated], (random) => [
    deflated.subarray(0, random(deflated.length)),
  ]);
  function play(replay) {
    const cursor = new ReplayCursor(game, replay, { name: "The replay", canSeek: false });
    while (!cursor.hasEnded && cursor.position < 6) cursor.advance();
    checkBodies(game);
    return cursor.report;
  }
  const bout = {
    make(random) {
      const body = mutateBody(random);
      const bytes = concat([good.subarray(0, HEADER_BYTES), body]);
      new DataView(bytes.buffer).setUint32(12, bytes.length, true);
      new DataView(bytes.buffer).setInt32(16, crc32(body), true);
      return damageEnvelope(bytes, random);
    },
    take: decodeReplay,
    use: play,
    close: () => assert.equal(play(decodeReplay(good)).matched, 1),
  };
  return { codes: ["bad-file", "unknown-version", "wrong-simulation"], useEvery: 16, open: () => bout };
}
