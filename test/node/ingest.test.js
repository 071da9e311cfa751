import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { EPOCH_MASK, IDENTITY } from "../../src/shared/channel/record.ts";
import { Ingest } from "../../src/workers/net/core/ingest.ts";
import { Roster } from "../../src/workers/net/core/roster.ts";
import { openChannel, read } from "../support/mirror.js";
import { bare, framed } from "../support/records.js";

function setUp(options) {
  const channel = openChannel(options);
  const warnings = [];
  const roster = new Roster(channel.writer, (error) => warnings.push(error));
  const ingest = new Ingest(roster);
  const row = (id) => (channel.table.readId(id) ? channel.table.row : undefined);
  const inspect = (id) => ingest.describe(channel.writer.find(id));
  const inspectAll = () => Array.from(roster.liveSlots(), (slot) => ingest.describe(slot));
  return {
    ...channel,
    ingest,
    roster,
    inspect,
    inspectAll,
    warnings,
    row,
    xOf: (id) => row(id) && read(row(id), "Position").x,
  };
}

/** Sends one record for each tick, 50 ms apart, with its index as x. Returns the x shown after each. */
function follow(ticks) {
  const { ingest, xOf } = setUp();
  return ticks.map((tick, index) => {
    ingest.receive(bare({ id: 1, tick, position: [index, 0, 0] }), 50 * index);
    return xOf(1);
  });
}

describe("ordering", () => {
  test("drops a record that is older than the entity's last", () => {
    expect(follow([10, 12, 11, 13])).toEqual([0, 1, 1, 3]);
  });

  test("keeps dropping a stale copy, however often it comes", () => {
    expect(follow([100, ...Array(10).fill(50)])).toEqual(Array(11).fill(0));
  });

  test("follows a clock that wraps", () => {
    expect(follow([2 ** 24 - 2, 2 ** 24 - 1, 0, 2 ** 24 - 1, 1])).toEqual([0, 1, 2, 2, 4]);
  });

  test("follows a clock that stays at 0", () => {
    expect(follow([0, 0, 0])).toEqual([0, 1, 2]);
  });

  test("follows a jump forwards at once, and one backwards within 200 ms", () => {
    expect(follow([5, 900_000, 900_001])).toEqual([0, 1, 2]);
    expect(follow([5000, 1, 2, 3, 4, 5])).toEqual([0, 0, 0, 0, 4, 5]);
    expect(follow([5000, 0, 0, 0, 0, 0])).toEqual([0, 0, 0, 0, 4, 5]);
  });

  test("stays with one zone while two send the entity, then follows the other", () => {
    expect(follow([900, 10, 901, 11, 902, 12, 13, 14, 15, 16])).toEqual([0, 0, 2, 2, 4, 4, 4, 4, 8, 9]);
  });

  test("orders each entity by its own clock, and forgets clocks on a new link", () => {
    const { ingest, roster, xOf } = setUp();
    ingest.receive(bare({ id: 1, tick: 9000 }, { id: 2, tick: 3 }), 0);
    ingest.receive(bare({ id: 2, tick: 4, position: [2, 0, 0] }), 1);
    ingest.startLink("auto");
    ingest.receive(bare({ id: 1, tick: 1, position: [1, 0, 0] }), 2);
    expect([xOf(1), xOf(2), roster.stats.outdated]).toEqual([1, 2, 0]);
  });
});

describe("entities", () => {
  test("reach the game with every field", () => {
    const { ingest, inspect, row } = setUp();
    const entity = { id: -7, entityClass: 2, owner: 513, flags: 9, tick: 77, position: [1.1, -2, 1e7] };
    const payload = Array.from({ length: 13 }, (_, word) => 0xf0000000 + word);
    // Behind other bytes, as a transport may hand it over.
    const chunk = Uint8Array.of(
      1,
      2,
      3,
      ...bare({ ...entity, velocity: [150, 0, -7], acceleration: [0, -2000, 0], payload }),
    );
    ingest.receive(chunk.subarray(3), 0);
    expect(inspect(-7)).toEqual({
      id: -7,
      class: 2,
      owner: 513,
      flags: 9,
      tick: 77,
      position: [1.1, -2, 1e7],
      velocity: [1.5, 0, -0.07],
      acceleration: [0, -2, 0],
      rotation: [0, 0, 0, 1],
      payload: [0x02020109, ...payload],
    });
    expect(read(row(-7), "Acceleration")).toEqual({ x: 0, y: -2, z: 0 });
    expect(read(row(-7), "Data")).toMatchObject({ y: 513, z: 9 });
  });

  test("are adr when bare and fabric when framed", () => {
    const { ingest, inspect, row } = setUp();
    ingest.receive(bare({ id: 1, velocity: [3277, 0, 0] }), 0);
    ingest.receive(framed({ id: 2, velocity: [3277, 0, 0] }, { id: 1_000_001, payload: [0x112233ff] }), 0);
    expect(inspect(1).velocity[0]).toBe(32.77);
    expect(inspect(2).velocity[0]).toBeCloseTo(1.0001, 4);
    expect([row(1_000_001).kind, row(1_000_001).color]).toEqual([3, 0x112233]);
  });

  test("expire when silent, even if outdated records still come", () => {
    const { ingest, inspectAll, table } = setUp();
    ingest.receive(bare({ id: 1 }, { id: 2 }, { id: 3, tick: 50 }), 0);
    ingest.receive(bare({ id: 2 }, { id: 3, tick: 40 }), 1500);
    ingest.expire(2000, 2000);
    expect(table.count).toBe(3);
    ingest.expire(2001, 2000);
    expect(inspectAll().map(({ id }) => id)).toEqual([2]);
  });

  test("glide over a small correction, and jump after a long gap or a long way", () => {
    const { ingest, row } = setUp();
    const epochAfter = (tick, x, now) => {
      ingest.receive(bare({ id: 1, tick, position: [x, 0, 0] }), now);
      return row(1).words[IDENTITY] & EPOCH_MASK;
    };
    const epochs = [
      epochAfter(1, 0, 0),
      epochAfter(2, 1, 50),
      epochAfter(3, 90, 100),
      epochAfter(900, 91, 150),
    ];
    expect(epochs.map((epoch) => (epoch - epochs[0]) >> 25)).toEqual([0, 0, 1, 2]);
  });

  test("keep their heading when they stop", () => {
    const { ingest, roster, row } = setUp();
    roster.facesVelocity[0] = 1;
    ingest.receive(bare({ id: 1, velocity: [-100, 0, 0] }), 0);
    ingest.receive(bare({ id: 1 }), 50);
    expect(read(row(1), "Rotation").y).toBeCloseTo(Math.SQRT1_2, 3);
  });

  test("are logged only on request, with changes that cancel left out", () => {
    const { ingest, roster } = setUp();
    const take = () => Object.values(roster.changes.take()).map((array) => [...array]);
    ingest.receive(bare({ id: 1 }, { id: 2, entityClass: 1 }), 0);
    expect(roster.changes).toBeUndefined();
    roster.watchChanges(true);
    expect(take()).toEqual([[], [1, 2], [0, 1]]);
    ingest.receive(bare({ id: 3 }), 10);
    ingest.receive(framed({ id: 2, entityClass: 5 }, { id: 2 ** 32 - 1 }), 3000);
    ingest.expire(3000, 2000);
    expect(take()).toEqual([
      [2, 1],
      [2, 2 ** 32 - 1],
      [5, 0],
    ]);
  });
});

describe("bad input", () => {
  test("is counted, reported once and skipped, while good records carry on", () => {
    const { ingest, roster, inspectAll, warnings } = setUp();
    for (const bad of [Number.NaN, 1 / 0, 1e300]) {
      ingest.receive(new Uint8Array(99), 0);
      ingest.receive(bare({ id: 1 }, { id: 2, position: [0, bad, 0] }, { id: 3 }), 0);
    }
    expect(roster.stats).toMatchObject({ datagrams: 6, rejected: 6, records: 6 });
    expect(inspectAll().map(({ id }) => id)).toEqual([1, 3]);
    expect(warnings.map(({ problem }) => problem)).toEqual([
      expect.stringContaining("99 bytes"),
      expect.stringContaining("entity 2 (0, NaN, 0) is not finite"),
    ]);
  });

  test("entities past the limit are refused, and take no memory", () => {
    const { ingest, roster, warnings, writer } = setUp({ maxEntities: 300 });
    for (let id = 0; id < 20_000; id++) ingest.receive(bare({ id }), 0);
    expect([writer.count, writer.slotCount, roster.stats.refused]).toEqual([300, 512, 19_700]);
    expect(warnings.map(({ message }) => message)).toEqual([expect.stringContaining("the limit is 300")]);
  });

  test.each([
    ["fabric records sent bare", bare, [expect.stringMatching(/32\.8 times.*choose the dialect "fabric"/)]],
    ["the same records framed", framed, []],
  ])("velocities are checked against motion: %s", (_, datagram, expected) => {
    const { ingest, warnings } = setUp();
    for (let tick = 0; tick < 200; tick++) {
      ingest.receive(
        datagram({ id: 1, tick, position: [tick / 20, 0, 0], velocity: [3277, 0, 0] }),
        50 * tick,
      );
      ingest.checkVelocities();
    }
    expect(warnings.map(({ message }) => message)).toEqual(expected);
  });

  test("no bytes throw, or disturb an entity that they do not name", () => {
    const { ingest, inspectAll, table } = setUp({ maxEntities: 5000 });
    const bystander = 0x5eed5eed;
    ingest.receive(bare({ id: bystander, position: [1, 2, 3] }), 0);
    const mutated = fc
      .tuple(
        fc.constantFrom(bare, framed),
        fc.array(fc.tuple(fc.nat(302), fc.nat(255))),
        fc.option(fc.nat(303)),
      )
      .map(([datagram, edits, cut]) => {
        const bytes = datagram({ id: 1 }, { id: 2 }, { id: 3 });
        for (const [at, value] of edits) bytes[at] = value;
        return bytes.subarray(0, cut ?? undefined);
      });
    const noise = fc.uint8Array({ minLength: 200, maxLength: 200 });
    fc.assert(
      fc.property(
        fc.oneof(mutated, noise),
        fc.constantFrom("auto", "adr", "fabric", "xr-grid"),
        (bytes, dialect) => {
          ingest.startLink(dialect);
          ingest.receive(bytes, 1);
          expect(table.readId(bystander) && read(table.row, "Position")).toEqual({ x: 1, y: 2, z: 3 });
        },
      ),
      { seed: 3, numRuns: 3000 },
    );
    expect(inspectAll().every(({ position }) => position.every(Number.isFinite))).toBe(true);
    expect(inspectAll()).toHaveLength(table.count);
  });
});
