import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { bakeNavMesh } from "../../src/cli/bake/index.ts";
import { bakeYard, floor } from "../support/yard.js";
import { detour, grid, NavRig } from "./support/nav-rig.js";

const SAMPLES = "../shared/samples/nav";
const yard = await bakeYard();
const [WEST, EAST, ISLAND] = [
  [-6, 0, 0],
  [6, 0, 0],
  [28, 1, 0],
];
const near = (values, digits = 0) => values.map((value) => expect.closeTo(value, digits));

test("the reference queries have their status, and their length within 5%", async ({ skip }) => {
  if (!existsSync(SAMPLES)) skip(`${SAMPLES} is absent`);
  for (const { file, queries } of JSON.parse(readFileSync(`${SAMPLES}/paths.json`, "utf8")).meshes) {
    const rig = new NavRig((await bakeNavMesh(readFileSync(`${SAMPLES}/${file}`, "utf8"))).bytes);
    for (const { from, to, status, length } of queries) {
      const path = rig.path(from, to);
      expect(path.status, `${file} from ${from}`).toBe(status);
      expect(Math.abs(path.length / length - 1), `${file} from ${from}`).toBeLessThan(0.05);
    }
  }
});

test("a closed door makes a path partial or sends it round, and each change raises the revision", () => {
  const rig = new NavRig(yard);
  expect(rig.path(WEST, EAST)).toMatchObject({
    status: "complete",
    length: expect.closeTo(12, 1),
    revision: 0,
  });

  rig.setRoute("front", false);
  const stopped = rig.path(WEST, EAST);
  expect(stopped).toMatchObject({ status: "partial", revision: 1 });
  expect(stopped.points.at(-1)[0]).toBeLessThan(-0.5);

  rig.setRoute("back", true);
  const round = rig.path(WEST, EAST);
  expect(round).toMatchObject({ status: "complete", revision: 2 });
  expect(round.length).toBeGreaterThan(18);

  rig.setRoute("front", true);
  expect(rig.path(WEST, EAST)).toMatchObject({ length: expect.closeTo(12, 1), revision: 3 });
});

test("the nearest point to a closed door can be reached", () => {
  const rig = new NavRig(yard);
  rig.setRoute("front", false);
  for (const side of [-1, 1]) {
    for (const z of [-0.5, 0, 0.3, 0.5]) {
      const [edge] = rig.ask("nearest", [[0.6 * side, 0, z]]).points;
      expect(rig.path([6 * side, 0, 0], edge).status).toBe("complete");
    }
  }
});

test("a jump's id is at the point where it starts, either way", () => {
  const rig = new NavRig(yard);
  const jumpOf = ({ points, links }) => points.slice(links.indexOf(7), links.indexOf(7) + 2);
  const [there, back] = [rig.path(EAST, ISLAND), rig.path(ISLAND, EAST)];
  expect(there.links.filter(Boolean)).toEqual([7]);
  expect(jumpOf(there)).toEqual([near([19, 0, 0]), near([24, 1, 0])]);
  expect(jumpOf(back)).toEqual([near([24, 1, 0]), near([19, 0, 0])]);

  rig.setRoute("jump", false);
  const without = rig.path(EAST, ISLAND);
  expect([without.status, without.links.some(Boolean)]).toEqual(["partial", false]);
});

test("each way of falling short has its own status", () => {
  const rig = new NavRig(yard);
  expect(rig.path([0, 0, 50], EAST)).toMatchObject({ status: "start-off-mesh", points: [] });
  expect(rig.path(WEST, [6, 9, 0])).toMatchObject({ status: "goal-off-mesh", points: [] });
  expect(rig.path(WEST, [6, 9, 0], { reach: 10 }).status).toBe("complete");
  expect(rig.path([-18, 0, 8], ISLAND, { maxNodes: 4 }).status).toBe("cut-short");
  expect(rig.path(WEST, WEST)).toMatchObject({ status: "complete", length: 0 });
  expect(rig.path(WEST, [0, 0, -8]).status).toBe("partial");
  expect(rig.path([0, 0, -8], WEST, { reach: 0.4 })).toMatchObject({ status: "none", points: [] });
});

test("costs bend a path, and a forbidden area is a wall", () => {
  const rig = new NavRig(yard);
  const [from, mud] = [
    [-18, 0, 0],
    [-12, 0, 0],
  ];
  expect(rig.path(from, WEST, { costs: { mud: 20 } }).length).toBeGreaterThan(14);
  expect(rig.path(from, mud, { costs: { mud: Infinity } }).status).toBe("partial");
  expect(rig.ask("raycast", [from, WEST], { costs: { mud: Infinity } }).length).toBeCloseTo(4, 0);
  expect(rig.path(from, WEST).length).toBeLessThan(12.5);
});

test("rays and walls see closed doors, and not the seams between tiles", () => {
  const rig = new NavRig(yard);
  expect(rig.ask("raycast", [WEST, [18, 5, 0]])).toMatchObject({
    status: "complete",
    points: [near([18, 0, 0])],
  });
  expect(rig.ask("wall", [[10, 0, 3]], { radius: 3 })).toMatchObject({ status: "complete", length: 3 });
  for (const [x, , z] of grid(8, 4, 6, 6, 0.9)) {
    const { length, points } = rig.ask("wall", [[x, 0, z]]);
    expect([length, points[1]]).toEqual([expect.closeTo(9.5 - z, 0), near([0, 0, -1], 1)]);
  }

  rig.setRoute("front", false);
  const door = {
    status: "partial",
    length: expect.closeTo(2, 0),
    points: [near([-1, 0, 0]), near([-1, 0, 0], 0.5)],
  };
  expect(rig.ask("raycast", [[-3, 0, 0], EAST])).toMatchObject(door);
  expect(rig.ask("wall", [[-3, 0, 0]])).toMatchObject(door);
  expect(rig.ask("nearest", [[-0.4, 1, 0]]).points).toEqual([near([-1, 0, 0])]);
  expect(rig.ask("nearest", [[0, 0, 12.5]]).points).toEqual([]);
});

test("random points follow the seed, are even by area, and keep to what can be walked to", () => {
  const rig = new NavRig(yard);
  const scatter = (centre, options) =>
    rig.askAll("random", centre, { count: 4000, ...options }).map(({ points }) => points[0]);
  const share = (points, matches) => points.filter(matches).length / points.length;
  const all = scatter([]);
  expect(scatter([])).toEqual(all);
  expect(scatter([], { seed: 2 })[0]).not.toEqual(all[0]);
  expect(share(all, ([x, y]) => x > 22 && y > 0.9)).toBeCloseTo(0.056, 1.5);
  expect(share(all, ([x]) => x < -10)).toBeCloseTo(0.24, 1.3);

  // Much of this circle is behind the wall.
  const round = scatter([[-2, 0, 6]], { radius: 3.4 });
  expect(share(round, ([x, , z]) => x < 0 && Math.hypot(x + 2, z - 6) <= 3.401)).toBe(1);
  rig.setRoute("front", false);
  expect(share(scatter([WEST]), ([x]) => x < 0)).toBe(1);
});

describe("sharing the work", async () => {
  // A lattice of narrow paths has many polygons for its size.
  const paths = Array.from({ length: 47 }, (_, index) => 2 * index - 46).flatMap((at) => [
    floor(at - 0.5, -47, at + 0.5, 47),
    floor(-47, at - 0.5, 47, at + 0.5),
  ]);
  const sidecar = { agent: { radius: 0 }, cell: { size: 0.25 }, tileSize: 8 };
  const { bytes: lattice } = await bakeNavMesh([...paths, floor(50, 0, 55, 5)], sidecar);
  const step = [
    [0, 0, 0],
    [4, 0, 4],
  ];
  const hopeless = [step[0], [52, 0, 2]];

  test("short queries are answered before long searches and large batches that came first", () => {
    const rig = new NavRig(lattice);
    const long = rig.post("path", Array(20).fill(hopeless), { count: 20 });
    const many = rig.post("path", Array(20_000).fill(step), { count: 20_000 });
    const short = rig.post("path", step);
    const count = (ticket) =>
      rig.answers.reduce((sum, reply) => sum + (reply.ticket === ticket) * reply.statuses.length, 0);
    rig.turn();
    rig.turn();
    expect(count(short)).toBe(1);
    expect(count(long)).toBeLessThan(4);
    expect(count(many)).toBeLessThan(2000);
    while (rig.turn());
    expect([count(long), count(many)]).toEqual([20, 20_000]);
    expect(rig.path(...hopeless).status).toBe("partial");
    expect(rig.path(...hopeless, { maxNodes: 4200 }).status).toBe("cut-short");
  });

  test("a cancelled batch costs no more turns", () => {
    const rig = new NavRig(lattice);
    const ticket = rig.post("path", Array(1000).fill(hopeless), { count: 1000 });
    expect(rig.turn()).toBe(true);
    rig.send({ type: "cancel", ticket });
    expect(rig.turn()).toBe(false);
  });

  test("answers wait for a page that is not reading, and none is lost", () => {
    const rig = new NavRig(yard);
    for (let batch = 0; batch < 2; batch++) rig.post("random", [], { count: 100_000 });
    while (rig.core.turn() === 0);
    expect(rig.host.hasRoom()).toBe(false);
    rig.turn();
    while (rig.turn() || !rig.core.queries.isEmpty);
    expect(rig.answers.reduce((sum, { statuses }) => sum + statuses.length, 0)).toBe(200_000);
  });

  test("an agent whose searches are cut short plans on until it arrives", () => {
    const rig = new NavRig(lattice);
    const character = rig.addCharacter([-40, 0, -40], { maxNodes: 64, speed: 6 });
    character.order(0, "moveTo", [[40, 0, 30]]);
    expect(rig.run(60, () => character.state() === "arrived")).toBe(true);
    expect(character.stats().plans).toBeGreaterThan(2);
  });
});

test("what a mesh and its crowds take on Detour's heap is given back", () => {
  const useOnce = () => {
    const rig = new NavRig(yard);
    rig.addCrowd(grid(-8, 0, 3, 3)).order(0, "moveTo", [ISLAND]);
    rig.askAll("path", Array(50).fill([WEST, ISLAND]), { count: 50 });
    rig.run(0.2);
    rig.dispose();
    // A block larger than any hole starts where the used part ends.
    const end = detour._malloc(2 ** 24);
    detour._free(end);
    return end;
  };
  const ends = Array.from({ length: 30 }, useOnce);
  expect(ends.at(-1)).toBeLessThanOrEqual(Math.max(...ends.slice(0, 5)));
});
