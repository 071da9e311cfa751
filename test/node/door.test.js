import { once } from "node:events";
import { describe, expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { Swarm } from "../../src/server/swarm/swarm.ts";
import { PlayerBody } from "../../src/shared/movement.ts";
import { EntityState } from "../../src/shared/wire/encode.ts";
import { isPacket, PacketType, seal, typeOf } from "../../src/shared/wire/packed/envelope.ts";
import { readRefusal } from "../../src/shared/wire/packed/packets.ts";
import { readCommand, writeCommand } from "../../src/shared/wire/player-command.ts";
import { listSource, Rig } from "./support/packed-rig.js";
import { eventually } from "./support/processes.ts";
import { startTestZone } from "./support/zone-clients.ts";

const start = async (options) =>
  (await startTestZone({ webtransport: false, entities: 20, ...options })).zone;
const bodyAt = (place) => Object.assign(new PlayerBody(), place);
const heartbeat = (player, x) =>
  writeCommand({ player, body: bodyAt({ x }), command: { type: "heartbeat" } });

async function knock(url) {
  const socket = new WebSocket(url);
  const client = { socket, refusal: undefined, others: 0, closed: once(socket, "close") };
  onTestFinished(() => socket.terminate());
  socket.on("message", (bytes) => {
    if (isPacket(bytes) && typeOf(bytes) === PacketType.refusal) client.refusal = readRefusal(bytes);
    else client.others++;
  });
  await once(socket, "open");
  return client;
}

describe.each(["packed", "adr"])("a zone that speaks %s", (dialect) => {
  test("tells a client without its token, or beyond its limit, why, and sends it nothing else", async () => {
    const zone = await start({ dialect, token: "open", maxClients: 1 });
    const guest = await knock(`${zone.websocket}?token=open`);
    const refused = await Promise.all(
      ["", "?token=opem", "?token=open"].map((query) => knock(zone.websocket + query)),
    );
    await Promise.all(refused.map(({ closed }) => closed));
    expect(refused.map(({ refusal, others }) => [refusal.code, others])).toEqual([
      ["bad-token", 0],
      ["bad-token", 0],
      ["zone-full", 0],
    ]);
    expect([guest.refusal, guest.others > 0, zone.clients.websocket]).toEqual([undefined, true, 1]);
  });
});

test("a version that is not known is named to either side", async () => {
  const zone = await start();
  const client = await knock(zone.websocket);
  client.socket.send(seal(new Uint8Array(7), PacketType.report, 3, 2));
  await client.closed;
  expect(client.refusal).toMatchObject({
    code: "unknown-version",
    message: expect.stringContaining("1, not 2"),
  });

  const rig = new Rig(listSource([]));
  const page = await rig.connect({ link: { loss: 1 } });
  Object.assign(page, { link: {}, tamper: () => [seal(new Uint8Array(7), PacketType.offer, 3, 9)] });
  rig.run(1);
  await eventually(() => expect(page.notices.at(-1).error.message).toContain("speaks version 9"));
  expect(page.notices.some(({ status }) => status?.state === "live")).toBe(false);
});

test("what a client sends too fast or too large is dropped", async () => {
  const zone = await start({ dialect: "fabric", clientPacketsPerSecond: 30 });
  const { socket } = await knock(zone.websocket);
  socket.send(new Uint8Array(2000));
  await eventually(() => expect(zone.rejected).toBe(1));
  for (let x = 0; x < 1000; x++) socket.send(heartbeat(20, x));
  await eventually(() => expect(zone.rejected).toBeGreaterThan(700));
  expect(zone.players).toHaveLength(1);
});

describe("CH_PLAYER", () => {
  test("a heartbeat has the published bytes", () => {
    const body = bodyAt({ x: 1.5, y: 2, z: -3.25, vx: 1.0001, vz: -2 });
    const bytes = writeCommand({ player: 7, body, command: { type: "heartbeat" } });
    const published = "074064 07000000 000000000000f83f 0000000000000040 0000000000000ac0 cd0c000067e6";
    expect(Buffer.from(bytes).toString("hex")).toBe(published.replaceAll(" ", "") + "00".repeat(66));
  });

  test.each([
    [{ type: "ragdoll" }, "01000000"],
    [{ type: "nudge", target: 0x01020304 }, "0200000004030201"],
    [{ type: "knot", stroke: 5, color: 0xaabbccdd }, "0300000005000000ddccbbaa"],
    [
      { type: "asset", asset: 0x0102030405060708n, position: [1, 2, -2] },
      "0400000004030201080706050000803f00000040000000c0",
    ],
  ])("command %# lies at offset 44, and is read back framed or bare", (command, hex) => {
    const bytes = writeCommand({ player: 1, body: new PlayerBody(), command });
    expect(Buffer.from(bytes.subarray(3 + 44)).toString("hex")).toBe(hex.padEnd(112, "0"));
    expect([readCommand(bytes).command, readCommand(bytes.subarray(3)).command]).toEqual([command, command]);
    expect(readCommand(bytes.subarray(4))).toBeUndefined();
  });

  test("a client moves only its own player, which goes and frees its number when it falls silent", async () => {
    const zone = await start({ dialect: "adr" });
    const [owner, thief, impostor] = await Promise.all([0, 1, 2].map(() => knock(zone.websocket)));
    const places = () => zone.players.map(({ id, body }) => [id, body.x]);
    owner.socket.send(heartbeat(500, 1));
    await eventually(() => expect(places()).toEqual([[2_000_500, 1]]));
    owner.socket.send(heartbeat(501, 2));
    owner.socket.send(heartbeat(500, Number.NaN));
    thief.socket.send(heartbeat(500, 3));
    // Player 0 is one of the swarm's own.
    impostor.socket.send(heartbeat(0, 4));
    await eventually(() => expect(zone.rejected).toBe(4));
    expect(places().filter(([id, x]) => id !== 2_000_500 || x !== 1)).toEqual([]);
    await Promise.all([thief.closed, impostor.closed]);
    expect(thief.refusal.message).toContain("player 500 is taken");
    await eventually(() => expect(places()).toEqual([]));

    // The page comes back while its old connection still lingers.
    const returned = await knock(zone.websocket);
    returned.socket.send(heartbeat(500, 5));
    await eventually(() => expect(places()).toEqual([[2_000_500, 5]]));
  });
});

describe("the swarm", () => {
  const entitiesOf = (swarm) =>
    Array.from({ length: swarm.count }, (_, index) => {
      const entity = new EntityState();
      swarm.read(index, entity);
      return entity;
    }).filter((entity) => entity.class === 0);
  const near = (swarm, { x, y, z }, reach) =>
    entitiesOf(swarm).filter(({ position: at }) => Math.hypot(at.x - x, at.y - y, at.z - z) < reach);

  test("flees from a player", () => {
    const [calm, startled] = [new Swarm(300, 1), new Swarm(300, 1)];
    const body = entitiesOf(calm)[0].position;
    for (let tick = 0; tick < 30; tick++) {
      calm.step(0.05);
      startled.step(0.05, [{ body }]);
    }
    expect(near(startled, body, 3.5).length).toBeLessThan(near(calm, body, 3.5).length / 3);
  });

  test("is thrown up by a ragdoll and a nudge, and comes back", () => {
    const swarm = new Swarm(300, 1);
    for (let tick = 0; tick < 4; tick++) swarm.step(0.05);
    const rising = () =>
      entitiesOf(swarm)
        .filter(({ velocity }) => velocity.y > 15)
        .map(({ id }) => id);
    for (const target of [3, 9, 2_000_000, 99_999]) swarm.onCommand({}, { type: "nudge", target });
    expect(rising()).toEqual([3]);
    const body = entitiesOf(swarm)[3].position;
    swarm.onCommand({ body }, { type: "ragdoll" });
    expect(rising()).toEqual(near(swarm, body, 5).map(({ id }) => id));
    for (let tick = 0; tick < 400; tick++) swarm.step(0.05);
    expect(entitiesOf(swarm).every(({ position }) => position.y > 0 && position.y < 16)).toBe(true);
  });
});
