import { once } from "node:events";
import { describe, expect, test } from "vitest";
import { WebSocket } from "ws";
import { RECORD_DIALECT_NAMES } from "../../src/shared/zone-terms.ts";
import { eventually } from "./support/processes.ts";
import { connectWebSocket, startTestZone } from "./support/zone-clients.ts";

const startWebSocketZone = (options) => startTestZone({ webtransport: false, dialect: "adr", ...options });

test.each(RECORD_DIALECT_NAMES)("sends every entity at every tick in %s", async (dialect) => {
  const { zone } = await startWebSocketZone({ dialect });
  const client = await connectWebSocket(zone.websocket, dialect);
  await eventually(() => expect(client.recordsByTick.size).toBeGreaterThan(3));
  expect(client.entities.size).toBe(1800);
  expect([...client.recordsByTick.values()].slice(0, 3)).toEqual([1800, 1800, 1800]);
  expect(Math.hypot(...client.entities.get(0).velocity)).toBeCloseTo(1.5, 0);
});

test("lists itself to pages of any origin", async () => {
  const { zone } = await startWebSocketZone({ name: "Reef", dialect: "fabric" });
  expect(zone).toMatchObject({
    url: `ws://127.0.0.1:${zone.port}/zone`,
    websocket: zone.url,
    certHash: null,
  });
  for (const path of ["/shards", "/api/v1/shards?fresh"]) {
    const response = await fetch(new URL(path, zone.shardsUrl));
    expect(Object.fromEntries(response.headers)).toMatchObject({
      "access-control-allow-origin": "*",
      "cross-origin-resource-policy": "cross-origin",
      "cache-control": "no-store",
    });
    expect((await response.json()).data.shards).toMatchObject([
      {
        address: "127.0.0.1",
        port: zone.port,
        name: "Reef",
        dialect: "fabric",
        webtransport: false,
        websocket: zone.url,
      },
    ]);
  }
  expect((await fetch(new URL("/other", zone.shardsUrl))).status).toBe(404);
});

test("takes turns among the entities when the budget is short", async () => {
  const { zone } = await startWebSocketZone({ entities: 3000, websocketBytesPerSecond: 2.4e6 });
  const client = await connectWebSocket(zone.websocket);
  await eventually(() => expect(client.entities.size).toBe(3000));
  expect(Math.max(...client.recordsByTick.values())).toBe(1200);
});

test("changes its count while running", async () => {
  const { zone } = await startWebSocketZone({ entities: 10 });
  const client = await connectWebSocket(zone.websocket);
  zone.setEntityCount(700);
  await eventually(() => expect(client.entities.size).toBe(700));
  expect(() => zone.setEntityCount(1_000_001)).toThrow(expect.objectContaining({ code: "entity-limit" }));
  expect(() => zone.setEntityCount(1.5)).toThrow(expect.objectContaining({ code: "bad-argument" }));
  expect(zone.entityCount).toBe(700);
});

test.each([
  [{ entities: -1 }, "bad-argument"],
  [{ entities: 2e6 }, "entity-limit"],
  [{ dialect: "morse" }, "bad-argument"],
  [{ port: 70_000 }, "bad-argument"],
  [{ host: "" }, "bad-argument"],
  [{ source: {} }, "bad-source"],
  [{ source: { count: Number.NaN, read() {} } }, "bad-source"],
])("refuses %j", async (options, code) => {
  await expect(startWebSocketZone(options)).rejects.toMatchObject({ code });
});

test("names a TCP port that is in use", async () => {
  const { zone } = await startWebSocketZone({ entities: 1 });
  await expect(startWebSocketZone({ port: zone.port })).rejects.toMatchObject({
    code: "port-in-use",
    message: expect.stringMatching(new RegExp(`TCP port ${zone.port}.*--port`)),
  });
});

describe("WebSocket clients", () => {
  test("one that stops reading is evicted, and the other misses no tick", async () => {
    const { zone } = await startWebSocketZone({ entities: 20, evictAfterSeconds: 3 });
    const frozen = await connectWebSocket(zone.websocket);
    const healthy = await connectWebSocket(zone.websocket);
    frozen.socket.pause();
    await eventually(() => expect(zone.clients.websocket).toBe(1));
    const evictedAt = zone.tick;
    await eventually(() => expect(healthy.tick).toBeGreaterThan(evictedAt));
    const [first] = healthy.recordsByTick.keys();
    expect(healthy.recordsByTick.size).toBe(healthy.tick - first + 1);
  });

  test("ticks are dropped for one that falls behind, not queued", async () => {
    const source = { count: 30_000, read() {} };
    const { zone } = await startWebSocketZone({ source });
    const { socket } = await connectWebSocket(zone.websocket);
    const ticks = new Set();
    socket.removeAllListeners("message").on("message", (bytes) => ticks.add(bytes.readUInt32LE(40) >>> 8));
    socket.pause();
    const resumedAt = zone.tick + 40;
    await eventually(() => expect(zone.tick).toBeGreaterThan(resumedAt));
    socket.resume();
    await eventually(() => expect(Math.max(...ticks)).toBeGreaterThan(resumedAt));
    // Each tick is 3 MB, so the system's own socket buffers hold only a few.
    expect([...ticks].filter((tick) => tick <= resumedAt).length).toBeLessThan(20);
  });

  test("small messages are ignored, and a large one closes the connection", async () => {
    const { zone } = await startWebSocketZone({ entities: 1 });
    const client = await connectWebSocket(zone.websocket);
    client.socket.send(new Uint8Array(103));
    await eventually(() => expect(client.recordsByTick.size).toBeGreaterThan(2));
    client.socket.send(new Uint8Array(5000));
    expect((await once(client.socket, "close"))[0]).toBe(1009);
  });

  test("are refused at another path, and when the zone has no connection to spare", async () => {
    const { zone } = await startWebSocketZone({ entities: 1, maxClients: 1 });
    await expect(connectWebSocket(`${zone.websocket}s`)).rejects.toThrow("404");
    await connectWebSocket(zone.websocket);
    const crowd = Array.from({ length: 40 }, () => once(new WebSocket(zone.websocket), "open"));
    await expect(Promise.all(crowd)).rejects.toThrow("503");
    await Promise.allSettled(crowd);
    expect(zone.clients.websocket).toBe(1);
  });
});

describe("a source of one's own", () => {
  test("reaches the client, with fields that it leaves alone at their defaults", async () => {
    const source = {
      count: 2,
      time: 0,
      step(seconds) {
        this.time += seconds;
      },
      read(index, out) {
        if (index === 1) return;
        Object.assign(out, { id: 77, class: 9, owner: 513, flags: 3 });
        out.position.x = 2 * this.time;
        out.velocity.x = 2;
        out.payload[13] = 0xfeedface;
      },
    };
    const { zone } = await startWebSocketZone({ source });
    const { entities } = await connectWebSocket(zone.websocket);
    await eventually(() => expect(entities.size).toBe(2));
    const moving = entities.get(77);
    expect(moving).toMatchObject({ class: 9, owner: 513, flags: 3, velocity: [2, 0, 0] });
    expect(moving.position[0]).toBeCloseTo(moving.tick / 10, 9);
    expect(moving.payload[13]).toBe(0xfeedface);
    expect(entities.get(1)).toMatchObject({ class: 0, position: [0, 0, 0], payload: Array(14).fill(0) });
    expect(() => zone.setEntityCount(3)).toThrow("setCount");
  });

  test.each([
    [(out) => Object.assign(out.position, { y: Number.NaN }), "index 0 the position (0, NaN, 0)"],
    [(out) => Object.assign(out, { class: 256 }), "the class 256"],
    [(out) => Object.assign(out, { id: 2 ** 31 }), "from 0 to 2147483647"],
    [() => JSON.parse("{"), "read(0) threw"],
  ])("is refused at the start if it is already wrong (%#)", async (spoil, words) => {
    await expect(
      startWebSocketZone({ source: { count: 1, read: (_, out) => spoil(out) } }),
    ).rejects.toMatchObject({
      code: "bad-source",
      message: expect.stringContaining(words),
    });
  });

  test("is reported once for each later fault, and its good entities carry on", async () => {
    const source = {
      count: 3,
      isBroken: false,
      step() {
        this.isBroken = true;
        throw new Error("out of fuel");
      },
      read(index, out) {
        if (this.isBroken && index === 1) out.velocity.z = Infinity;
      },
    };
    const { zone, warnings } = await startWebSocketZone({ source, dialect: "fabric" });
    const client = await connectWebSocket(zone.websocket);
    await eventually(() => expect(client.recordsByTick.size).toBeGreaterThan(3));
    expect([...client.entities.keys()]).toEqual([0, 2]);
    expect(warnings.map(({ message }) => message)).toEqual([
      expect.stringContaining('step() threw "out of fuel"'),
      expect.stringContaining("index 1 the velocity (0, 0, Infinity)"),
    ]);
  });
});
