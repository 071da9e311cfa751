import { describe, expect, test } from "vitest";
import { Creations } from "../../src/server/players/creations.ts";
import { PlayerInput } from "../../src/shared/movement.ts";
import { Board } from "../../src/shared/net-board.ts";
import { EntityState } from "../../src/shared/wire/encode.ts";
import { PacketType, typeOf } from "../../src/shared/wire/packed/envelope.ts";
import { MessageChannel } from "../../src/shared/wire/packed/message-channel.ts";
import { readReport, writeReport } from "../../src/shared/wire/packed/report.ts";
import { listSource, Rig } from "./support/packed-rig.js";

const ANYWHERE = { number: 0, position: [0, 0, 0] };
const BAD_LINK = { loss: 0.25, delayMs: 80, jitterMs: 30, reorder: 0.2 };

async function play(hooks, options) {
  const rig = new Rig(listSource([], hooks));
  const client = await rig.connect(options);
  client.core.pilot.play(ANYWHERE);
  rig.run(40);
  const [player] = rig.world.players.playing;
  return { rig, client, player, shownX: () => client.core.inspect(player.id).position[0] };
}

describe("an avatar", () => {
  test("moves for its player before the zone has heard, and ends where the zone puts it", async () => {
    const onJoin = ({ body }) => Object.assign(body, { x: 1e7 });
    const { rig, client, player, shownX } = await play({ onJoin }, { link: { delayMs: 150 } });
    const watcher = await rig.connect();
    client.board.set([1, 0, 0, 0x8001], Board.moveX);
    rig.run(2);
    expect(shownX()).toBeGreaterThan(1e7 + 0.1);
    expect(player.body.x).toBe(1e7);

    rig.run(20);
    expect(player.input).toEqual(new PlayerInput(1, 0, 0, 0x8001));
    client.board[Board.moveX] = 0;
    rig.run(60);
    expect(player.body.x).toBeCloseTo(1e7 + 22 * 0.3, 1);
    expect(shownX()).toBeCloseTo(player.body.x, 3);
    expect(watcher.core.inspect(player.id)).toMatchObject({ class: 1, owner: player.id - 2e6 });
    expect(watcher.core.inspect(player.id).position[0]).toBeCloseTo(player.body.x, 1.7);
  });

  test("is never corrected over a bad link, with a movement of the game's own", async () => {
    const movement = (body, input) => {
      body.x += input.x;
    };
    const { rig, client, player, shownX } = await play({ movement }, { link: BAD_LINK, movement });
    client.board[Board.moveX] = 1;
    for (let tick = 1; tick <= 100; tick++) {
      rig.run(1);
      expect(shownX()).toBe(tick);
    }
    client.board[Board.moveX] = 0;
    rig.run(30);
    expect(player.body.x).toBe(100);
  });

  test("obeys a wall that only the zone knows", async () => {
    const step = (_, players) => {
      for (const { body } of players) if (body.x > 2) Object.assign(body, { x: 2, vx: 0 });
    };
    const { rig, client, shownX } = await play({ step }, { link: { delayMs: 50 } });
    client.board[Board.moveX] = 1;
    rig.run(60);
    expect(shownX()).toBeLessThan(3);
    client.board[Board.moveX] = 0;
    rig.run(20);
    expect(shownX()).toBe(2);
  });

  test("goes no faster for a client that sends more inputs", async () => {
    const { rig, client, player } = await play();
    let newestInput = 1000;
    client.tamper = (bytes, direction) => {
      if (direction === "down" || typeOf(bytes) !== PacketType.report) return [bytes];
      newestInput += 32;
      return [
        writeReport({ ...readReport(bytes), newestInput, inputs: Array(32).fill(new PlayerInput(1, 1, 1)) }),
      ];
    };
    rig.run(100);
    const distance = Math.hypot(player.body.x, player.body.y, player.body.z);
    expect(distance).toBeGreaterThan(25);
    expect(distance).toBeLessThan(6 * 5.5);
  });

  test("coasts to a stop and then goes when its client falls silent, and returns with it", async () => {
    const { rig, client, player } = await play();
    client.board[Board.moveX] = 1;
    rig.run(20);
    client.tamper = () => [];
    rig.run(80);
    expect([player.isPlaying, player.body.vx]).toEqual([true, 0]);
    rig.run(30);
    expect(rig.world.count).toBe(0);
    client.tamper = (bytes) => [bytes];
    rig.run(30);
    expect([rig.world.count, player.body.vx > 5]).toEqual([1, true]);
  });

  test("answers as quickly after an outage as before it", async () => {
    const { rig, client, player } = await play();
    client.link = { loss: 1 };
    rig.run(40);
    client.link = {};
    rig.run(20);
    client.board[Board.buttons] = 1;
    rig.run(2);
    expect(player.input.buttons).toBe(1);
  });

  test("makes knots and assets, within limits, which leave with it", async () => {
    const heard = [];
    const hooks = { onCommand: (_, command) => heard.push(command), onLeave: () => heard.push("left") };
    const { rig, client } = await play(hooks, { link: BAD_LINK });
    const { pilot } = client.core;
    for (let knot = 0; knot < 60; knot++) pilot.queueCommand({ type: "knot", stroke: 7, color: 0xff8800ff });
    pilot.queueCommand({ type: "asset", asset: 2n ** 63n + 5n, position: [1, 2, 3] });
    pilot.queueCommand({ type: "nudge", target: 42 });
    pilot.queueCommand({ type: "ragdoll" });
    rig.run(150);
    const ofClass = (kind) => client.core.inspectAll().filter((entity) => entity.class === kind);
    expect(ofClass(3).map(({ payload }) => payload[1])).toEqual(Array(50).fill(0xff8800ff));
    expect(ofClass(5)).toMatchObject([{ position: [1, 2, 3] }]);
    expect(ofClass(5)[0].payload.slice(1, 3)).toEqual([2 ** 31, 5]);

    pilot.play(undefined);
    rig.run(60);
    expect(heard).toEqual([{ type: "nudge", target: 42 }, { type: "ragdoll" }, "left"]);
    expect(client.ids()).toEqual([]);
  });
});

test("a player's knots never take the ids of another's", () => {
  const creations = new Creations();
  const [idle, busy] = [{ body: { x: 1 } }, { body: { x: 2 } }];
  creations.addKnot(idle, 0, 0);
  // As after half a million knots.
  creations.made = 500_000;
  creations.addKnot(busy, 0, 0);
  const ids = [0, 1].map((index) => {
    const entity = new EntityState();
    creations.read(index, entity);
    return entity.id;
  });
  expect(ids).toEqual([1_500_000, 1_500_001]);
});

describe("messages", () => {
  test("arrive once and in order, both ways, over a bad link that also repeats", async () => {
    const onMessage = (player, message) => player.send(message.toReversed());
    const { rig, client } = await play({ onMessage }, { link: BAD_LINK });
    client.tamper = (bytes) => [bytes, bytes];
    const sent = Array.from({ length: 300 }, (_, number) =>
      Uint8Array.from({ length: (number * 37) % 1001 }, (_, at) => at + number),
    );
    for (const message of sent) client.core.sendMessage(message);
    rig.run(200);
    const echoes = client.notices
      .filter(({ type }) => type === "message")
      .map(({ bytes }) => bytes.toReversed());
    expect(echoes).toEqual(sent);
  });

  test("and commands may be sent once the zone is live, even if its offer is still on the way", async () => {
    const heard = [];
    const hooks = {
      onMessage: (_, [byte]) => heard.push(byte),
      onCommand: (_, { type }) => heard.push(type),
    };
    const rig = new Rig(listSource([], hooks));
    const client = await rig.connect({ link: { delayMs: 800 }, dialectChoice: "packed" });
    client.core.pilot.play(ANYWHERE);
    while (!client.notices.some(({ status }) => status?.state === "live")) rig.run(1);
    client.core.sendMessage(Uint8Array.of(7));
    client.core.pilot.queueCommand({ type: "ragdoll" });
    rig.run(100);
    expect(heard).toEqual([7, "ragdoll"]);
  });

  test("that fill a narrow link for a while do not hold up the entities", async () => {
    const entity = { id: 1, position: { x: 0 } };
    const rig = new Rig(listSource([entity]));
    const client = await rig.connect({ link: { bytesPerSecond: 40_000, delayMs: 30 } });
    client.core.pilot.play(ANYWHERE);
    rig.run(10);
    for (let left = 400; left > 0; left--) rig.world.players.playing[0].send(new Uint8Array(1000));
    const lags = [];
    for (let tick = 1; tick <= 600; tick++) {
      entity.position.x = tick;
      rig.run(1);
      lags.push(tick - client.core.inspect(1).position[0]);
    }
    expect(Math.max(...lags)).toBeLessThan(20);
    expect(client.notices.filter(({ type }) => type === "message")).toHaveLength(400);
  });

  test("get through a narrow link from the page", async () => {
    let heard = 0;
    const { rig, client } = await play(
      { onMessage: () => heard++ },
      { link: { bytesPerSecond: 10_000, delayMs: 30 } },
    );
    for (let left = 80; left > 0; left--) client.core.sendMessage(new Uint8Array(1000));
    rig.run(800);
    expect(heard).toBe(80);
  });

  test("keep their order when their numbers wrap", () => {
    const heard = [];
    const sender = new MessageChannel(() => {});
    const receiver = new MessageChannel((_, [byte]) => heard.push(byte));
    for (let number = 0; number < 66_000; number++) {
      sender.queue(0, Uint8Array.of(number % 251));
      if (number % 50 !== 49) continue;
      for (const packet of sender.takeDue(number, 1, 64).reverse()) receiver.receive(packet);
      sender.acknowledge(receiver.received);
    }
    expect([heard.length, heard.every((byte, number) => byte === number % 251)]).toEqual([66_000, true]);
  });

  test("are limited in size and in number", async () => {
    const { client, player } = await play();
    const limit = expect.objectContaining({ code: "message-limit" });
    expect(() => player.send(new Uint8Array(1001))).toThrow(limit);
    for (let number = 0; number < 1024; number++) {
      client.core.sendMessage(new Uint8Array(1));
      player.send(new Uint8Array(1));
    }
    expect(() => client.core.sendMessage(new Uint8Array(1))).toThrow(limit);
    player.send(new Uint8Array(1));
    expect(client.refusals).toEqual(["connection-refused"]);
  });

  test("that make the game throw are reported once, and the zone carries on", async () => {
    const { rig, client } = await play({ onMessage: (_, message) => JSON.parse(Buffer.from(message)) });
    for (const text of ["{", "["]) client.core.sendMessage(Buffer.from(text));
    rig.run(5);
    expect(rig.faults).toMatchObject([{ message: expect.stringContaining("onMessage() threw") }]);
  });
});
