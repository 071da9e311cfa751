import { describe, expect, test } from "vitest";
import { bakeNavMesh } from "../../src/cli/bake/index.ts";
import { PoseWriter } from "../../src/shared/channel/writer.ts";
import { NavCore } from "../../src/workers/nav/core/nav-core.ts";
import { bakeYard, floor } from "../support/yard.js";
import { detour, grid, NavRig, STEP } from "./support/nav-rig.js";

const yard = await bakeYard();
const [WEST, EAST, ISLAND] = [
  [-8, 0, 0],
  [8, 0, 0],
  [28, 1, 0],
];
const heard = (rig) => rig.events.map(({ text }) => text);
const apart = (a, b) => Math.hypot(a.x - b.x, a.z - b.z);

/** The two kinds of agent, behind one face. */
const KINDS = {
  character(rig, start, options) {
    const character = rig.addCharacter(start, options);
    return { ...character, where: () => character.feet };
  },
  "crowd agent"(rig, start, options) {
    const crowd = rig.addCrowd([start], options);
    return { ...crowd, where: () => crowd.positions()[0] };
  },
};

describe.each(Object.entries(KINDS))("a %s", (_, add) => {
  function setOff(start, goal, options) {
    const rig = new NavRig(yard);
    const agent = add(rig, start, options);
    agent.order(0, "moveTo", [goal]);
    return {
      rig,
      agent,
      until: (state, seconds = 20) => expect(rig.run(seconds, () => agent.state() === state)).toBe(true),
    };
  }

  test("rounds the door's corners at its speed, arrives once, and stays", () => {
    const { rig, agent, until } = setOff([-5, 0, 7], [5, 0, 7]);
    until("arrived", rig.path([-5, 0, 7], [5, 0, 7]).length / 3 + 1.5);
    rig.run(2);
    expect(apart(agent.where(), { x: 5, z: 7 })).toBeLessThan(0.3);
    expect(heard(rig)).toEqual(["arrive"]);
  });

  test("goes round when its door shuts, and turns back when that opens", () => {
    const { rig, agent, until } = setOff(WEST, EAST);
    rig.run(0.5);
    rig.setRoute("back", true);
    rig.setRoute("front", false);
    expect(rig.run(5, () => agent.where().z < -3)).toBe(true);
    rig.setRoute("front", true);
    expect(rig.run(5, () => agent.where().x > 0)).toBe(true);
    expect(Math.abs(agent.where().z)).toBeLessThan(1.2);
    until("arrived");
  });

  test("fails at a shut door, and goes on when it opens", () => {
    const { rig, agent, until } = setOff(WEST, EAST);
    rig.setRoute("front", false);
    until("failed");
    expect(agent.where().x).toBeLessThan(-0.5);
    rig.setRoute("front", true);
    until("arrived");
    expect(heard(rig)).toEqual(["fail unreachable", "arrive"]);
  });

  test("waits outside a goal that closes while it walks, and goes in when that opens", () => {
    const { rig, agent, until } = setOff(WEST, [0, 0, 0]);
    rig.run(0.5);
    rig.setRoute("front", false);
    until("failed");
    expect(agent.where().x).toBeLessThan(-0.5);
    rig.setRoute("front", true);
    until("arrived");
    expect(apart(agent.where(), { x: 0, z: 0 })).toBeLessThan(0.3);
  });

  test("does not plan again for a closing that is not on its way", () => {
    const { rig, agent, until } = setOff(WEST, EAST);
    rig.run(0.5);
    rig.setRoute("jump", false);
    until("arrived");
    expect(agent.stats().plans).toBe(1);
  });

  test("takes a link both ways, and says so", () => {
    const { rig, agent, until } = setOff([15, 0, 3], ISLAND);
    const crossTo = (height) => {
      until("crossing");
      // The game's own jump. A crowd agent ignores it.
      agent.where().y = height;
      until("arrived");
    };
    crossTo(1);
    expect(agent.where()).toMatchObject({ x: expect.closeTo(28, 0), y: expect.closeTo(1, 0) });
    agent.order(0, "moveTo", [EAST]);
    crossTo(0);
    expect(heard(rig)).toEqual(["link on", "arrive", "link back", "arrive"]);
  });

  test("patrols, wanders near its home, and stops", () => {
    const rig = new NavRig(yard);
    const agent = add(rig, WEST);
    const stops = [];
    const note = () => void (rig.events.splice(0).length > 0 && stops.push({ ...agent.where() }));
    agent.order(0, "patrol", [EAST, WEST], { pauseSeconds: 1 });
    rig.run(21, note);
    expect(stops.splice(0).map(({ x }) => Math.round(x))).toEqual([8, -8, 8]);

    agent.order(0, "wander", [[-10, 0, 5]], { radius: 3 });
    rig.run(25, note);
    expect(new Set(stops.map(({ x }) => x)).size).toBeGreaterThan(8);
    expect(Math.max(...stops.map((stop) => apart(stop, { x: -10, z: 5 })))).toBeLessThan(3.3);

    agent.order(0, "stop");
    rig.run(1);
    const stopped = { ...agent.where() };
    rig.run(1);
    expect([agent.state(), agent.where()]).toEqual(["idle", stopped]);
  });

  test("keeps out of an area that it is forbidden", () => {
    const { rig, agent } = setOff([-18, 0, 0], WEST, { costs: { mud: Infinity } });
    const isInMud = ({ x, z }) => Math.abs(x + 12) < 1.8 && Math.abs(z) < 3.8;
    expect(rig.run(10, () => isInMud(agent.where()))).toBe(false);
    expect(agent.state()).toBe("arrived");
  });

  test.each([
    [[0, 0, 50], EAST, "off-mesh"],
    [WEST, [0, 0, 50], "goal-off-mesh"],
  ])("from %j to %j fails as %s", (start, goal, reason) => {
    const { rig, until } = setOff(start, goal);
    until("failed");
    expect(new Set(heard(rig))).toEqual(new Set([`fail ${reason}`]));
  });

  test("sends no events that no one listens to", () => {
    const { rig, until } = setOff(WEST, EAST, { events: 0 });
    until("arrived");
    expect(rig.events).toEqual([]);
  });
});

describe("a character", () => {
  test("plans again when it is thrown, and fails when it is held", () => {
    const rig = new NavRig(yard);
    const character = rig.addCharacter(WEST);
    character.order(0, "moveTo", [EAST]);
    rig.run(1);
    Object.assign(character.feet, { x: 17, z: -8 });
    expect(rig.run(6, () => character.state() === "arrived")).toBe(true);

    character.isHeld = true;
    character.order(0, "moveTo", [WEST]);
    rig.run(8);
    expect([heard(rig), character.velocity]).toEqual([["arrive", "fail blocked"], { x: 0, y: 0, z: 0 }]);
  });

  test("that never makes a jump fails in the end", () => {
    const rig = new NavRig(yard);
    const character = rig.addCharacter([15, 0, 0]);
    character.order(0, "moveTo", [ISLAND]);
    rig.run(5, () => character.state() === "crossing");
    character.isHeld = true;
    rig.run(15);
    expect(heard(rig)).toEqual(["link on", "fail blocked"]);
  });
});

describe("a crowd", () => {
  function sendAll(crowd, goals) {
    for (const [slot, goal] of goals.entries()) crowd.order(slot, "moveTo", [goal]);
  }
  const nearestPair = (points) =>
    Math.min(...points.flatMap((a, index) => points.slice(0, index).map((b) => apart(a, b))));

  test.each([0, 30_000])("passes head-on without touching, %i m from the origin", async (east) => {
    const rig = new NavRig((await bakeNavMesh([floor(east, 0, east + 20, 10)])).bytes);
    const ends = [
      [east + 4, 0, 5],
      [east + 16, 0, 5],
    ];
    const crowd = rig.addCrowd(ends);
    sendAll(crowd, ends.toReversed());
    expect(rig.run(6, () => nearestPair(crowd.positions()) < 0.6)).toBe(false);
    expect(crowd.stats().arrived).toBe(2);
  });

  test("of 300 gets through one narrow door, half of it each way", () => {
    const rig = new NavRig(yard);
    const starts = [...grid(-15, -6, 10, 15), ...grid(7, -6, 10, 15)];
    const crowd = rig.addCrowd(starts);
    sendAll(crowd, [...starts.slice(150), ...starts.slice(0, 150)]);
    expect(rig.run(120, () => crowd.stats().arrived === 300)).toBe(true);
    expect(crowd.positions().filter(({ x }, slot) => x > 0 === slot < 150)).toHaveLength(300);
  });

  test("gathers round a goal that all share, and comes to rest", () => {
    const rig = new NavRig(yard);
    const crowd = rig.addCrowd(grid(-15, -6, 10, 15));
    sendAll(crowd, Array(150).fill([12, 0, 0]));
    expect(rig.run(60, () => crowd.stats().arrived === 150)).toBe(true);
    rig.run(2);
    expect(Math.max(...crowd.positions().map((point) => apart(point, { x: 12, z: 0 })))).toBeLessThan(9);
    expect(nearestPair(crowd.positions())).toBeGreaterThan(0.5);
  });

  test("caught by a closing door leaves by the nearer side, and no one gets through after", () => {
    const rig = new NavRig(yard);
    const crowd = rig.addCrowd(grid(-10, -4, 10, 10));
    sendAll(crowd, grid(10, -4, 10, 10));
    const inDoorway = () =>
      crowd.positions().filter(({ x, z }) => Math.abs(x) < 0.8 && Math.abs(z) < 1.5).length;
    rig.run(6);
    expect(inDoorway()).toBeGreaterThan(2);

    rig.setRoute("front", false);
    const behind = crowd.positions().flatMap(({ x }, slot) => (x < -0.5 ? [slot] : []));
    const hasSlipped = () => crowd.positions().some(({ x }, slot) => x > 0.2 && behind.includes(slot));
    expect(rig.run(25, hasSlipped)).toBe(false);
    expect(inDoorway()).toBe(0);
    expect(crowd.stats()).toMatchObject({ walking: 0, planning: 0 });

    rig.setRoute("front", true);
    expect(rig.run(60, () => crowd.stats().arrived === 100)).toBe(true);
  });

  test("on an island that closes stays put, and walks on when it opens", async () => {
    const routeGroups = [{ name: "island", bounds: { min: [22, 0, -5], max: [31, 3, 5] } }];
    const rig = new NavRig(await bakeYard({ routeGroups }));
    const crowd = rig.addCrowd([ISLAND]);
    rig.setRoute("island", false);
    crowd.order(0, "moveTo", [EAST]);
    rig.run(2);
    expect([crowd.state(), crowd.positions()[0].x]).toEqual(["failed", 28]);
    rig.setRoute("island", true);
    expect(rig.run(15, () => crowd.state() === "arrived")).toBe(true);
  });
});

test("a core that is given a recording of its host's inputs gives the same outputs", () => {
  const [inputs, outputs] = [[], []];
  const keep = (list, value) => list.push(structuredClone(value)) && value;
  const outputsTo = (list) => ({
    send: (reply) => keep(list, reply),
    writeVelocity: (_, velocity) => keep(list, velocity),
    boardOf: () => ({ write: (...row) => keep(list, row) }),
  });
  const rig = new NavRig(yard, (host) => ({
    ...outputsTo(outputs),
    now: () => keep(inputs, host.now()),
    takeRequest: () => keep(inputs, host.takeRequest()),
    hasRoom: () => keep(inputs, host.hasRoom()),
    readFeet: (team, out) => keep(inputs, [host.readFeet(team, out), out])[0],
    listen: (receive) => host.listen((...call) => receive(...keep(inputs, call))),
    openChannel: (...parameters) => host.openChannel(...parameters),
  }));
  const turn = rig.core.turn.bind(rig.core);
  rig.core.turn = () => keep(inputs, "turn") && turn();
  const crowd = rig.addCrowd(grid(-6, -2, 5, 5));
  for (let slot = 0; slot < 25; slot++) crowd.order(slot, "wander");
  rig.addCharacter(WEST).order(0, "wander");
  rig.run(2);
  rig.setRoute("front", false);
  rig.post("random", [], { count: 10 });
  rig.run(2);

  const again = [];
  let receive;
  const next = () => inputs.shift();
  const core = new NavCore(
    detour,
    {
      ...outputsTo(again),
      ...{ now: next, takeRequest: next, hasRoom: next },
      readFeet: (_, out) => Object.assign(out, inputs[0][1]) && next()[0],
      listen(receiver) {
        receive = receiver;
      },
      openChannel: (_, maxEntities) => new PoseWriter({ maxEntities, announce() {} }),
    },
    STEP,
  );
  while (inputs.length > 0) {
    const input = next();
    if (input === "turn") core.turn();
    else receive(...input);
  }
  expect(outputs.length).toBeGreaterThan(3000);
  expect(again).toEqual(outputs);
});
