import fc from "fast-check";
import { Quaternion, Vector3 } from "three";
import { describe, expect, test, vi } from "vitest";
import { fromHalf, toHalf } from "../../src/shared/channel/half.ts";
import { PoseReader } from "../../src/shared/channel/reader.ts";
import {
  EPOCH_MASK,
  IDENTITY,
  stampsBetween,
  toStamp,
  WORLD_RADIUS,
} from "../../src/shared/channel/record.ts";
import { PoseRow } from "../../src/shared/channel/row.ts";
import { PoseWriter } from "../../src/shared/channel/writer.ts";
import { headingOf } from "../../src/shared/heading.ts";
import { Mirror, openChannel, read } from "../support/mirror.js";
import { seededRandom } from "../support/random.js";

const SEEDED = { seed: 7, numRuns: 300 };
const number = (limit) => fc.double({ min: -limit, max: limit, noNaN: true });
const vector = (limit) => fc.record({ x: number(limit), y: number(limit), z: number(limit) });
const at = (x) => ({ x, y: 0, z: 0 });
const shownXs = (mirror) =>
  Array.from(mirror.shown(), (row) => read(row, "Position").x).sort((a, b) => a - b);

describe("a record", () => {
  const row = new PoseRow(new Int32Array(16));

  test("holds any position in the world to 0.03 mm", () => {
    const anywhere = fc.oneof(
      vector(WORLD_RADIUS),
      vector(1),
      fc.constant({ x: 131072, y: -131072, z: 262144 }),
    );
    fc.assert(
      fc.property(anywhere, (position) => {
        row.setPosition(position);
        expect(new Vector3().copy(read(row, "Position")).distanceTo(position)).toBeLessThan(5.4e-5);
      }),
      SEEDED,
    );
  });

  test("holds any rotation to 0.01 degrees, beside its scale", () => {
    fc.assert(
      fc.property(vector(1), number(1), ({ x, y, z }, w) => {
        fc.pre(Math.hypot(x, y, z, w) > 0.01);
        const rotation = new Quaternion(x, y, z, w).normalize();
        row.setScale({ x: 0.5, y: 2, z: -3 });
        row.setRotation(rotation);
        expect(new Quaternion().copy(read(row, "Rotation")).angleTo(rotation)).toBeLessThan(1.8e-4);
        expect(read(row, "Scale")).toEqual({ x: 0.5, y: 2, z: -3 });
      }),
      SEEDED,
    );
  });

  test("rounds halves to the nearest, and clamps instead of overflowing", () => {
    fc.assert(
      fc.property(number(65_504), (value) => {
        expect(Math.abs(fromHalf(toHalf(value)) - value)).toBeLessThanOrEqual(
          Math.abs(value) / 2047 + 6.2e-5,
        );
      }),
      SEEDED,
    );
    expect([1, -2, 1e9, -1 / 0].map(toHalf)).toEqual([0x3c00, 0xc000, 0x7bff, 0xfbff]);
  });

  test("extrapolates across the wrap of its clock, up to the horizon", () => {
    const beforeWrap = 2 ** 30 / 16 - 100;
    row.stamp = toStamp(beforeWrap);
    row.setMotion({ x: 1, y: 0, z: 0, vx: 2, vy: 0, vz: 0, ax: 4, ay: 0, az: 0 });
    const out = {};
    expect(stampsBetween(row.stamp, toStamp(beforeWrap + 500))).toBe(8000);
    row.getPositionAt(toStamp(beforeWrap + 500), 16_000, out);
    expect(out.x).toBe(2.5);
    row.getPositionAt(toStamp(beforeWrap + 9000), 16_000, out);
    expect(out.x).toBe(5);
  });
});

test("a heading turns -Z along the velocity, without roll", () => {
  const axes = [0, 1, 2].flatMap((axis) => [1, -1].map((sign) => new Vector3().setComponent(axis, sign)));
  fc.assert(
    fc.property(fc.oneof(vector(10), fc.constantFrom(...axes)), (velocity) => {
      const out = new Quaternion();
      fc.pre(headingOf({ vx: velocity.x, vy: velocity.y, vz: velocity.z }, out));
      expect(new Vector3(0, 0, -1).applyQuaternion(out).angleTo(new Vector3().copy(velocity))).toBeLessThan(
        1e-3,
      );
      expect(new Vector3(1, 0, 0).applyQuaternion(out).y).toBeCloseTo(0);
    }),
    SEEDED,
  );
});

describe("the channel", () => {
  test("shows a batch only once it is committed, and each slot once", () => {
    const { writer, table, mirror, drain } = openChannel();
    const slot = writer.spawn(7, 0);
    for (const x of [1, 2, 3]) writer.edit(slot).setPosition(at(x));
    drain();
    expect([mirror.received, table.readId(7), table.count]).toEqual([0, false, 0]);
    writer.commit();
    writer.edit(slot).setPosition(at(4));
    drain();
    expect([mirror.received, shownXs(mirror), table.count]).toEqual([2, [3], 1]);
    expect(table.readId(7) && read(table.row, "Position").x).toBe(3);
  });

  test("delivers a look only when it has changed, and nothing while nothing does", () => {
    const { writer, mirror, drain } = openChannel();
    const recordsAfter = (change) => {
      const { received } = mirror;
      change();
      writer.commit();
      drain();
      return mirror.received - received;
    };
    expect([
      recordsAfter(() => writer.spawn(1, 0)),
      recordsAfter(() => writer.edit(0).setPosition(at(5))),
      recordsAfter(() => writer.edit(0).setColor(0x123456)),
      recordsAfter(() => writer.edit(0).setColor(0x123456)),
      recordsAfter(() => writer.edit(0).setPosition(at(1e7))),
      recordsAfter(() => writer.edit(0).setPosition(at(1e7 + 1))),
      recordsAfter(() => writer.edit(0).setPosition(at(0))),
      recordsAfter(() => {}),
    ]).toEqual([2, 1, 2, 1, 2, 1, 2, 0]);
  });

  test("setMotions gives the same records as setMotion, for any slots, near or far", () => {
    const ranges = fc.array(fc.tuple(fc.constantFrom(0, 20, 16_300), fc.nat(40), fc.nat(100)), {
      maxLength: 5,
    });
    const [bulk, single] = [openChannel(), openChannel()];
    for (const { writer } of [bulk, single]) for (let id = 0; id < 16_500; id++) writer.spawn(id, 0);
    fc.assert(
      fc.property(ranges, fc.nat(), (picked, seed) => {
        const random = seededRandom(seed);
        const slots = Int32Array.from(
          picked.flatMap(([base, start, length]) => Array.from({ length }, (_, i) => base + start + i)),
        );
        const motions = Float32Array.from(
          { length: 9 * slots.length },
          () => (random(2000) - 1000) * (random(900) === 0 ? 1e4 : 0.37),
        );
        bulk.writer.setMotions(slots, motions);
        for (const [index, slot] of slots.entries()) {
          const [x, y, z, vx, vy, vz, ax, ay, az] = motions.subarray(9 * index);
          single.writer.edit(slot).setMotion({ x, y, z, vx, vy, vz, ax, ay, az });
        }
        for (const { writer, drain } of [bulk, single]) drain(writer.commit());
        expect(bulk.mirror.received).toBe(single.mirror.received);
        expect(
          Buffer.from(bulk.mirror.row.words.buffer).equals(Buffer.from(single.mirror.row.words.buffer)),
        ).toBe(true);
      }),
      { seed: 2, numRuns: 100 },
    );
    expect(() => bulk.writer.setMotions(Int32Array.of(16_499, 16_500), new Float32Array(18))).toThrow(
      "Slot 16500 holds no",
    );
    expect(() => bulk.writer.setMotions(Int32Array.of(1), new Float32Array(8))).toThrow("nine floats");
  });

  test("catches up from the table after an overflow, then uses the ring again", () => {
    const { writer, reader, mirror, drain } = openChannel({ ringRecords: 4 });
    const [moved, removed] = [writer.spawn(1, 0), writer.spawn(2, 0)];
    writer.commit();
    drain();
    for (let x = 1; x <= 50; x++) {
      writer.edit(moved).setPosition(at(x));
      if (x === 20) writer.remove(removed);
      if (x === 30) writer.edit(writer.spawn(3, 9)).setPosition(at(-1));
      writer.commit();
    }
    drain();
    expect([reader.overflows, shownXs(mirror)]).toEqual([1, [-1, 50]]);

    const snapped = mirror.snapped;
    writer.edit(moved).setPosition(at(51));
    writer.commit();
    drain();
    expect([mirror.snapped, shownXs(mirror)]).toEqual([snapped, [-1, 51]]);
  });

  test("may be read between any two of its writer's announcements, the first ones too", () => {
    const [reader, mirror] = [new PoseReader(), new Mirror()];
    function announce(buffer) {
      reader.attach(buffer);
      reader.drain(mirror);
    }
    const writer = new PoseWriter({ announce });
    for (let id = 0; id < 20_000; id++) writer.spawn(id, 0);
    writer.commit();
    reader.drain(mirror);
    expect(shownXs(mirror)).toHaveLength(20_000);
  });

  test("grows its table and ring without a catch-up, waiting for buffers on their way", () => {
    const reader = new PoseReader();
    const mirror = new Mirror();
    const inFlight = [];
    const writer = new PoseWriter({ announce: (buffer) => inFlight.push(buffer) });
    for (let id = 0; id < 40_000; id++) {
      writer.edit(writer.spawn(id, 0)).setPosition(at(id));
      if (id % 1000 !== 999) continue;
      writer.commit();
      reader.drain(mirror);
      for (const buffer of inFlight.splice(0)) reader.attach(buffer);
    }
    reader.drain(mirror);
    expect([reader.overflows, mirror.received]).toEqual([0, 2 * 40_000]);
    expect(shownXs(mirror)).toEqual(Array.from({ length: 40_000 }, (_, id) => id));
  });

  test("makes room for a few steps of a simulation that changes everything at once", () => {
    const { writer, reader, drain } = openChannel();
    for (let id = 0; id < 30_000; id++) writer.spawn(id, 0);
    drain(writer.commit());
    for (let step = 1; step <= 3; step++) {
      for (let slot = 0; slot < 30_000; slot++) writer.edit(slot).setColor(step);
      writer.commit();
    }
    drain();
    expect(reader.overflows).toBe(0);
  });

  test("shares a huge catch-up among frames, unless it is overtaken", () => {
    const { writer, reader, mirror, drain } = openChannel({ ringRecords: 4 });
    const moveAll = (x) => {
      for (let id = 0; id < 140_000; id++) writer.edit(x === 1 ? writer.spawn(id, 0) : id).setPosition(at(x));
      drain(writer.commit());
    };
    const seen = () => [
      read(mirror.at(0), "Position").x,
      read(mirror.at(139_999), "Position").x,
      reader.isCurrent,
    ];
    moveAll(1);
    expect(seen()).toEqual([1, 0, false]);
    drain();
    expect(seen()).toEqual([1, 1, true]);
    moveAll(2);
    moveAll(3);
    expect(seen()).toEqual([3, 3, true]);
  });

  test("refills an empty sink with entities that are at rest", () => {
    const { writer, reader, drain } = openChannel();
    for (let id = 0; id < 3; id++) writer.edit(writer.spawn(id, id)).setPosition(at(id));
    writer.commit();
    drain();
    const fresh = new Mirror();
    reader.refill();
    reader.drain(fresh);
    expect(shownXs(fresh)).toEqual([0, 1, 2]);
  });

  test("a handle does not match the next tenant of its slot", () => {
    const { writer, table } = openChannel();
    const slot = writer.spawn(1, 0);
    writer.commit();
    table.readId(1);
    const { handle } = table;
    const epoch = table.row.words[IDENTITY] & EPOCH_MASK;

    writer.remove(slot);
    expect(() => writer.edit(slot)).toThrow(expect.objectContaining({ code: "stale-handle" }));
    writer.commit();
    expect(writer.spawn(1, 0)).toBe(slot);
    writer.commit();
    expect([table.readId(1), table.handle === handle]).toEqual([true, false]);
    expect(table.row.words[IDENTITY] & EPOCH_MASK).not.toBe(epoch);
  });

  test("an entity that is being replaced can be read all the while", () => {
    const { writer, table } = openChannel();
    writer.spawn(1, 0);
    writer.commit();
    writer.remove(writer.find(1));
    expect([writer.find(1), table.readId(1)]).toEqual([-1, true]);
    writer.spawn(1, 7);
    expect(table.readId(1) && table.row.kind).toBe(0);
    writer.commit();
    expect(table.readId(1) && table.row.kind).toBe(7);
  });

  test("loses no spawn when the table grows just as the reader turns to it", () => {
    const reader = new PoseReader();
    const mirror = new Mirror();
    const inFlight = [];
    const writer = new PoseWriter({ announce: (buffer) => inFlight.push(buffer), ringRecords: 4 });
    const spawnUpTo = (count) => {
      while (writer.count < count) writer.spawn(writer.count, 0);
      writer.commit();
    };
    const drain = () => {
      for (const buffer of inFlight.splice(0)) reader.attach(buffer);
      reader.drain(mirror);
    };
    spawnUpTo(16_000);
    reader.attach(inFlight.shift());
    const { header } = reader.table;
    const reopen = vi.spyOn(header, "tryReopenRing").mockImplementationOnce(() => {
      spawnUpTo(17_000);
      reopen.mockRestore();
      return header.tryReopenRing();
    });
    drain();
    drain();
    expect(shownXs(mirror)).toHaveLength(17_000);
  });

  test("a catch-up lasts until the ring has been replayed, even if a new buffer delays that", () => {
    const reader = new PoseReader();
    const inFlight = [];
    const writer = new PoseWriter({ announce: (buffer) => inFlight.push(buffer) });
    const blended = [];
    const mirror = new Mirror((row, snap) => {
      if (!snap && row.slot === 0) blended.push([read(row, "Position").x, row.color]);
    });
    const drain = () => {
      for (const buffer of inFlight.splice(0)) reader.attach(buffer);
      reader.drain(mirror);
    };
    drain(writer.spawn(0, 0), writer.commit());
    blended.length = 0;
    writer.edit(0).setPosition(at(1));
    writer.commit();
    writer.edit(0).setPosition(at(2));
    writer.edit(0).setColor(2);
    writer.commit();

    reader.refill();
    // The index grows while the pages are being copied.
    vi.spyOn(reader.table, "tryCopyPage").mockImplementationOnce(function (...given) {
      for (let id = 1; id < 3000; id++) writer.spawn(id, 0);
      return Object.getPrototypeOf(this).tryCopyPage.apply(this, given);
    });
    drain();
    drain();
    expect([blended, read(mirror.at(0), "Position").x, reader.isCurrent]).toEqual([[], 2, true]);
  });

  test("refuses an id or a slot that is no whole number", () => {
    const { writer } = openChannel();
    writer.spawn(0, 0);
    expect(() => writer.spawn("ant", 0)).toThrow("The id is ant");
    expect(() => writer.edit(undefined)).toThrow("Slot undefined holds no entity");
  });

  test("refuses entities past its limit, a repeated id and a bad kind", () => {
    const { writer } = openChannel({ maxEntities: 2 });
    writer.spawn(1, 0);
    expect(() => writer.spawn(1, 0)).toThrow("Entity 1 exists already");
    expect(() => writer.spawn(2, 256)).toThrow("from 0 to 255");
    writer.spawn(2, 0);
    expect(() => writer.spawn(3, 0)).toThrow(expect.objectContaining({ code: "entity-limit" }));
  });

  test("reuses pages, so a crowd that keeps changing kind needs no more memory", () => {
    const { writer } = openChannel({ maxEntities: 1024 });
    for (let kind = 0; kind < 256; kind++) {
      for (let id = 0; id < 1024; id++) {
        if (kind > 0) writer.remove(writer.find(id));
        writer.spawn(id, kind);
      }
      writer.commit();
    }
    expect(writer.slotCount).toBe(2048);
  });

  test("agrees with a plain map after any sequence of operations", () => {
    const id = fc.oneof(fc.nat(40), fc.constantFrom(-5, 2 ** 31 - 1, -(2 ** 31)));
    const operation = fc.record({
      type: fc.constantFrom("set", "set", "set", "remove", "commit", "drain"),
      id,
      kind: fc.nat(3),
      x: fc.nat(1000),
    });
    const operations = fc.array(operation, { maxLength: 300, size: "max" });
    fc.assert(
      fc.property(operations, fc.constantFrom(2, 8, 1024), (steps, ringRecords) => {
        const { writer, table, mirror, drain } = openChannel({ ringRecords, maxEntities: 100 });
        const draft = new Map();
        let committed = new Map();
        for (const { type, id, kind, x } of [...steps, { type: "commit" }, { type: "drain" }]) {
          if (type === "set") {
            writer.edit(draft.has(id) ? writer.find(id) : writer.spawn(id, kind)).setPosition(at(x));
            draft.set(id, x);
          } else if (type === "remove" && draft.delete(id)) writer.remove(writer.find(id));
          else if (type === "commit") {
            writer.commit();
            committed = new Map(draft);
            for (const [id, x] of draft) expect(table.readId(id) && read(table.row, "Position").x).toBe(x);
          } else if (type === "drain") {
            drain();
            expect(shownXs(mirror)).toEqual([...committed.values()].sort((a, b) => a - b));
          }
        }
      }),
      { seed: 11, numRuns: 100 },
    );
  });
});
