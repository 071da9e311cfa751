// The contract's characters.

import { expect, test } from "vitest";
import { SteeringCells } from "../../../src/shared/steering.ts";
import { near, worldMaker } from "./contract.js";
import { aboutZ, box, floor, placeOf, run, wall } from "./scenes.js";

export function testCharacters(getHost) {
  const newWorld = worldMaker(getHost);

  /** A character at the origin of a floor, walking along +X. */
  async function walker(scenery = [], { speed = 3, ...description } = {}) {
    const world = await newWorld();
    world.add(floor());
    const bodies = scenery.map((each) => world.add(each));
    const character = world.addCharacter(description);
    await run(world, 3);
    world.move(character, [speed, 0, 0]);
    return { world, character, bodies, place: () => placeOf(world, character) };
  }
  const ramp = (degrees) => wall([40, 0.01, 4], [1, 0, 0], { rotation: aboutZ((degrees * Math.PI) / 180) });
  const stairs = (rise) =>
    [0, 1, 2].map((at) => wall([20, rise * (at + 1), 4], [10.5 + 0.4 * at, (rise * (at + 1)) / 2, 0]));

  test("a character walks 5 m through a sensor, which reports it, and faces its way", async () => {
    const { world, character, bodies, place } = await walker([box([1, 3, 3], [2, 1, 0], { type: "sensor" })]);
    await run(world, 100);
    expect(place()).toEqual(near([5, 0, 0]));
    expect(world.isGrounded(character)).toBe(true);
    const { y, w } = world.pose(character).rotation;
    expect(2 * Math.atan(y / w)).toBeCloseTo(-Math.PI / 2, 2);
    expect(world.received().collisions).toMatchObject(
      [true, false].map((started) => ({ a: bodies[0], b: character, started })),
    );
    world.move(character, [0, 0, 0]);
    await run(world, 200);
    expect(place()).toEqual(near([5, 0, 0]));
    expect(world.awake).toBe(false);
  });

  test("it slides along a wall, and fits under a lintel just above its head", async () => {
    const { world, character, place } = await walker([
      wall([20, 3, 1], [0, 1.5, -1.5]),
      wall([1, 1, 9], [2, 2.35, 0]),
    ]);
    world.move(character, [3, 0, -3]);
    await run(world, 100);
    expect(place()).toEqual(near([5, 0, -0.66], 1));
  });

  test("it climbs and stands on a gentle slope, and slides off a steep one", async () => {
    const gentle = await walker([ramp(40)]);
    await run(gentle.world, 60);
    gentle.world.move(gentle.character, [0, 0, 0]);
    await run(gentle.world, 60);
    expect(gentle.place()).toEqual(near([3, 1.79, 0], 1));

    const steep = await walker([ramp(50)]);
    await run(steep.world, 60);
    expect(steep.place()).toEqual(near([0.84, 0, 0], 1));
    steep.world.teleport(steep.character, [4, 4, 0]);
    await run(steep.world, 30);
    expect(steep.world.isGrounded(steep.character)).toBe(false);
    await run(steep.world, 90);
    expect(steep.place()).toEqual(near([0.84, 0, 0], 1));

    const climber = await walker([ramp(50)], { maxSlope: 1 });
    await run(climber.world, 60);
    expect(climber.place()[1]).toBeGreaterThan(2);
  });

  test.each([0.5, 3, 8])(
    "at %s m/s it climbs stairs up to its step height, and no higher ones",
    async (speed) => {
      const [low, high] = [await walker(stairs(0.38), { speed }), await walker(stairs(0.45), { speed })];
      for (const { world } of [low, high]) await run(world, 240 / speed);
      expect(low.place()).toEqual(near([4, 1.14, 0], 1));
      expect(high.place()).toEqual(near([0.16, 0, 0], 1));
    },
  );

  test("it sticks to stairs on the way down, unless it is told not to", async () => {
    const airborne = [];
    for (const stickDistance of [0.4, 0]) {
      const { world, character } = await walker(stairs(0.3), {
        speed: -4,
        position: [2, 0.9, 0],
        stickDistance,
      });
      let steps = 0;
      for (let step = 0; step < 40; step++) {
        await run(world, 1);
        if (!world.isGrounded(character)) steps++;
      }
      airborne.push(steps);
    }
    expect(airborne[0]).toBe(0);
    expect(airborne[1]).toBeGreaterThan(10);
  });

  test("it jumps only from the ground, and a ceiling ends the jump", async () => {
    const { world, character, place } = await walker([], { speed: 0 });
    world.jump(character, 5);
    await run(world, 15);
    world.jump(character, 5);
    await run(world, 15);
    expect([place()[1], world.isGrounded(character)]).toEqual([expect.closeTo(1.23, 1), false]);
    await run(world, 35);
    expect([place()[1], world.isGrounded(character)]).toEqual([expect.closeTo(0), true]);

    world.add(wall([4, 1, 4], [0, 2.6, 0]));
    await run(world, 1);
    world.jump(character, 9);
    await run(world, 25);
    expect(world.isGrounded(character)).toBe(true);
  });

  test("it pushes what its strength can move, and nothing heavier", async () => {
    const moved = [];
    for (const [mass, pushStrength] of [
      [5, 100],
      [100, 100],
      [100, 2000],
      [5, 0],
    ]) {
      const { world, bodies } = await walker([box([1, 1, 1], [2, 0.5, 0], { mass })], { pushStrength });
      await run(world, 120);
      moved.push(placeOf(world, bodies[0])[0] - 2);
    }
    expect(moved.map((metres) => (metres > 3 ? "far" : metres < 0.02 ? "not" : metres))).toEqual([
      "far",
      "not",
      "far",
      "not",
    ]);
  });

  test.each([
    ["slides", { velocity: [2, 0, 0] }, [3, 0, 0]],
    ["rises", { velocity: [0, 2, 0] }, [1, 2, 0]],
    ["sinks", { velocity: [0, -2, 0] }, [1, -2, 0]],
    ["turns", { angularVelocity: [0, Math.PI / 2, 0] }, [0, 0, -1]],
  ])("it rides a platform that %s, also through a jump", async (name, motion, [x, y, z]) => {
    const platform = box([6, 0.2, 6], [0, 4.9, 0], { type: "kinematic" });
    const { world, character, bodies, place } = await walker([platform], { speed: 0, position: [1, 5, 0] });
    world.setVelocity(bodies[0], motion.velocity ?? [0, 0, 0]);
    world.setAngularVelocity(bodies[0], motion.angularVelocity ?? [0, 0, 0]);
    await run(world, 10);
    if (name === "slides") world.jump(character, 3);
    await run(world, 50);
    expect(place()).toEqual(near([x, 5 + y, z], 1.5));
  });

  test("a moving wall shoves it, and a platform that is sent to places carries it", async () => {
    const scenery = [
      box([1, 2, 4], [-2, 1, 0], { type: "kinematic", velocity: [2, 0, 0] }),
      box([4, 0.2, 4], [0, 4.9, 0], { type: "kinematic" }),
    ];
    const { world, bodies, place } = await walker(scenery, { speed: 0 });
    const rider = world.addCharacter({ position: [0, 5, 0] });
    world.step(2);
    for (let step = 1; step <= 115; step++) {
      world.moveTo(bodies[1], [0, 4.9, step / 23]);
      world.step();
    }
    await world.settled();
    expect(place()).toEqual(near([2.82, 0, 0], 1));
    expect(placeOf(world, rider)).toEqual(near([0, 5, 5], 1.5));
  });

  test("a steering link drives it, and tells where its feet are", async () => {
    const { world, character } = await walker([], { speed: 0, position: [1, 0, 0] });
    const { feet, velocity } = new SteeringCells(world.steering(character));
    const seen = {};
    expect([feet.read(seen), seen.x]).toEqual([true, expect.closeTo(1)]);
    velocity.write({ x: 0, y: 0, z: 2 });
    await run(world, 60);
    feet.read(seen);
    expect(Object.values(seen)).toEqual(near([1, 0, 2]));
  });

  test("a steered character jumps when its link says, and follows a later move while that is still", async () => {
    const { world, character, place } = await walker();
    const { velocity } = new SteeringCells(world.steering(character));
    velocity.write({ x: 0, y: 0, z: 0 });
    await run(world, 30);
    expect(place()).toEqual(near([0, 0, 0]));
    world.move(character, [-2, 0, 0]);
    await run(world, 30);
    expect(place()).toEqual(near([-1, 0, 0]));
    velocity.write({ x: 0, y: 5, z: 2 });
    await run(world, 30);
    expect(place()).toEqual([expect.closeTo(-1), expect.closeTo(1.25, 1), expect.closeTo(1)]);
  });
}
