// The relay's guards, met by peers that write their own messages.

import { readFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { SimulatedPath, settleConditions } from "../../src/server/zone/link-simulator.ts";
import { readRelayMessage } from "../../src/shared/lockstep/check-message.ts";
import { decodeMessage, encodeMessage } from "../../src/shared/lockstep/messages.ts";
import { BULK, Stream, URGENT } from "../../src/shared/lockstep/stream.ts";
import { BODY_AT, PacketType, seal, typeOf } from "../../src/shared/wire/packed/envelope.ts";
import { readRefusal } from "../../src/shared/wire/packed/packets.ts";
import { hostClock } from "../../src/workers/host-clock.ts";
import { Rig, TestClock } from "./support/lockstep-rig.js";
import { eventually, startSkein } from "./support/processes.ts";

const HELLO = {
  type: "hello",
  protocol: 1,
  room: "main",
  identity: { id: "game", version: 1, engine: "Toy 1", probe: 7 },
};

function speakOn(clock, transmit) {
  const peer = { heard: [], refusal: undefined };
  const stream = new Stream(clock, {
    transmit,
    deliver: (bytes) => peer.heard.push(decodeMessage(bytes).message),
    limit: () => Number.POSITIVE_INFINITY,
  });
  onTestFinished(() => stream.close());
  return Object.assign(peer, {
    receive(packet) {
      if (typeOf(packet) === PacketType.refusal) peer.refusal = readRefusal(packet, "relay").message;
      else stream.receive(packet);
    },
    say: (message, parts) => stream.send(encodeMessage(message, parts), parts ? BULK : URGENT),
    all: (type) => peer.heard.filter((message) => message.type === type),
    inputs: () => peer.all("turns").flatMap(({ turns }) => turns.flat()),
  });
}

async function enter(rig, hello = HELLO) {
  const wire = rig.dial();
  const peer = Object.assign(speakOn(rig.clock, wire.send), { wire });
  wire.listen(peer.receive);
  if (hello) peer.say(hello);
  await rig.clock.run(100);
  return peer;
}

test("no peer can speak for another: not by a field, a word of the relay's, a guessed key or a snapshot", async () => {
  const rig = new Rig();
  const [honest, liar] = [await enter(rig), await enter(rig)];
  liar.say({ type: "input", text: '"mine"', player: 1 });
  liar.say({ type: "restored", step: 0, difference: { step: 1, bodies: [], state: true }, player: 1 });
  const joiner = await enter(rig, {
    ...HELLO,
    seat: { player: 1, key: liar.all("welcome")[0].key, nextTurn: 0 },
  });
  joiner.say({ type: "need", hasGame: false });
  await rig.clock.run(100);
  liar.say({ type: "snapshot", ticket: honest.all("donate")[0].ticket, step: 0 }, [
    Uint8Array.of(1),
    Uint8Array.of(2),
  ]);
  await rig.clock.run(100);
  liar.say({ type: "input", text: "leave" });
  await rig.clock.run(100);

  expect(joiner.all("welcome")).toMatchObject([{ player: 3, start: "snapshot" }]);
  expect([joiner.all("restore"), honest.all("mismatch")]).toEqual([[], []]);
  expect(liar.refusal).toMatch(/relay refused this client: it sent a message that makes no sense/);
  expect(honest.inputs()).toEqual([
    [1, "join"],
    [2, "join"],
    [2, '"mine"'],
    [3, "join"],
    [2, "leave"],
  ]);
});

test("inputs past the rate are dropped and the sender is told; a flood of anything ends the link", async () => {
  const rig = new Rig();
  const peer = await enter(rig);
  for (let count = 0; count < 300; count++) peer.say({ type: "input", text: String(count) });
  await rig.clock.run(300);
  const taken = peer.inputs().length - 1;
  expect(taken).toBeGreaterThanOrEqual(180);
  expect(taken).toBeLessThan(200);
  expect(peer.all("dropped").reduce((total, { inputs }) => total + inputs, 0)).toBe(300 - taken);

  for (let count = 0; count < 3000; count++) peer.say({ type: "check", step: 60, checksum: 1 });
  await rig.clock.run(1000);
  expect([peer.refusal, peer.wire.isOpen]).toEqual([
    expect.stringMatching(/over 1000 messages a second/),
    false,
  ]);
});

test.each([
  [
    "an input over 1,024 bytes",
    { type: "input", text: JSON.stringify("é".repeat(512)) },
    undefined,
    /makes no sense/,
  ],
  ["a large message", { type: "input", text: "1".repeat(9000) }, undefined, /limit of size/],
  [
    "a snapshot that no one asked for",
    { type: "snapshot", ticket: 0, step: 0 },
    [new Uint8Array(50_000), new Uint8Array(1)],
    /limit of size/,
  ],
])("%s ends the link, and the room goes on", async (_, message, parts, words) => {
  const rig = new Rig();
  const [other, peer] = [await enter(rig), await enter(rig)];
  peer.say(message, parts);
  await rig.clock.run(1000);
  expect([peer.refusal, peer.wire.isOpen]).toEqual([expect.stringMatching(words), false]);
  expect(other.inputs().at(-1)).toEqual([2, "leave"]);
});

test("a newer protocol is named, and a peer with no seat is shown out", async () => {
  const rig = new Rig();
  const [newer, mute] = [await enter(rig, { type: "hello", protocol: 2 }), await enter(rig, null)];
  expect(newer.heard).toMatchObject([{ type: "refused", code: "unknown-version" }]);
  await rig.clock.run(5200);
  expect([newer.wire.isOpen, mute.wire.isOpen, rig.relay.summaries()]).toEqual([false, false, []]);
});

test("turns wait when every peer lags, and an empty room is forgotten", async () => {
  const rig = new Rig();
  const peer = await enter(rig);
  await rig.clock.run(4000);
  expect(rig.relay.summaries()).toEqual([{ module: "game", room: "main", players: [1], steps: 180 }]);
  peer.say({ type: "check", step: 60, checksum: 1 });
  await rig.clock.run(2000);
  expect(rig.relay.summaries()[0].steps).toBe(240);
  peer.wire.close();
  await rig.clock.run(61_000);
  expect(rig.relay.summaries()).toEqual([]);
});

test("no packet or message, however wrong, harms the relay or another peer", async () => {
  const rig = new Rig(undefined, { evictAfterMs: 1e9, maxPeers: 2 });
  const honest = await enter(rig);
  const field = fc.oneof(fc.constantFrom(0, 1, 60, -60, 2 ** 53, true, "1"), fc.jsonValue({ maxDepth: 2 }));
  const names = [
    "text",
    "step",
    "checksum",
    "check",
    "hasGame",
    "ticket",
    "difference",
    "seat",
    "identity",
    "protocol",
  ];
  const message = fc.record(
    {
      type: fc.constantFrom("hello", "input", "check", "need", "snapshot", "restored"),
      ...Object.fromEntries(names.map((name) => [name, field])),
    },
    { requiredKeys: [] },
  );
  const property = fc.asyncProperty(
    fc.boolean(),
    fc.array(message, { maxLength: 4 }),
    fc.uint8Array({ maxLength: 40 }),
    async (greets, messages, body) => {
      const peer = await enter(rig, greets ? HELLO : null);
      for (const each of messages) peer.say(each);
      const packet = new Uint8Array(64);
      packet.set(body, BODY_AT);
      peer.wire.send(seal(packet, PacketType.stream, BODY_AT + body.length));
      await rig.clock.run(60);
      peer.wire.close();
    },
  );
  await fc.assert(property, { seed: 11, numRuns: 150 });
  expect([honest.refusal, rig.relay.summaries()[0].players, honest.all("welcome").length]).toEqual([
    undefined,
    [1],
    1,
  ]);
});

test("a stream delivers every message once and in order, whatever the link loses or reorders", async () => {
  const lengths = fc.array(
    fc.tuple(
      fc.oneof(fc.constantFrom(1, 919, 920, 921, 1840, 400_000), fc.integer({ min: 1, max: 3000 })),
      fc.constantFrom(URGENT, BULK),
    ),
    { maxLength: 12 },
  );
  const link = fc.record({
    loss: fc.constantFrom(0, 0.1, 0.4),
    delayMs: fc.nat(200),
    reorder: fc.constantFrom(0, 0.5),
  });
  const property = fc.asyncProperty(lengths, link, fc.nat(), async (plan, conditions, seed) => {
    const clock = new TestClock();
    const received = [[], []];
    const ends = [0, 1].map((end) => {
      const path = new SimulatedPath(seed + end);
      return new Stream(clock, {
        transmit(packet) {
          expect(packet.length).toBeLessThanOrEqual(1024);
          const arrival = path.arrivalOf(packet.length, clock.now(), settleConditions(conditions));
          if (arrival !== null) clock.after(arrival - clock.now(), () => ends[1 - end].receive(packet));
        },
        deliver: (bytes, lane) => received[lane].push(bytes),
        limit: () => 400_000,
      });
    });
    const sent = [[], []];
    for (const [at, [length, lane]] of plan.entries()) {
      sent[lane].push(Uint8Array.from({ length }, (_, byte) => at + byte + (byte >> 8)));
      ends[0].send(sent[lane].at(-1), lane);
    }
    await clock.runUntil(() => clock.timers.length === 0, 120_000);
    const digest = (lanes) =>
      lanes.map((lane) => lane.map((bytes) => Buffer.from(bytes).toString("base64")).join());
    expect(digest(received).map((text, lane) => text === digest(sent)[lane])).toEqual([true, true]);
  });
  await fc.assert(property, { seed: 11, numRuns: 25 });
});

test("skein relay serves alone, lists itself, and heeds its token and its limit of peers", async () => {
  const running = startSkein(["relay", "--port", "0", "--max-peers", "1", "--token", "sesame", "--json"]);
  const { url, certHash, websocket, shardsUrl } = await running.ready();
  expect([url, certHash]).toEqual([
    expect.stringMatching(/^https:.*\/relay$/),
    expect.stringMatching(/^[0-9a-f]{64}$/),
  ]);
  expect((await (await fetch(shardsUrl)).json()).data.shards).toMatchObject([{ path: "/relay", websocket }]);

  async function connect(query) {
    const socket = new WebSocket(websocket + query);
    onTestFinished(() => socket.terminate());
    const peer = speakOn(hostClock(), (packet) => socket.send(packet));
    socket.on("message", peer.receive).on("open", () => peer.say(HELLO));
    await eventually(() => expect(peer.refusal ?? peer.heard[0]).toBeDefined());
    return peer;
  }
  expect((await connect("?token=open")).refusal).toMatch(/the token is wrong/);
  const first = await connect("?token=sesame");
  expect((await connect("?token=sesame")).heard).toMatchObject([
    { type: "refused", problem: expect.stringMatching(/full/) },
  ]);
  first.say({ type: "input", text: "42" });
  await eventually(() => expect(first.inputs()).toContainEqual([1, "42"]));
  running.child.kill("SIGINT");
  expect(await running.exited).toBe(0);
});

describe("a stored exchange in version 1", () => {
  // A line is a time in milliseconds, a peer, `>` to the relay or `<` from it, and a packet.
  const stored = Array.from(
    readFileSync("test/fixtures/relay-v1.packets", "utf8").matchAll(/(\d+) (\d) ([<>]) (\w+)/g),
    ([, time, peer, way, hex]) => ({ time: +time, peer: +peer, way, packet: Buffer.from(hex, "hex") }),
  );
  const received = Array.from({ length: 5 }, (_, index) =>
    stored.filter(({ peer, way }) => peer === index && way === "<").map(({ packet }) => packet),
  );

  /** As a released page reads them, so with none of today's code. */
  function messagesIn(packets) {
    const lanes = [[], []];
    for (const packet of packets) {
      const end = packet.length - 4;
      expect([...packet.subarray(0, 3), packet.readUInt32LE(end)]).toEqual([
        0xb5,
        1,
        7,
        crc32(packet.subarray(0, end)),
      ]);
      for (let at = 12 + 4 * packet[11]; at < end; ) {
        const [label, size] = [packet.readUInt32LE(at), packet.readUInt16LE(at + 4)];
        const bytes = packet.subarray(at + 6, at + 6 + (size & 0x7fff));
        lanes[label & 1][label >> 1] = { bytes, isLast: size >= 0x8000 };
        at += 6 + bytes.length;
      }
    }
    const messages = [];
    let whole = Buffer.of();
    for (const { bytes, isLast } of lanes.flat()) {
      whole = Buffer.concat([whole, bytes]);
      if (!isLast) continue;
      const headEnd = 4 + whole.readUInt32LE(0);
      messages.push({ ...JSON.parse(whole.subarray(4, headEnd)), parts: whole.toString("hex", headEnd) });
      whole = Buffer.of();
    }
    return messages;
  }

  test("its peers' packets get the same answers from today's relay", async () => {
    const rig = new Rig();
    const wires = [];
    const answers = received.map(() => []);
    for (const { time, peer, way, packet } of stored) {
      await rig.clock.run(time - rig.clock.now());
      wires[peer] ??= rig.dial();
      wires[peer].listen((answer) => answers[peer].push(Buffer.from(answer)));
      if (way === ">") wires[peer].send(packet);
    }
    await rig.clock.run(0);
    // Keys and seeds are random, and wording may change.
    const free = { key: String, seed: Number, problem: String, fix: String };
    const loosen = ([field, value]) => [field, free[field] ? expect.any(free[field]) : value];
    const expected = received.map((packets) =>
      messagesIn(packets).map((message) => Object.fromEntries(Object.entries(message).map(loosen))),
    );
    expect(answers.map(messagesIn)).toMatchObject(expected);
    expect(rig.door.rejected).toBe(0);
  });

  test("its relay's packets make sense to today's peer", () => {
    for (const packets of received) {
      const heard = [];
      const deliver = (bytes) => heard.push(readRelayMessage(bytes).message.type);
      const stream = new Stream(new TestClock(), { transmit() {}, deliver, limit: () => 2 ** 20 });
      expect(packets.every((packet) => stream.receive(packet))).toBe(true);
      expect(heard.sort()).toEqual(
        messagesIn(packets)
          .map(({ type }) => type)
          .sort(),
      );
    }
  });
});
