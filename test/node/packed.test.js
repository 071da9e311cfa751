import { describe, expect, test } from "vitest";
import { Playout } from "../../src/main/net/playout.ts";
import { Swarm } from "../../src/server/swarm/swarm.ts";
import { SimulatedPath, settleConditions } from "../../src/server/zone/link-simulator.ts";
import { Board, createBoard } from "../../src/shared/net-board.ts";
import { seededRandom } from "../support/random.js";
import { listSource, Rig } from "./support/packed-rig.js";

const BAD_LINK = { loss: 0.2, delayMs: 60, jitterMs: 40, reorder: 0.2 };

const row = (count) => Array.from({ length: count }, (_, id) => ({ id, position: { x: id, y: 0, z: 0 } }));
const idsOf = (entities) => entities.map(({ id }) => id).sort((a, b) => a - b);

/** Each entity's error at the zone's present tick, rising. */
function errorsOf(rig, client) {
  return Array.from({ length: rig.world.count }, (_, index) => {
    rig.world.read(index);
    const { id, position } = rig.world.entity;
    const [x, y, z] = rig.positionFor(client, id);
    return Math.hypot(x - position.x, y - position.y, z - position.z);
  }).sort((a, b) => a - b);
}

function bytesOver(rig, client, ticks) {
  const before = client.stats.bytes;
  rig.run(ticks);
  return client.stats.bytes - before;
}

describe("an entity", () => {
  test("arrives with every field, 10,000 km out, and follows their changes", async () => {
    const entity = {
      id: 2 ** 32 - 1,
      class: 200,
      owner: 65_535,
      flags: 129,
      position: { x: 1e7 + 0.25, y: -1e7, z: 1.2e8 },
      rotation: { x: 0, y: 0.6, z: 0, w: -0.8 },
      fields: { 1: 7, 13: 0xfeedface },
    };
    const rig = new Rig(listSource([entity]));
    const client = await rig.connect();
    rig.run(3);
    const seen = client.core.inspect(entity.id);
    expect(seen).toMatchObject({
      id: entity.id,
      class: 200,
      owner: 65_535,
      flags: 129,
      position: [1e7 + 0.25, -1e7, 1.2e8],
    });
    expect(seen.rotation).toEqual([0, expect.closeTo(-0.6, 2), 0, expect.closeTo(0.8, 2)]);
    expect(seen.payload).toEqual([0xc8ffff81, 7, ...Array(11).fill(0), 0xfeedface]);

    Object.assign(entity, { class: 3, rotation: {}, fields: { 2: 9 } });
    rig.run(2);
    expect(client.core.inspectAll()).toMatchObject([{ class: 3, rotation: [0, 0, 0, 1] }]);
    expect(client.core.inspect(entity.id).payload.slice(1)).toEqual([0, 9, ...Array(11).fill(0)]);
  });

  test("is followed at a speed that a half float rounds, through a stop and a jump", async () => {
    const entity = { id: 1, position: { x: 1e7, y: 0, z: 0 }, velocity: { x: 333.37, y: -0.3, z: 0 } };
    const rig = new Rig(listSource([entity]));
    const client = await rig.connect();
    rig.run(200);
    expect(errorsOf(rig, client)[0]).toBeLessThan(0.03);
    entity.velocity = {};
    rig.run(5);
    entity.position.z += 0.02;
    rig.run(15);
    expect(errorsOf(rig, client)[0]).toBeLessThan(0.014);
    entity.position.y = -5e6;
    rig.run(1);
    expect(client.core.inspect(1).position[1]).toBe(-5e6);
  });

  test("that stopped during a long outage ends up where it stopped", async () => {
    const entity = { id: 1, position: { x: 0 }, velocity: { x: 2 } };
    const rig = new Rig(listSource([entity]));
    const client = await rig.connect();
    rig.run(5);
    client.link = { loss: 1 };
    rig.run(15);
    entity.velocity = {};
    rig.run(100);
    client.link = {};
    rig.run(10);
    expect(errorsOf(rig, client)[0]).toBeLessThan(0.03);
  });

  test("costs nothing at rest, and never expires", async () => {
    const [crowded, empty] = [new Rig(listSource(row(5000))), new Rig(listSource([]))];
    const clients = [await crowded.connect(), await empty.connect()];
    for (const rig of [crowded, empty]) rig.run(20);
    expect(bytesOver(crowded, clients[0], 400)).toBe(bytesOver(empty, clients[1], 400));
    expect(clients[0].ids()).toHaveLength(5000);
  });

  test("with the id of another is reported and left out", async () => {
    const rig = new Rig(listSource([...row(2), { id: 1, position: { x: 99 } }]));
    const client = await rig.connect();
    rig.run(5);
    expect(client.core.inspectAll().map(({ position }) => position[0])).toEqual([0, 1]);
    expect(rig.faults).toMatchObject([{ code: "bad-source", message: expect.stringContaining("index 2") }]);
  });
});

describe("a swarm", () => {
  test("is held within the tolerance for a small part of what 100-byte records take", async () => {
    const rig = new Rig(new Swarm(900, 1), { toleranceMetres: 0.05 });
    const client = await rig.connect();
    rig.run(20);
    expect(bytesOver(rig, client, 100)).toBeLessThan((900 * 100 * 100) / 30);
    expect(errorsOf(rig, client).at(-1)).toBeLessThanOrEqual(0.05);
  });

  test("ends up the same for a client on a bad link as for one on a good link", async () => {
    const rig = new Rig(new Swarm(600, 2));
    const [good, bad] = [await rig.connect(), await rig.connect({ link: BAD_LINK })];
    rig.run(200);
    expect(errorsOf(rig, bad)[593]).toBeLessThan(0.5);
    expect(bad.stats.outdated).toBeGreaterThan(0);
    bad.link = {};
    rig.run(30);
    const byId = ({ core }) => core.inspectAll().sort((a, b) => a.id - b.id);
    expect(byId(bad)).toEqual(byId(good));
    expect(bad.stats.rejected).toBe(0);
  });

  test("is followed while the sequence numbers wrap", async () => {
    const rig = new Rig(new Swarm(300, 2));
    const client = await rig.connect({ link: BAD_LINK });
    rig.run(20);
    // Days of packets pass at once, for both ends.
    client.link = { loss: 1 };
    rig.run(5);
    client.session.flight.oldestSequence = 2 ** 32 - 150;
    client.core.packed.arrivals.newest = 2 ** 32 - 151;
    client.link = BAD_LINK;
    rig.run(150);
    client.link = {};
    rig.run(20);
    expect(client.session.flight.nextSequence).toBeLessThan(1000);
    expect(errorsOf(rig, client).at(-1)).toBeLessThanOrEqual(0.03);
  });

  test("is sent as fast as a narrow link carries it, and faster when that widens", async () => {
    const rig = new Rig(new Swarm(3000, 3));
    const [fast, slow] = [
      await rig.connect(),
      await rig.connect({ link: { bytesPerSecond: 40_000, delayMs: 30 } }),
    ];
    let sent = 0;
    rig.run(200);
    slow.tamper = (bytes, direction) => {
      if (direction === "down") sent += bytes.length;
      return [bytes];
    };
    expect(bytesOver(rig, slow, 200)).toBeGreaterThan(0.7 * 400_000);
    expect(sent).toBeLessThan(1.15 * 400_000);
    expect(errorsOf(rig, fast).at(-1)).toBeLessThanOrEqual(0.03);
    slow.link = { delayMs: 30 };
    rig.run(100);
    expect(errorsOf(rig, slow)[2970]).toBeLessThan(0.05);
  });

  test.each([
    ["grows longer", { delayMs: 300 }],
    ["has much jitter", { delayMs: 100, jitterMs: 300 }],
  ])("is back within the tolerance on a link that %s", async (_, link) => {
    const rig = new Rig(new Swarm(500, 1));
    const client = await rig.connect();
    rig.run(40);
    client.link = link;
    rig.run(800);
    expect(rig.service.model.tolerance).toBe(0.03);
  });

  test("has its tolerance tightened again when the only client's link widens", async () => {
    const rig = new Rig(new Swarm(1500, 1));
    const client = await rig.connect({ link: { bytesPerSecond: 10_000 } });
    rig.run(200);
    expect(rig.service.model.tolerance).toBeGreaterThan(0.1);
    client.link = {};
    rig.run(250);
    expect(rig.service.model.tolerance).toBe(0.03);
  });

  test("that no client can keep up with gets a looser tolerance, within the budget", async () => {
    const rig = new Rig(new Swarm(3000, 4), { bytesPerSecond: 60_000 });
    const client = await rig.connect();
    rig.run(300);
    expect(bytesOver(rig, client, 100)).toBeLessThan(5 * 60_000 * 1.01);
    expect(rig.service.model.tolerance).toBeGreaterThan(0.05);
    expect(errorsOf(rig, client)[2970]).toBeLessThan(0.5);
  });
});

test("a zone whose ticks are slow reads its entities in turns, and still misses no change", async () => {
  const entities = row(50_000);
  const source = listSource(entities);
  const rig = new Rig(source);
  const client = await rig.connect();
  let reads = 0;
  const { read } = source;
  source.read = (index, out) => read(index, out, reads++);
  source.step = () => {
    rig.now += 45;
  };
  rig.run(30);
  reads = 0;
  for (const entity of entities) entity.position.y = 1;
  rig.run(5);
  expect(reads).toBe(100_000);
  expect(errorsOf(rig, client).at(-1)).toBe(0);

  client.core.pilot.play({ number: 0, position: [0, 0, 0] });
  reads = 0;
  rig.run(3);
  expect([reads, rig.world.players.playing.length]).toEqual([60_000, 1]);
  client.core.pilot.play(undefined);
  entities[30_000].id = 77_777;
  rig.run(4);
  expect(client.ids()).toEqual(idsOf(entities));
});

describe("who a client has", () => {
  test.each([1, 2, 3])(
    "matches the zone once the loss ends, however ids came and went (seed %i)",
    async (seed) => {
      const random = seededRandom(seed);
      const entities = row(200);
      const rig = new Rig(listSource(entities));
      const client = await rig.connect({ link: BAD_LINK });
      for (let turn = 0; turn < 1500; turn++) {
        const id = random(260);
        const at = entities.findIndex((entity) => entity.id === id);
        if (at >= 0) entities.splice(at, 1);
        else entities.splice(random(100), 0, { id, class: random(3), position: { x: turn } });
        if (turn % 15 === 0) rig.run(1);
      }
      client.link = {};
      rig.run(20);
      expect(client.ids()).toEqual(idsOf(entities));
      expect(errorsOf(rig, client).at(-1)).toBe(0);
    },
  );

  test("misses no one when ids trade handles and the packets arrive out of order", async () => {
    const entities = [{ id: 1 }, { id: 8 }, { id: 9 }];
    const rig = new Rig(listSource(entities));
    const client = await rig.connect();
    rig.run(3);
    const held = [];
    client.tamper = (bytes, direction) => (direction === "down" && held.push(bytes) ? [] : [bytes]);
    // Id 1 leaves handle 0 for another. Id 2 passes through handle 0, and then does the same.
    for (const ids of [[9], [9, 1], [2, 9, 1], [1], [1, 2]]) {
      entities.splice(0, Infinity, ...ids.map((id) => ({ id })));
      rig.run(1);
    }
    const late = [4, 2, 1, 3, 0].map((tick) => held[tick]);
    client.tamper = (bytes, direction) => (direction === "down" ? [...late.splice(0), bytes] : [bytes]);
    rig.run(20);
    expect(client.ids()).toEqual([1, 2]);
  });

  test("fills in from the nearest outwards", async () => {
    const rig = new Rig(listSource(row(4000)), { bytesPerSecond: 40_000 });
    const client = await rig.connect({ view: [3000, 0, 0] });
    for (let round = 0; round < 4; round++) {
      rig.run(4);
      const ids = client.ids();
      expect(ids.length).toBeLessThan(3000);
      expect(Math.max(...ids.map((id) => Math.abs(id - 3000)))).toBeLessThan(0.6 * ids.length);
    }
    rig.run(60);
    expect(client.ids()).toHaveLength(4000);
  });

  test("follows its view, far from the origin too, and is not fooled by cells that wrap round", async () => {
    const entities = row(9000).map(({ id }) => ({ id, position: { x: 1e7 + id, y: 0, z: -1e7 } }));
    const rig = new Rig(listSource(entities));
    const client = await rig.connect({ view: [1e7 + 100, 0, -1e7], viewRadius: 20 });
    rig.run(8);
    expect(client.ids()).toEqual(idsOf(entities.slice(80, 121)));
    client.board[Board.viewX] += 10;
    rig.run(8);
    // Those just outside stay, so that nothing flickers on the edge.
    expect(client.ids()).toEqual(idsOf(entities.slice(88, 131)));
    client.board[Board.viewRadius] = 0;
    rig.run(20);
    expect(client.ids()).toHaveLength(9000);
  });

  test("stops at its own limit, with a warning", async () => {
    const rig = new Rig(new Swarm(100, 1));
    const client = await rig.connect({ maxEntities: 30 });
    rig.run(40);
    expect([client.ids().length, client.stats.rejected]).toEqual([30, 0]);
    expect(client.notices.filter(({ type }) => type === "warning")).toMatchObject([
      { error: { skein: { code: "entity-limit" } } },
    ]);
  });

  test("is current soon after a long silence, during which it is sent next to nothing", async () => {
    const rig = new Rig(new Swarm(600, 5));
    const client = await rig.connect();
    rig.run(20);
    client.tamper = (bytes, direction) => (direction === "up" ? [] : [bytes]);
    rig.run(20);
    expect(bytesOver(rig, client, 100)).toBeLessThan(100 * 40);
    client.tamper = (bytes) => [bytes];
    rig.run(4);
    expect(errorsOf(rig, client).at(-1)).toBeLessThanOrEqual(0.03);
  });
});

test("a path too narrow for one record does not hang the zone", async () => {
  const rig = new Rig(listSource(row(3)));
  const client = await rig.connect({ maxDatagramBytes: 30 });
  rig.run(3);
  expect(client.ids()).toEqual([0, 1, 2]);
});

describe("the clock", () => {
  const shownAndNow = (rig, { board }) => {
    const shown = rig.now - board[Board.delay] - board[Board.epoch];
    return { shown, now: shown + board[Board.trail] };
  };

  test("finds the zone's time across a delay, and buffers more for jitter", async () => {
    const rig = new Rig(listSource(row(1)));
    const [steady, jittery] = [
      await rig.connect({ link: { delayMs: 100 } }),
      await rig.connect({ link: { delayMs: 100, jitterMs: 20 } }),
    ];
    rig.run(100);
    // Tick 1 starts at 0 on the rig's clock.
    const zoneTime = rig.now + 50;
    expect(steady.stats).toMatchObject({ roundTripMs: 200, bufferMs: 60 });
    expect(shownAndNow(rig, steady)).toEqual({ shown: zoneTime - 160, now: zoneTime });
    expect(jittery.stats.bufferMs).toBeGreaterThan(72);
    jittery.link = { delayMs: 100 };
    rig.run(60);
    expect(jittery.stats.bufferMs).toBe(60);
  });

  test("is eased to by the page, whose time shown never runs backwards", () => {
    const board = createBoard();
    const playout = new Playout(board);
    let shown = -Infinity;
    for (let frame = 0; frame < 600; frame++) {
      board[Board.delay] = frame < 10 ? 0 : frame < 300 ? 2000 : 70;
      playout.follow({ time: 16 * frame });
      expect(playout.zoneSeconds).toBeGreaterThan(shown);
      shown = playout.zoneSeconds;
    }
    expect(playout.delaySeconds).toBeCloseTo(0.07, 4);
  });

  test("follows a zone that falls behind its schedule", async () => {
    const rig = new Rig(listSource(row(1)));
    const client = await rig.connect();
    for (let tick = 0; tick < 100; tick++) {
      rig.run(1);
      rig.now += 30;
    }
    expect(Math.abs(shownAndNow(rig, client).now - 50 * rig.world.tick)).toBeLessThan(150);
  });
});

describe("the link simulator", () => {
  const arrivals = (seed, conditions) => {
    const path = new SimulatedPath(seed);
    return Array.from({ length: 4000 }, (_, now) => path.arrivalOf(1000, now, settleConditions(conditions)));
  };
  const overtaken = (times) => times.filter((time, at) => time > times[at + 1]).length;

  test("loses its share, the same for the same seed", () => {
    expect(arrivals(1, { loss: 0.05 }).filter((time) => time === null).length / 4000).toBeCloseTo(0.05, 1.7);
    expect(arrivals(1, BAD_LINK)).toEqual(arrivals(1, BAD_LINK));
    expect(arrivals(1, BAD_LINK)).not.toEqual(arrivals(2, BAD_LINK));
  });

  test("delays in order, unless told to reorder", () => {
    const times = arrivals(1, { delayMs: 100, jitterMs: 30 });
    expect(times.every((time, now) => time >= now + 100 && time <= now + 130)).toBe(true);
    expect(overtaken(times)).toBe(0);
    expect(overtaken(arrivals(1, { reorder: 0.1 })) / 4000).toBeCloseTo(0.1, 1.5);
  });

  test("carries its bandwidth, and drops what its queue cannot hold", () => {
    const arrived = arrivals(1, { bytesPerSecond: 250_000 }).filter((time) => time !== null);
    expect(arrived.filter((time) => time <= 4000)).toHaveLength(1000);
    expect(arrived.at(-1)).toBeLessThan(4260);
  });
});
