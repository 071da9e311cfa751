import { expect, test } from "vitest";
import { NavCore } from "../../src/workers/nav/core/nav-core.ts";
import { bakeYard } from "../support/yard.js";
import { detour, grid, NavRig, STEP } from "./support/nav-rig.js";

const yard = await bakeYard();
const apart = (a, b) => Math.hypot(a.x - b.x, a.z - b.z);

function startHunt(places, quarryAt, options) {
  const rig = new NavRig(yard);
  const quarry = rig.addCharacter(quarryAt, { speed: 4 });
  const crowd = rig.addCrowd(places, { arriveWithin: 1, ...options });
  for (const slot of places.keys()) crowd.chase(slot, quarry);
  const gaps = () => crowd.positions().map((position) => apart(position, quarry.feet));
  return { rig, quarry, crowd, gaps };
}

function askWithin(rig, { team }, centre, radius, limit = 100) {
  rig.answers = [];
  rig.send({ type: "within", ticket: 1, mesh: 0, team, radius, limit, centre: Float32Array.from(centre) });
  while (rig.turn());
  return [...rig.answers[0].links];
}

test("a horde follows a character through a door, rings it, and leaves it room", () => {
  const { rig, quarry, crowd, gaps } = startHunt(grid(-18, -4, 10, 10), [-5, 0, 5]);
  quarry.order(0, "moveTo", [[12, 0, 4]]);
  rig.run(25);
  expect(Math.max(...gaps())).toBeLessThan(6);
  expect(Math.min(...gaps())).toBeGreaterThan(0.4);
  expect(gaps().filter((gap) => gap < 1.5).length).toBeGreaterThan(6);
  expect(crowd.stats().failed).toBe(0);
});

test("a chaser plans seldom while its quarry is far, and not at all once both stand still", () => {
  const { rig, quarry, crowd, gaps } = startHunt([[-19, 0, 0]], [5, 0, -8]);
  quarry.order(0, "moveTo", [[5, 0, 8]]);
  rig.run(3);
  expect(crowd.stats().plans).toBeGreaterThan(2);
  expect(crowd.stats().plans).toBeLessThan(7);
  expect(rig.run(10, () => crowd.state() === "arrived")).toBe(true);
  rig.run(1);
  const { plans } = crowd.stats();
  rig.run(3);
  expect([crowd.stats().plans, gaps()[0]]).toEqual([plans, expect.closeTo(0.9, 0.4)]);
});

test("a chaser waits at a shut door, goes on when it opens, and rests when its quarry is gone", () => {
  const { rig, quarry, crowd } = startHunt([[-6, 0, 0]], [6, 0, 0]);
  rig.setRoute("front", false);
  expect(rig.run(5, () => crowd.state() === "failed")).toBe(true);
  rig.setRoute("front", true);
  expect(rig.run(5, () => crowd.state() === "arrived")).toBe(true);
  rig.characters = [];
  rig.host.deliver("removeTeam", [quarry.team]);
  rig.run(STEP);
  expect(crowd.state()).toBe("idle");
});

test("a chaser keeps its goal while its quarry is off the mesh", () => {
  const { rig, quarry, crowd } = startHunt([[2, 0, 0]], [10, 0, 0]);
  rig.run(0.5);
  quarry.feet.y = 8;
  expect(rig.run(5, () => crowd.state() === "arrived")).toBe(true);
  expect(rig.events.map(({ text }) => text)).toEqual(["arrive"]);
});

test("a character chases another just the same when its core is rebuilt at every step", () => {
  function follow(between) {
    const rig = new NavRig(yard);
    const quarry = rig.addCharacter([-4, 0, 3]);
    const chaser = rig.addCharacter([-9, 0, -3], { arriveWithin: 1 });
    quarry.order(0, "moveTo", [[4, 0, 3]]);
    chaser.chase(0, quarry);
    rig.run(7, () => between(rig));
    expect(apart(chaser.feet, quarry.feet)).toBeLessThan(1.3);
    return [chaser.feet, chaser.stats()];
  }
  const rebuilt = follow((rig) => {
    const saved = structuredClone(rig.core.save());
    rig.core.dispose();
    rig.core = new NavCore(detour, rig.host, STEP);
    rig.core.restore(saved);
  });
  expect(rebuilt).toEqual(follow(() => {}));
});

test("a shove carries a fifth of its speed or as far as a wall, and the chase goes on", () => {
  const starts = [
    [8, 0, 5],
    [1.5, 0, -4],
  ];
  const rig = new NavRig(yard);
  const crowd = rig.addCrowd(starts, { arriveWithin: 1 });
  const shove = (slot) =>
    rig.send({ type: "shove", team: crowd.team, slot, velocity: Float32Array.of(-15, 0, 0) });
  for (const slot of starts.keys()) shove(slot);
  rig.run(1.5);
  expect(crowd.positions().map(({ x }) => x)).toEqual([expect.closeTo(4.7, 0), expect.closeTo(0.7, 0)]);

  crowd.chase(0, rig.addCharacter([8, 0, 5]));
  rig.run(2);
  shove(0);
  expect(rig.run(1, () => crowd.positions()[0].x < 5)).toBe(true);
  expect(rig.run(3, () => crowd.positions()[0].x > 6.9)).toBe(true);
});

test("those within a radius are listed nearest first, up to a limit", () => {
  const rig = new NavRig(yard);
  const crowd = rig.addCrowd(grid(2, 0, 8, 1, 1));
  expect(askWithin(rig, crowd, [5.2, 0, 0], 2)).toEqual([3, 4, 2, 5]);
  expect(askWithin(rig, crowd, [5.2, 0, 0], Infinity, 2)).toEqual([3, 4]);
  expect(askWithin(rig, crowd, [5.2, 3, 0], 2)).toEqual([]);
  rig.host.deliver("removeTeam", [crowd.team]);
  expect(askWithin(rig, crowd, [5.2, 0, 0], 2)).toEqual([]);
});

test("a character asks to jump at the start of a link, and only there", () => {
  const rig = new NavRig(yard);
  const character = rig.addCharacter([16, 0, 0], { jumpSpeed: 6 });
  const takeOffs = [];
  character.order(0, "moveTo", [[28, 1, 0]]);
  rig.run(3, () => void (character.velocity.y === 6 && takeOffs.push(character.feet.x)));
  expect([takeOffs[0], takeOffs.at(-1)]).toEqual([expect.closeTo(18.8, 0), expect.closeTo(19.3, 0)]);
});
