import { readFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Walkers } from "../../src/server/avatars/walkers.ts";
import { HUMANOID_BONES } from "../../src/shared/humanoid/bones.ts";
import { MANNEQUIN, viewOf } from "./support/avatars.js";
import { readBits } from "./support/packed-bits.js";
import { listSource, Rig } from "./support/packed-rig.js";

const SKELETONS = 8;

/** A client that draws avatars. `packets` are the skeleton packets sent to it. */
async function watch(rig, options) {
  const client = await rig.connect(options);
  const packets = [];
  client.tamper = (bytes) => {
    if (bytes[2] === SKELETONS) packets.push(Buffer.from(bytes));
    return [bytes];
  };
  client.core.poseAvatars(MANNEQUIN);
  return Object.assign(client, { packets }, viewOf(client.core.roster.bones.troupe, client.notices));
}

const zoneOf = (avatars, settings) => new Rig(listSource([]), { avatars, ...settings });
const playersOf = ({ world: { avatars } }) =>
  avatars.states.slice(0, avatars.count).map(({ player }) => player);

/** Written from docs/packed.md alone. */
function readBySpecification(packet) {
  const { raw, u, s } = readBits(packet.subarray(9, -4));
  const signed = (count) => (raw(count) << (32 - count)) >> (32 - count);
  return Array.from({ length: packet.readUInt16LE(7) }, () => {
    const [player, isWhole] = [raw(16), raw(1) === 1];
    const position = [0, 1, 2].map(() => (s(0) * 32_768 + raw(15) - 16_384) / 256);
    const rotation = raw(1) ? [signed(10), signed(10), signed(10)] : null;
    const axes = {};
    for (let left = u(4), axis = -1; left > 0; left--) {
      axis += 1 + u(0);
      axes[axis] = signed(8);
    }
    return { player, isWhole, position, rotation, axes };
  });
}

test("the zone writes the specification's example, and then only the axes that change", async () => {
  let nod = 0;
  const rig = zoneOf({
    count: 1,
    read(_, out) {
      out.player = 7;
      out.triplets.fill(0);
      Object.assign(out.position, { x: 1.5, z: -200 });
      Object.assign(out.rotation, { y: 0.6, w: 0.8 });
      out.setBone("Head", 0.5, 0, nod);
      out.setBone("LeftUpperArm", 0.25, -0.5, -0.75);
    },
  });
  const { packets } = await watch(rig);
  rig.run(5);
  const placed = { player: 7, position: [1.5, 0, -200], rotation: [0, 170, 0] };
  expect(readBySpecification(packets[0])).toEqual([
    { ...placed, isWhole: true, axes: { 30: 64, 39: 32, 40: -63, 41: -95 } },
  ]);
  expect(readFileSync("docs/packed.md", "utf8").match(/^b50108\w+$/m)?.[0]).toBe(packets[0].toString("hex"));
  nod = 9;
  rig.run(1);
  expect(readBySpecification(packets.at(-1))).toEqual([{ ...placed, isWhole: false, axes: { 32: 127 } }]);
});

test("walkers walk on the ground and wave, in under 1 kB a second each", async () => {
  const rig = zoneOf(new Walkers(12, 1));
  const client = await watch(rig);
  rig.run(10);
  const [players, wavers] = [playersOf(rig), new Set()];
  const starts = players.map(client.place);
  client.packets.length = 0;
  for (let step = 0; step < 52; step++) {
    rig.run(5);
    for (const [index, player] of players.entries()) {
      const height = (bone) => client.joint(player, bone).y;
      expect(client.place(player).distanceTo(rig.world.avatars.states[index].position)).toBeLessThan(0.25);
      expect(Math.min(height("LeftToes"), height("RightToes"))).toBeCloseTo(0.05, 1);
      expect(height("Head")).toBeCloseTo(1.53, 1);
      if (Math.max(height("LeftHand"), height("RightHand")) > height("Head")) wavers.add(player);
    }
  }
  expect(wavers.size).toBe(12);
  expect(
    Math.min(...players.map((player, at) => client.place(player).distanceTo(starts[at]))),
  ).toBeGreaterThan(5);
  expect(Buffer.concat(client.packets).length / 13 / 12).toBeLessThan(1000);
});

test.each([
  ["loses and reorders packets", { link: { loss: 0.3, delayMs: 40, jitterMs: 80, reorder: 0.2 } }, {}],
  ["has room for a part of them", {}, { bytesPerSecond: 20_000 }],
])("a client whose link %s keeps everyone, and ends with the true poses", async (_, options, settings) => {
  const walkers = () => {
    const source = new Walkers(40, 1);
    let ticks = 0;
    return {
      count: 40,
      read: source.read.bind(source),
      step: (seconds) => ticks++ < 100 && source.step(seconds),
    };
  };
  const [rig, perfect] = [zoneOf(walkers(), settings), zoneOf(walkers())];
  const [client, truth] = [await watch(rig, options), await watch(perfect)];
  rig.run(60);
  for (let step = 0; step < 14; step++) {
    rig.run(10);
    expect(playersOf(rig).filter(client.has).length).toBe(40);
  }
  perfect.run(200);
  const errors = playersOf(rig).flatMap((player) =>
    HUMANOID_BONES.filter((bone) => /Hand|Foot|Head/.test(bone)).map((bone) =>
      client.joint(player, bone).distanceTo(truth.joint(player, bone)),
    ),
  );
  expect(Math.max(...errors)).toBeLessThan(0.001);
});

test("only a client that draws avatars is sent any, within its view, and those that leave go", async () => {
  const source = { count: 3, read: (index, out) => Object.assign(out.position, { x: 40 * index }) };
  const rig = zoneOf(source);
  const [near, other] = [await watch(rig, { viewRadius: 50 }), await watch(rig)];
  other.core.poseAvatars(undefined);
  rig.run(100);
  expect([[0, 1, 2].filter(near.has), other.packets]).toEqual([[0, 1], []]);
  source.count = 1;
  rig.run(60);
  expect([0, 1, 2].filter(near.has)).toEqual([0]);
});

test("a packet with any body is read or rejected, and leaves every pose finite", async () => {
  const rig = zoneOf(new Walkers(2, 1));
  const client = await watch(rig);
  rig.run(10);
  const survives = (at, byte, cut) => {
    client.tamper = (bytes) => {
      if (bytes[2] !== SKELETONS) return [bytes];
      const body = Buffer.from(bytes.subarray(0, -4 - cut));
      body[3 + (at % (body.length - 3))] = byte;
      const checksum = Buffer.alloc(4);
      checksum.writeUInt32LE(crc32(body));
      return [Buffer.concat([body, checksum]), bytes];
    };
    rig.run(1);
    expect([...client.joint(5000, "LeftHand")].every(Number.isFinite)).toBe(true);
  };
  fc.assert(fc.property(fc.nat(200), fc.nat(255), fc.nat(3), survives), { seed: 4, numRuns: 300 });
  expect(client.stats.rejected).toBeGreaterThan(50);
  expect(client.notices.filter(({ type }) => type === "warning").length).toBe(1);
});

test.each([
  [(out) => out.setBone("Head", Number.NaN, 0, 0), "numbers as its triplets"],
  [(out) => Object.assign(out, { player: 0 }), "a player of its own"],
  [(out) => Object.assign(out.position, { x: Infinity }), "a position within"],
  [(out) => Object.assign(out.rotation, { w: 0 }), "a quaternion"],
])("an avatar that cannot be sent stops a zone from starting, and later is left out: %#", (spoil, fix) => {
  let isSpoilt = true;
  const source = { count: 2, read: (index, out) => isSpoilt && index === 1 && spoil(out) };
  expect(() => zoneOf(source)).toThrow(fix);
  isSpoilt = false;
  const rig = zoneOf(source);
  isSpoilt = true;
  rig.run(3);
  expect([playersOf(rig), rig.faults.map(({ code }) => code)]).toEqual([[0], ["bad-source"]]);
});
