// What a zone and its clients send each other.

import assert from "node:assert/strict";
import { Walkers } from "../../../src/server/avatars/walkers.ts";
import { RecordService } from "../../../src/server/records/service.ts";
import { World } from "../../../src/server/zone/world.ts";
import { isInWorld } from "../../../src/shared/channel/record.ts";
import { Keyframes } from "../../../src/shared/humanoid/contract.ts";
import { PlayerBody } from "../../../src/shared/movement.ts";
import { Board, createBoard } from "../../../src/shared/net-board.ts";
import { ENCODERS, EntityState, packClock } from "../../../src/shared/wire/encode.ts";
import { frameRecords } from "../../../src/shared/wire/frame.ts";
import { isPacket, PacketType, typeOf } from "../../../src/shared/wire/packed/envelope.ts";
import { OFFER } from "../../../src/shared/wire/packed/packets.ts";
import { writeCommand } from "../../../src/shared/wire/player-command.ts";
import { writeTracking } from "../../../src/shared/wire/tracking.ts";
import { discover } from "../../../src/workers/net/core/discovery.ts";
import { ZoneClient } from "../../../src/workers/net/core/zone-client.ts";
import { MANNEQUIN } from "../../node/support/avatars.js";
import { listSource, Rig } from "../../node/support/packed-rig.js";
import { assertFinite, handHost, handLine } from "./checks.js";
import { jsonMutator, mutateBytes, pick } from "./mutate.js";
import { mutatePacket } from "./packets.js";

const TICK_MS = 50;
const CASES_A_TICK = 8;
const COMMANDS = [
  { type: "heartbeat" },
  { type: "nudge", target: 2 },
  { type: "knot", stroke: 1, color: 0xff0000ff },
  { type: "asset", asset: 77n, position: [1, 2, 3] },
];

/** Six entities that keep changing course. */
function smallSource() {
  const entities = [0, 1, 2, 3, 4, 5].map((id) => ({
    ...{ id, class: id, owner: id, fields: [0, id, 0, 7] },
    position: { x: id, y: 2, z: 3000 * id },
    velocity: { x: 1, y: 0, z: -1 },
    rotation: { x: 0, y: 0.6, z: 0, w: 0.8 },
  }));
  const source = listSource(entities, {
    allowTeleport: () => true,
    onMessage: (player, bytes) => player.send(bytes),
  });
  const { step } = source;
  return Object.assign(source, {
    step(seconds) {
      for (const { position, velocity } of entities) velocity.y = 9 * Math.sin(5 * position.x);
      step(seconds);
    },
  });
}

/** A real client that plays and draws avatars. `hear` is false for a datagram of which it rejects any part. */
async function openClient(dialect) {
  const [host, board] = [handHost(), createBoard()];
  const settings = { target: { name: "", websocket: "ws://127.0.0.1" }, transport: "auto", dialect, board };
  let keyframes;
  const client = new ZoneClient(host, { ...settings, maxEntities: 4096, expirySeconds: 0.3 }, (notice) => {
    if (notice.type === "keyframes")
      keyframes = new Keyframes(notice.seats, MANNEQUIN.columns, notice.buffer);
  });
  const { roster, pilot } = client;
  roster.facesVelocity[1] = 1;
  client.poseAvatars(MANNEQUIN);
  pilot.play({ number: 1, position: [0, 0, 0] });
  const deliver = await host.linked;
  const vector = { x: 0, y: 0, z: 0 };

  function checkPoses(writer, slots) {
    for (const slot of slots) {
      const row = writer.peek(slot);
      row.getPosition(vector);
      assert(isInWorld(vector), "An entity is outside the world.");
      row.getPositionAt(row.time + 100, 100, vector);
      assertFinite(vector.x + vector.y + vector.z, "an entity's motion");
    }
  }

  return {
    client,
    hear(bytes) {
      const before = roster.stats.rejected;
      deliver(bytes);
      checkPoses(roster.writer, roster.liveSlots());
      return roster.stats.rejected === before;
    },
    tick() {
      host.clock.pass(TICK_MS);
      checkPoses(
        roster.bones.troupe.writer,
        [1, 5000].map((player) => roster.bones.troupe.writer.find(player)).filter((slot) => slot >= 0),
      );
      assert.equal([...roster.liveSlots()].length, roster.writer.count);
      assertFinite(board, "the board");
      const newest = keyframes?.poses[keyframes.indexOf(keyframes.newest)];
      assertFinite(newest?.subarray(0, 4 * keyframes.poseFloats), "a keyframe");
    },
  };
}

function records(dialect) {
  const [encoder, entity] = [ENCODERS[dialect], new EntityState()];
  // A plain entity, a pen knot, a player, two of its bones and an asset.
  const cast = [
    [7, 1],
    [1_000_001, 3],
    [2_000_001, 0],
    [3_000_111, 4],
    [3_000_060, 4],
    [4_000_001, 5],
  ];
  function datagram(members, tick) {
    const view = new DataView(new ArrayBuffer(100 * members.length));
    for (const [index, [id, kind]] of members.entries()) {
      entity.reset(id);
      entity.class = kind;
      entity.position.x = tick / 20;
      entity.velocity.x = 1;
      entity.payload[1] = 9000;
      encoder.write(view, 100 * index, entity, packClock(tick, 0));
    }
    const bytes = new Uint8Array(view.buffer);
    return encoder.framed ? frameRecords(bytes) : bytes;
  }
  return {
    useEvery: 2 * CASES_A_TICK,
    async open() {
      const { client, hear, tick: use } = await openClient(dialect);
      let tick = 0;
      return {
        make: (random) => mutateBytes(datagram([pick(cast, random), pick(cast, random)], ++tick), random),
        take: hear,
        use,
        close() {
          assert(hear(datagram([[123_456, 1]], 40)));
          assert.deepEqual(client.inspect(123_456).position, [2, 0, 0]);
        },
      };
    },
  };
}

export const adr = () => records("adr");
export const fabric = () => records("fabric");
export const xrGrid = () => records("xr-grid");

/** The packets of a real session in which a client plays, talks, teleports and watches an avatar. */
async function recordSession() {
  const rig = new Rig(smallSource(), { avatars: new Walkers(1, 1) });
  const client = await rig.connect({ viewRadius: 20_000 });
  const packets = { up: [], down: [] };
  const { core, board } = client;
  client.tamper = (bytes, direction) => {
    if (isPacket(bytes)) packets[direction].push(bytes.slice());
    return [bytes];
  };
  core.poseAvatars(MANNEQUIN);
  core.pilot.play({ number: 0, position: [0, 0, 0] });
  board[Board.moveX] = board[Board.isTracked] = board[Board.tracking + 6] = 1;
  rig.run(3);
  for (let tick = 0; tick < 100; tick++) {
    if (tick % 4 === 0) core.sendMessage(Uint8Array.of(tick));
    if (tick % 4 === 1) core.pilot.queueCommand(COMMANDS[(tick >> 2) % COMMANDS.length]);
    if (tick % 8 === 2) core.pilot.teleport([tick, 0, 0]);
    rig.run(1);
  }
  return packets;
}

export async function packed() {
  const { down } = await recordSession();
  const session = down.filter((packet) => typeOf(packet) !== PacketType.offer);
  const offer = OFFER.write({});
  const firstState = session.find((packet) => typeOf(packet) === PacketType.state);
  // A wrong tick makes all later records outdated, so most cases leave the header alone.
  const afterHeader = (packet) =>
    typeOf(packet) === PacketType.state ? [[20, packet.length - 7]] : undefined;
  return {
    useEvery: CASES_A_TICK,
    async open() {
      const { hear, tick: use } = await openClient("auto");
      for (const packet of [offer, firstState]) hear(packet);
      let next = 0;
      return {
        make(random) {
          const packet = session[next++ % session.length];
          return mutatePacket(packet, random, random(8) ? afterHeader(packet) : undefined);
        },
        take: hear,
        use,
        // A zone may say what it likes of its own entities, so only a new link is sure to show the right ones.
        close: () => assert(hear(firstState)),
      };
    },
  };
}

function checkPlayers({ players }, faults) {
  assert.deepEqual(faults, []);
  for (const { body, input, tracking } of players.playing) assertFinite([body, input, tracking], "a player");
}

export async function packedInput() {
  const { up } = await recordSession();
  return {
    useEvery: CASES_A_TICK,
    async open() {
      const rig = new Rig(smallSource());
      let [line, session, next] = [];
      const connect = () => {
        session?.end();
        line = handLine();
        [session, next] = [rig.service.open(line), 0];
      };
      connect();
      return {
        make(random) {
          // A wrong sequence number outdates the rest of a session, so sessions are short.
          if (!line.isOpen || random(40) === 0) connect();
          // Messages are delivered in order, so each is followed by its original.
          if (next > 0 && typeOf(up[next - 1]) === PacketType.message) session.receive(up[next - 1]);
          return mutatePacket(up[next++], random);
        },
        take(bytes) {
          next %= up.length;
          return session.receive(bytes);
        },
        use() {
          rig.run(1);
          checkPlayers(rig.world, rig.faults);
        },
        async close() {
          const bystander = await rig.connect();
          rig.run(4);
          assert.deepEqual([rig.faults, bystander.stats.rejected], [[], 0]);
          assert.deepEqual(bystander.ids().slice(0, 6), [0, 1, 2, 3, 4, 5]);
        },
      };
    },
  };
}

export function playerCommands() {
  const head = { position: { x: 0, y: 1.7, z: 0 }, rotation: { x: 0, y: 0, z: 0, w: 1 } };
  const tracking = writeTracking({ head, leftHand: head, rightHand: null });
  const seedOf = (player, command) => writeCommand({ player, body: new PlayerBody(), command, tracking });
  const seeds = COMMANDS.map((command) => seedOf(1, command));
  return {
    useEvery: 2 * CASES_A_TICK,
    open() {
      const faults = [];
      const world = new World(smallSource(), "xr-grid", (fault) => faults.push(fault));
      const service = new RecordService(world, ENCODERS["xr-grid"]);
      let session;
      return {
        make(random) {
          if (session === undefined || random(20) === 0) {
            session?.end();
            session = service.open(handLine());
          }
          return mutateBytes(pick(seeds, random).subarray(random(2) ? 3 : 0), random);
        },
        take: (bytes) => session.receive(bytes),
        use() {
          service.tick();
          checkPlayers(world, faults);
        },
        close() {
          session.end();
          assert(service.open(handLine()).receive(seeds[0]));
          assert.equal(world.players.playing.length, 1);
        },
      };
    },
  };
}

export function shardList() {
  const shard = {
    name: "a",
    address: "127.0.0.1",
    port: 4433,
    path: "/zone",
    websocket: "/zone",
    capacity: 9,
  };
  const shards = [
    { ...shard, cert_hash: "ab".repeat(32), dialect: "fabric", webtransport: true },
    { address: "::1", port: 1 },
  ];
  const mutators = [shards, { data: { shards } }].map((list) => jsonMutator(list));
  // Nothing is fetched or dialled: the text is the answer.
  const take = (text) => {
    const host = { fetchText: async () => text, resolveUrl: (url, base) => new URL(url, base).href };
    return discover(host, { shardsUrl: "http://127.0.0.1/shards" }, "zone");
  };
  const bout = {
    make: (random) => pick(mutators, random)(random),
    take,
    use: ({ capacity }) => assertFinite(capacity, "the capacity"),
    close: async () => assert.equal((await take(JSON.stringify(shards))).capacity, 9),
  };
  return { codes: ["discovery-failed"], open: () => bout };
}
