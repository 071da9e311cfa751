// Rapier at the edges of what the checks allow.

import { expect, onTestFinished, test } from "vitest";
import { loadRapier, localPhysics } from "../../src/workers/physics/local/index.ts";
import { near, refusal } from "../support/physics/contract.js";
import { aboutZ, ball, box, floor, placeOf, triple, wall } from "../support/physics/scenes.js";

const host = localPhysics(await loadRapier());

function worldOf(...descriptions) {
  const world = host.createWorld();
  onTestFinished(() => world.dispose());
  return [world, ...descriptions.map((each) => world.add(each))];
}

/** Where a character ends, and the lowest that it has been. */
function walk(scenery, description, velocity, steps) {
  const [world] = worldOf(...scenery);
  const character = world.addCharacter(description);
  world.step(3);
  world.move(character, velocity);
  let lowest = 0;
  for (let step = 0; step < steps; step++) {
    world.step();
    lowest = Math.min(lowest, placeOf(world, character)[1]);
  }
  return [...placeOf(world, character), lowest];
}

const SHEET = { type: "mesh", points: [-1e3, 0, -1e3, 1e3, 0, -1e3, 0, 0, 1e3] };

test.each([
  ["box", wall([2000, 1, 2000], [0, -0.5, 0])],
  ["triangle", { type: "static", shape: SHEET }],
])("a character does not sink into one %s that is 2 km wide", (_, ground) => {
  expect(walk([ground], {}, [3, 0, 1], 300)).toEqual(near([15, 0, 5, 0]));
});

test("a giant stays on the floor that it starts on", () => {
  const ground = wall([500, 1, 500], [0, -0.5, 0]);
  expect(walk([ground], { radius: 10, height: 50 }, [20, 0, 0], 60)).toEqual(near([20, 0, 0, 0]));
});

test.each([
  [0.34, 1],
  [0.34, 0.68],
  [0.05, 0.2],
])("a character of radius %s and height %s fits under what is just above it", (radius, height) => {
  const table = wall([2, 0.4, 2], [2, height + 0.25, 0]);
  expect(walk([floor(), table], { radius, height }, [2, 0, 0], 120)).toEqual(near([4, 0, 0, 0]));
  const [world] = worldOf();
  expect(() => world.addCharacter({ radius, height, stepHeight: 0.4 })).toThrow(
    refusal("bad-argument", "addCharacter: stepHeight"),
  );
});

test("no speed takes a character over a fence", () => {
  const fence = wall([0.2, 1, 9], [5, 0.5, 0]);
  expect(walk([floor(), fence], {}, [60, 0, 0], 20)).toEqual(near([4.56, 0, 0, 0], 1));
});

test("a moving body presses a character through neither a wall nor the floor", () => {
  const moving = (size, position, velocity) => box(size, position, { type: "kinematic", velocity });
  const ram = [wall([0.2, 3, 9], [1, 1.5, 0]), moving([1, 3, 3], [-2, 1.5, 0], [1, 0, 0])];
  expect(walk([floor(), ...ram], {}, [0, 0, 0], 130)).toEqual(near([0.56, 0, 0, 0], 1));
  expect(walk([floor(), moving([3, 1, 3], [0, 3, 0], [0, -1, 0])], {}, [0, 0, 0], 130)[3]).toBeCloseTo(0);
});

test("a hull of 100,000 points has its weight and its size", () => {
  const points = Array.from({ length: 1e5 }, (_, at) => {
    const y = 1 - (at + 0.5) / 5e4;
    const radius = Math.sqrt(1 - y * y);
    return [radius * Math.cos(2.39996 * at), y, radius * Math.sin(2.39996 * at)];
  }).flat();
  const [world, , globe] = worldOf(floor(), { shape: { type: "hull", points }, position: [0, 2, 0] });
  world.applyImpulse(globe, [0, (-4 / 3) * Math.PI, 0]);
  expect(world.pose(globe).velocity.y).toBeCloseTo(-1, 1);
  world.step(60);
  expect(placeOf(world, globe)[1]).toBeCloseTo(1, 1.5);
});

test("locking an axis stops the motion along it", () => {
  const [world, body] = worldOf(ball(1, [0, 0, 0], { velocity: [1, -5, 0], angularVelocity: [2, 3, 0] }));
  world.tune(body, { lockPosition: "y", lockRotation: "x" });
  world.step(60);
  expect([...placeOf(world, body), ...triple(world.pose(body).angularVelocity)]).toEqual(
    near([1, 0, 0, 0, 3, 0]),
  );
});

test("a body that sleeps on a slope slides once it is tuned to be slippery", () => {
  const rotation = aboutZ(0.2);
  const [world, , crate] = worldOf(
    wall([50, 1, 50], [0, 0, 0], { rotation, friction: 0 }),
    box([1, 1, 1], [0, 1.03, 0], { rotation, friction: 2 }),
  );
  world.step(200);
  expect(world.awake).toBe(false);
  world.tune(crate, { friction: 0 });
  world.step(60);
  expect(placeOf(world, crate)[0]).toBeLessThan(-0.5);
});

test.each([
  ["added", (world) => world.add(wall([1, 1, 1], [0.7, 0.5, 0]))],
  ["teleported", (world, far) => world.teleport(far, [0.7, 0.5, 0])],
  ["switched on", (world, _, ghost) => world.setEnabled(ghost, true)],
])("a wall that is %s where a body sleeps pushes it out", (_, appear) => {
  const [world, crate, far, ghost] = worldOf(
    box([1, 1, 1], [0, 0.5, 0]),
    wall([1, 1, 1], [9, 0.5, 0]),
    wall([1, 1, 1], [0.7, 0.5, 0], { enabled: false }),
    floor(),
  );
  world.step(200);
  appear(world, far, ghost);
  for (let step = 0; step < 60 && world.awake; step++) world.step();
  expect(placeOf(world, crate)[0]).toBeCloseTo(-0.3, 1);
});

test("a heap whose bodies are replaced within a step does not make the engine grow", () => {
  const [world] = worldOf({ type: "static", shape: { type: "box", size: [40, 1, 40] } });
  const heap = [];
  function sizeAfter(replacements) {
    for (let done = 0; done < replacements; done++) {
      if (heap.length === 12) world.remove(heap.shift());
      const position = [Math.sin(7 * done), 1.5, Math.cos(11 * done)];
      heap.push(world.add({ shape: { type: "sphere", radius: 0.4 }, position }));
      world.step(2);
    }
    return world.runner.core.solver.snapshot().length;
  }
  const settled = sizeAfter(100);
  expect(sizeAfter(600)).toBeLessThan(1.3 * settled);
});
