import { existsSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { DatagramOpener } from "../../src/shared/wire/datagram.ts";
import { ENCODERS, EntityState, packClock } from "../../src/shared/wire/encode.ts";
import { frameRecords } from "../../src/shared/wire/frame.ts";
import { RECORD_DIALECT_NAMES } from "../../src/shared/zone-terms.ts";
import { decodeDatagram } from "./support/zone-clients.ts";

const SEEDED = { seed: 20, numRuns: 500 };
const VECTORS = new URL("../../../shared/samples/packets/packet_golden.csv", import.meta.url);
const WORKED_EXAMPLE = Buffer.from(
  `054064 87841e00 000000000000f83f 0000000000000040 0000000000000ac0 cd0c000067e6 0000aeff0000 05b00400 00070001 ${"00".repeat(52)}`.replaceAll(
    " ",
    "",
  ),
  "hex",
);

const vector = ([x, y, z, w]) => (w === undefined ? { x, y, z } : { x, y, z, w });

function encode(
  dialect,
  { position, velocity, acceleration, rotation, payload = [], tick = 0, counter = 0, ...identity },
) {
  const entity = Object.assign(new EntityState(), identity);
  for (const [field, values] of Object.entries({ position, velocity, acceleration, rotation })) {
    if (values) Object.assign(entity[field], vector(values));
  }
  entity.payload.set(payload);
  const bytes = new Uint8Array(100).fill(0xee);
  ENCODERS[dialect].write(new DataView(bytes.buffer), 0, entity, packClock(tick, counter));
  return bytes;
}

function expectWithin(actual, expected, tolerance) {
  for (const [axis, value] of expected.entries())
    expect(Math.abs(actual[axis] - value)).toBeLessThanOrEqual(tolerance);
}

test("the published xr-grid vectors decode exactly", ({ skip }) => {
  skip(!existsSync(VECTORS), "../shared/samples/packets is not beside the repository");
  const rows = readFileSync(VECTORS, "utf8").trim().split(/\r?\n/).slice(1);
  expect(rows).toHaveLength(32);
  for (const row of rows) {
    const [hex, ...fields] = row.split(",");
    const [id, x, y, z, vx, vy, vz, firstByte, lastByte] = fields.map(Number);
    const [entity] = decodeDatagram(Buffer.from(hex, "hex"), "xr-grid");
    expect(entity.id).toBe(id);
    expect(entity.position).toEqual([x / 1e6, y / 1e6, z / 1e6]);
    expectWithin(
      entity.velocity,
      [vx, vy, vz].map((raw) => (raw * 20) / 65534),
      1e-14,
    );
    expect([(entity.payload[3] >>> 16) & 0xff, entity.payload[13] >>> 24]).toEqual([firstByte, lastByte]);
  }
});

describe("the protocol's worked example", () => {
  const player = { id: 2_000_007, class: 1, owner: 7, flags: 0, tick: 1200, position: [1.5, 2, -3.25] };

  test("reads as fabric when framed", () => {
    const [entity] = decodeDatagram(WORKED_EXAMPLE);
    expect(entity).toMatchObject(player);
    expectWithin(entity.velocity, [1.0001, 0, -1.9999], 5e-5);
    expectWithin(entity.acceleration, [0, -1.001, 0], 5e-5);
  });

  test("reads as adr when bare", () => {
    expect(decodeDatagram(WORKED_EXAMPLE.subarray(3))).toMatchObject([
      { ...player, velocity: [32.77, 0, -65.53] },
    ]);
  });

  test("is what the encoder writes", () => {
    const motion = { velocity: [1.0002, 0, -2], acceleration: [0, -1.002, 0] };
    expect(Buffer.from(frameRecords(encode("fabric", { ...player, ...motion, counter: 5 })))).toEqual(
      WORKED_EXAMPLE,
    );
  });
});

describe("encoding", () => {
  const real = (limit) => fc.double({ min: -limit, max: limit, noNaN: true });
  const triple = (limit) => fc.tuple(real(limit), real(limit), real(limit));
  const entities = fc.record({
    id: fc.nat(999_999),
    class: fc.nat(255),
    owner: fc.nat(65535),
    flags: fc.nat(255),
    tick: fc.nat(2 ** 24 - 1),
    position: triple(1e7),
    velocity: triple(10),
    acceleration: triple(32),
    payload: fc.array(fc.nat(2 ** 32 - 1), { minLength: 14, maxLength: 14 }),
  });

  test.each([
    ["adr", 0.01, 0.001],
    ["fabric", 20 / 65534, 400 / 32767],
  ])("%s survives a round trip to within one unit", (dialect, velocityUnit, accelerationUnit) => {
    const property = fc.property(entities, (sent) => {
      const { velocity, acceleration, payload, ...exact } = sent;
      const [read] = decodeDatagram(encode(dialect, sent), dialect);
      expect(read).toMatchObject(exact);
      expect(read.payload.slice(1)).toEqual(payload.slice(1));
      expectWithin(read.velocity, velocity, velocityUnit * 1.0001);
      expectWithin(read.acceleration, acceleration, accelerationUnit * 1.0001);
    });
    fc.assert(property, SEEDED);
  });

  test("xr-grid keeps micrometres and any rotation", () => {
    const part = fc.integer({ min: -50, max: 50 });
    const rotations = fc.tuple(part, part, part, part).filter((parts) => parts.some(Boolean));
    const property = fc.property(entities, rotations, (sent, rotation) => {
      const [read] = decodeDatagram(encode("xr-grid", { ...sent, rotation }), "xr-grid");
      expect(read).toMatchObject({ id: sent.id, class: sent.class, owner: sent.owner, tick: sent.tick });
      expect(read.payload.slice(4)).toEqual(sent.payload.slice(4));
      expectWithin(read.position, sent.position, 0.51e-6);
      const dot = rotation.reduce((sum, value, axis) => sum + value * read.rotation[axis], 0);
      expect(Math.abs(dot) / Math.hypot(...rotation)).toBeCloseTo(1, 7);
    });
    fc.assert(property, SEEDED);
  });

  test("truncates towards zero, clamps, and wraps the tick", () => {
    const sent = { velocity: [0.019, -0.019, -1e9], acceleration: [1e9, 0, 0], tick: 2 ** 24 + 3 };
    expect(decodeDatagram(encode("adr", sent))).toMatchObject([
      { velocity: [0.01, -0.01, -327.67], acceleration: [32.767, 0, 0], tick: 3 },
    ]);
  });

  test.each([
    [0, 2],
    [1, 3],
    [163, 3],
    [164, 5],
  ])("a frame of %i records has a header of %i bytes", (count, headerBytes) => {
    const frame = frameRecords(new Uint8Array(100 * count));
    expect(frame).toHaveLength(100 * count + headerBytes);
    expect(decodeDatagram(frame, "fabric")).toHaveLength(count);
  });
});

describe("damaged datagrams", () => {
  const frame = frameRecords(Buffer.concat(Array.from({ length: 12 }, (_, id) => encode("fabric", { id }))));

  test("are refused, or hold records that lie within them", () => {
    const edits = fc.array(fc.tuple(fc.nat(12), fc.nat(255)), { maxLength: 4 });
    const choices = fc.constantFrom("auto", ...RECORD_DIALECT_NAMES);
    const property = fc.property(
      edits,
      fc.oneof(fc.constant(0), fc.nat(frame.length)),
      choices,
      (changes, cut, choice) => {
        const bytes = frame.slice(0, frame.length - cut);
        for (const [at, value] of changes) bytes[at] = value;
        const opener = new DatagramOpener(choice);
        if (opener.open(bytes)) expect(opener.count).toBe(0);
        else if (opener.count > 0) expect(opener.start + 100 * opener.count).toBe(bytes.length);
      },
    );
    fc.assert(property, { ...SEEDED, numRuns: 5000 });
  });

  test("change only the record that was hit", () => {
    const intact = decodeDatagram(frame);
    const property = fc.property(fc.nat(1199), fc.nat(255), (at, value) => {
      const others = (entities) => entities.toSpliced(Math.floor(at / 100), 1);
      expect(others(decodeDatagram(frame.with(3 + at, value)))).toEqual(others(intact));
    });
    fc.assert(property, SEEDED);
  });
});
