import assert from "node:assert/strict";
import { once } from "node:events";
import { setImmediate as turn } from "node:timers/promises";
import { WebSocket } from "ws";
import { Guest } from "../../../src/server/relay/guest.ts";
import { startStreamer } from "../../../src/server/stream/streamer.ts";
import { startZone } from "../../../src/server/zone/zone.ts";
import { Stream } from "../../../src/shared/lockstep/stream.ts";
import { StreamClient } from "../../../src/workers/net/core/stream/stream-client.ts";
import { listSource, Rig } from "../../node/support/packed-rig.js";
import { frameBytes, group, material, placed, square, u32 } from "../frame-bytes.js";
import { MIB, times } from "./inputs.js";

const STILL_CLOCK = { now: () => 0, after: () => () => {} };
const startSmallZone = () => startZone({ port: 0, entities: 1, webtransport: false });
const source = (count) =>
  listSource(
    times(count, (id) => ({
      id,
      position: { x: id % 300, y: 0, z: id / 300 },
      velocity: { x: 1, y: 0, z: 0 },
    })),
  );

const overSocket = (start, use) => async (size, atEnd) => {
  const server = await start();
  atEnd(() => server.close());
  const socket = new WebSocket(server.websocket ?? server.url).on("error", () => {});
  await once(socket, "open");
  return () => use(socket, size, server);
};

async function sendOne(socket, bytes) {
  socket.send(Buffer.alloc(bytes));
  return `closed with ${await new Promise((resolve) => socket.on("close", resolve))}`;
}

/** Resolves once the server has read them all, which its answer to a ping shows. */
async function flood(socket, count, message) {
  for (let sent = 1; sent <= count; sent++) {
    socket.send(message);
    if (sent % 1000 === 0) await turn();
  }
  socket.ping();
  await once(socket, "pong");
}

/** A relay's end of one connection, on a clock that stands still. */
const toRelay = (send) => (size) => () => {
  let refusal;
  const packets = [];
  const line = { send: (sent) => packets.push(...sent), refuse: (...why) => (refusal ??= why.join(": ")) };
  const guest = new Guest(line, STILL_CLOCK, 5000);
  const stream = new Stream(STILL_CLOCK, { transmit: (packet) => guest.receive(packet), limit: () => 0 });
  send(stream, size);
  return refusal;
};

/** A page's end of a scene stream. `hear` throws what it complains of. */
async function openStream(maxResourceBytes = 256 * MIB) {
  const due = [];
  const link = { ready: Promise.resolve(), closed: new Promise(() => {}), send() {}, close() {} };
  const linked = new Promise((listen) => Object.assign(link, { listen }));
  const after = (milliseconds, action) => {
    if (milliseconds === 0) due.push(action);
    return () => {};
  };
  const host = { now: () => 0, after, random: () => 0, dial: () => link };
  const client = new StreamClient(
    host,
    { url: "ws://127.0.0.1", layouts: {}, maxResourceBytes },
    (notice) => {
      if (notice.type === "warning") throw notice.error.skein;
      if (notice.type === "delivery") due.push(() => client.taken(notice.delivery.version));
    },
  );
  const deliver = await linked;
  return (bytes) => {
    deliver(new Uint8Array(bytes));
    while (due.length > 0) due.shift()();
    return client.stats;
  };
}

const takesFrame = (bytesOf, maxResourceBytes) => async (size) => {
  const [hear, bytes] = [await openStream(maxResourceBytes), bytesOf(size)];
  return () => hear(bytes);
};

export const refusals = {
  "a WebSocket message to a zone": {
    sizes: [4097, 90 * MIB],
    outcome: /^closed with (1009|1006)/,
    prepare: overSocket(startSmallZone, sendOne),
  },
  "a flood of packets to a zone": {
    sizes: [2000, 100_000],
    outcome: /^dropped/,
    prepare: overSocket(startSmallZone, async (socket, count, zone) => {
      await flood(socket, count, Buffer.of(0));
      return zone.rejected > 0 ? `dropped ${zone.rejected}` : undefined;
    }),
  },
  "a message to a streamer": {
    sizes: [1025, 90 * MIB],
    outcome: /^closed with (1009|1006)/,
    prepare: overSocket(() => startStreamer({ port: 0 }), sendOne),
  },
  "a flood of input to a streamer": {
    isHeavy: true,
    sizes: [10_000, 100_000],
    outcome: /^dropped/,
    prepare: overSocket(
      () => startStreamer({ port: 0 }),
      async (socket, count, streamer) => {
        let heard = 0;
        streamer.on("input", () => heard++);
        await flood(socket, count, '{"type":"resize","width":1,"height":1}');
        return heard > 0 && heard < count ? `dropped ${count - heard}` : undefined;
      },
    ),
  },
  "a message to a relay": {
    sizes: [8193, 90 * MIB],
    outcome: /^connection-refused: .*limit of size/,
    prepare: toRelay((stream, bytes) => stream.send(new Uint8Array(bytes))),
  },
  "entities from a zone": {
    sizes: [101, 50_000],
    outcome: /^entity-limit: 100 kept/,
    async prepare(count) {
      const rig = new Rig(source(count));
      const client = await rig.connect({ maxEntities: 100 });
      return () => {
        rig.run(10);
        return `${client.notices.find(({ error }) => error)?.error.skein.code}: ${client.ids().length} kept`;
      };
    },
  },
  "a scene frame's viewports": {
    sizes: [17, 2 ** 32 - 1],
    outcome: /^bad-frame: .*viewports/,
    prepare: takesFrame((count) => Buffer.concat([u32(1, 0, count, 0, 0), Buffer.alloc(17 * 144)])),
  },
  "a scene frame's instances": {
    isHeavy: true,
    sizes: [500_001, 2 ** 32 - 1],
    outcome: /^bad-frame: .*instances/,
    prepare: takesFrame((count) =>
      frameBytes({ groups: [Buffer.concat([u32(1, 6, count, 0), Buffer.alloc(68 * 500_001)])] }),
    ),
  },
  "a scene's resources": {
    sizes: [257, 30_000],
    outcome: /^bad-frame: .*(limit|maxResourceBytes)/,
    prepare: takesFrame(
      (count) => frameBytes({ resources: { meshes: times(count, (id) => square(id)) } }),
      MIB,
    ),
  },
};

export const jobs = {
  "scene frame, instances": {
    usual: 10_000,
    async prepare(count) {
      const hear = await openStream();
      const resources = { meshes: [square(1)], materials: [material([1, 1, 1])] };
      const groups = times(count / 50, (x) =>
        group(
          1,
          times(50, (z) => placed(x, 0, -z)),
          { pass: 2 * (x % 2) },
        ),
      );
      const bytes = frameBytes({ resources, groups });
      return () => assert.equal(times(20, () => hear(bytes)).at(-1).instances, count);
    },
  },
  "packed zone, entities sent and read": {
    usual: 10_000,
    async prepare(count) {
      const rig = new Rig(source(count));
      const client = await rig.connect();
      return () => {
        rig.run(40);
        assert.equal(client.core.roster.writer.count, count);
      };
    },
  },
  "packed zone, clients": {
    usual: 20,
    async prepare(count) {
      const rig = new Rig(source(500));
      const clients = await Promise.all(times(count, () => rig.connect({ maxEntities: 500 })));
      return () => {
        rig.run(20);
        assert.equal(clients.at(-1).core.roster.writer.count, 500);
      };
    },
  },
};
