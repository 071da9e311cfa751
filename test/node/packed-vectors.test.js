// docs/packed-vectors.jsonl is recorded here. After a change to the dialect, run vitest with --update.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { expect, test } from "vitest";
import { Board } from "../../src/shared/net-board.ts";
import { PacketType, typeOf } from "../../src/shared/wire/packed/envelope.ts";
import { writeRefusal } from "../../src/shared/wire/packed/packets.ts";
import { readBits } from "./support/packed-bits.js";
import { listSource, Rig } from "./support/packed-rig.js";
import { REPOSITORY, runSkein, temporaryFolder } from "./support/processes.ts";

const FILE = join(REPOSITORY, "docs/packed-vectors.jsonl");
const vectors = () => readFileSync(FILE, "utf8").trim().split("\n").map(JSON.parse);
const byId = (a, b) => a.id - b.id;
const withoutRotation = ({ rotation, ...rest }) => rest;

async function recordSession() {
  const entities = [
    { id: 7, position: { x: 1.5, y: 2, z: -3.25 }, velocity: { x: 1, y: 0, z: -2 } },
    {
      id: 4e9,
      class: 5,
      owner: 300,
      flags: 2,
      position: { x: 1e7, z: -1.2e8 },
      fields: { 1: 9, 13: 2 ** 31 },
    },
    {
      id: 9,
      position: { x: 40, y: 0 },
      velocity: { y: 3 },
      acceleration: { y: -0.5 },
      rotation: { y: 0.6, w: 0.8 },
    },
  ];
  const rig = new Rig(listSource(entities, { onMessage: (player, message) => player.send(message) }));
  const client = await rig.connect({ link: { loss: 1 }, view: [1, 2, 3] });
  const packets = [];
  client.link = {};
  client.tamper = (bytes, direction) => {
    const type = Object.keys(PacketType).find((name) => PacketType[name] === typeOf(bytes));
    // A probe is not a packet.
    if (type === undefined) return [bytes];
    packets.push({
      from: direction === "up" ? "client" : "zone",
      type,
      hex: Buffer.from(bytes).toString("hex"),
    });
    return [bytes];
  };
  const script = [
    () => {},
    () => {},
    () => Object.assign(entities[0].velocity, { x: -0.5, y: 0.75 }),
    () => client.core.sendMessage(Buffer.from("hi")),
    () => Object.assign(entities[2].rotation, { x: -0.6, y: 0 }),
    () => {
      // With no budget for a tick, the change goes out late.
      entities[0].position.x += 1;
      client.session.overspentBytes = 60_000;
    },
    () => entities.splice(1, 1),
    () => client.core.pilot.play({ number: 0, position: [0, 0, 0] }),
    () => client.board.set([1, 0, -0.5, 3], Board.moveX),
    () => {},
    () => {},
  ];
  for (const act of script) {
    act();
    rig.run(1);
    const state = packets.findLast(({ type }) => type === "state");
    const others = client.core.inspectAll().filter((entity) => entity.class !== 1);
    if (state) state.entities = others.sort(byId);
  }
  const refusal = Buffer.from(writeRefusal("bad-token", "the token is wrong")).toString("hex");
  return [...packets, { from: "zone", type: "refusal", hex: refusal }];
}

/** Written from docs/packed.md alone. Applies a state packet to `held`, and notes the kinds of its records. */
function applyBySpecification(packet, held, kinds) {
  const { raw, u, s } = readBits(packet.subarray(25, -4));
  const [tick, p, gapOrder] = [packet.readUInt32LE(7), packet[21], packet[22]];

  for (let left = packet.readUInt16LE(23), handle = -1; left > 0; left--) {
    handle += 1 + u(gapOrder);
    const kind = u(0);
    kinds.add(kind);
    if (kind === 2) {
      held.delete(handle);
      continue;
    }
    const at = tick - (kind === 0 ? 0 : u(3));
    if (kind === 1) {
      const [id, entityClass, owner, flags, mask] = [u(0) * 65_536 + raw(16), u(0), u(0), u(0), u(0)];
      const fields = Array.from({ length: 13 }, (_, bit) => ((mask >> bit) & 1 ? raw(32) : 0));
      const axes = [0, 1, 2].map(() => [
        (s(0) * 65_536 + s(0)) * 32_768 + raw(15) - 16_384,
        s(p + 1),
        s(p - 1),
      ]);
      const payload = [entityClass * 2 ** 24 + owner * 256 + flags, ...fields];
      held.set(handle, {
        identity: { id, class: entityClass, owner, flags, payload },
        axes,
        turn: [0, 0, 0],
      });
    } else {
      const n = Math.min(60, at - held.get(handle).at);
      held.get(handle).axes = held.get(handle).axes.map(([P, V, A]) => {
        const dA = s(p - 2);
        const dV = s(Math.floor(p / 2) - 1) + Math.floor(((11 - p) * dA + 4) / 8);
        const dP = s(0) + Math.floor((3 * dV + 8) / 16);
        return [
          P + Math.floor((20 * V * n + A * n * n + 200) / 400) + dP,
          V + Math.floor((A * n + 5) / 10) + dV,
          A + dA,
        ];
      });
    }
    held.get(handle).at = at;
    if (raw(1)) held.get(handle).turn = [0, 1, 2].map(() => (((raw(10) + 512) % 1024) - 512) / 511);
  }

  return Array.from(held.values(), ({ identity, axes, at, turn }) => {
    const scale = 2 / (1 + Math.hypot(...turn) ** 2);
    const [position, velocity, acceleration] = [p, p, p - 1].map((shift, which) =>
      axes.map((axis) => axis[which] / 2 ** shift),
    );
    return {
      ...identity,
      tick: at,
      position,
      velocity,
      acceleration,
      rotation: [...turn.map((part) => part * scale), scale - 1],
    };
  });
}

test("the zone and the client still write the published vectors", async () => {
  const lines = (await recordSession()).map((vector) => `${JSON.stringify(vector)}\n`);
  await expect(lines.join("")).toMatchFileSnapshot(FILE);
});

test("a decoder that follows the specification reads them", () => {
  const [held, kinds] = [new Map(), new Set()];
  for (const { type, hex, entities } of vectors()) {
    const packet = Buffer.from(hex, "hex");
    expect([...packet.subarray(0, 2), packet.readUInt32LE(packet.length - 4)]).toEqual([
      0xb5,
      1,
      crc32(packet.subarray(0, -4)),
    ]);
    if (type !== "state") continue;
    const decoded = applyBySpecification(packet, held, kinds).filter((entity) => entity.class !== 1);
    const expected = entities.map((entity) => ({
      ...entity,
      rotation: entity.rotation.map((part) => expect.closeTo(part, 3)),
    }));
    expect(decoded.sort(byId)).toEqual(expected);
  }
  expect(kinds).toEqual(new Set([0, 1, 2, 3]));
  // Streams are the relay's, and no part of this dialect. Skeletons have an example in the specification.
  expect(new Set([...vectors().map(({ type }) => type), "stream", "skeletons"])).toEqual(
    new Set(Object.keys(PacketType)),
  );
});

test("skein decode prints a packet's whole records, and refuses a damaged one", async () => {
  const { hex, entities } = vectors().find(({ type }) => type === "state");
  const cwd = temporaryFolder({ "good.hex": hex, "cut.hex": hex.slice(0, -2) });
  const decoded = JSON.parse((await runSkein(["decode", "good.hex", "--json"], { cwd })).stdout);
  expect([decoded.dialect, decoded.entities.sort(byId).map(withoutRotation)]).toEqual([
    "packed",
    entities.map(withoutRotation),
  ]);
  expect(await runSkein(["decode", "cut.hex", "--dialect", "packed"], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("checksum"),
  });
});
