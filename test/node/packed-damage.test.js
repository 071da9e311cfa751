import fc from "fast-check";
import { expect, test } from "vitest";
import { Swarm } from "../../src/server/swarm/swarm.ts";
import { isInWorld } from "../../src/shared/channel/record.ts";
import { BODY_AT, bodyEnd, seal, typeOf } from "../../src/shared/wire/packed/envelope.ts";
import { seededRandom } from "../support/random.js";
import { Rig } from "./support/packed-rig.js";

const RUNS = { seed: 1, numRuns: 25 };

/** Changes a few bytes, cuts the packet short, or lengthens it. */
function damage(packet, random) {
  const length = [packet.length, packet.length, random(packet.length), packet.length + random(40)][random(4)];
  const bytes = Uint8Array.from({ length }, (_, at) => packet[at] ?? random(256));
  for (let left = random(4); left > 0 && length > 0; left--)
    bytes[random(length)] = [0, 255, random(256)][random(3)];
  return bytes;
}

/** Damage with a right checksum, as a faulty sender would make. */
function forge(packet, random) {
  const bytes = damage(packet, random);
  return bodyEnd(bytes) < BODY_AT ? bytes : seal(bytes, typeOf(packet), bodyEnd(bytes));
}

async function runWith(tamper) {
  const swarm = Object.assign(new Swarm(150, 1), { onMessage: (player, message) => player.send(message) });
  const rig = new Rig(swarm);
  const [bystander, victim] = [await rig.connect(), await rig.connect()];
  victim.core.pilot.play({ number: 0, position: [0, 0, 0] });
  rig.run(5);
  victim.tamper = tamper;
  for (let tick = 0; tick < 50; tick++) {
    victim.core.sendMessage(Uint8Array.of(tick));
    victim.core.pilot.queueCommand({ type: "knot", stroke: 1, color: tick });
    rig.run(1);
  }
  return { rig, bystander, victim };
}

const byId = ({ core }) => core.inspectAll().sort((a, b) => a.id - b.id);

test("packets damaged in either direction are no worse than lost ones", async () => {
  const property = fc.asyncProperty(fc.nat(), async (seed) => {
    const random = seededRandom(seed);
    const { rig, bystander, victim } = await runWith((bytes) => [random(2) ? bytes : damage(bytes, random)]);
    victim.tamper = (bytes) => [bytes];
    victim.core.pilot.play(undefined);
    rig.run(30);
    expect(victim.stats.rejected).toBeGreaterThan(0);
    expect(byId(victim)).toEqual(byId(bystander));
    const echoes = victim.notices.filter(({ type }) => type === "message").map(({ bytes }) => bytes[0]);
    expect(echoes).toEqual(Array.from({ length: 50 }, (_, tick) => tick));
  });
  await fc.assert(property, RUNS);
});

test("forged packets from a client leave the zone and the others unharmed", async () => {
  const property = fc.asyncProperty(fc.nat(), async (seed) => {
    const random = seededRandom(seed);
    const tamper = (bytes, direction) => (direction === "up" ? [forge(bytes, random), bytes] : [bytes]);
    const { rig, bystander } = await runWith(tamper);
    expect([rig.faults, bystander.stats.rejected, bystander.ids().length]).toEqual([[], 0, rig.world.count]);
  });
  await fc.assert(property, RUNS);
});

test("forged packets from a zone leave a client running, with every entity in the world", async () => {
  const property = fc.asyncProperty(fc.nat(), async (seed) => {
    const random = seededRandom(seed);
    const { victim } = await runWith((bytes, direction) => [
      direction === "down" ? forge(bytes, random) : bytes,
    ]);
    const entities = victim.core.inspectAll();
    expect(entities).toHaveLength(victim.core.roster.writer.count);
    expect(entities.every(({ position: [x, y, z] }) => isInWorld({ x, y, z }))).toBe(true);
    expect(victim.board.every(Number.isFinite)).toBe(true);
  });
  await fc.assert(property, RUNS);
});
