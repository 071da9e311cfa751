// The contract of `PhysicsWorld`. Every engine, on every thread, takes these same tests.

import { expect, onTestFinished, test } from "vitest";
import { addHeap, ball, box, floor, placeOf, run, triple } from "./scenes.js";

export const near = (values, digits = 2) => values.map((value) => expect.closeTo(value, digits));

export function worldMaker(getHost) {
  return async (options) => {
    const world = (await getHost()).createWorld(options);
    onTestFinished(() => world.dispose());
    return world;
  };
}

export function refusal(code, ...words) {
  return expect.objectContaining({ code, message: expect.stringMatching(new RegExp(words.join(".*"))) });
}

/** What even the smallest engine does. */
export function testBasics(getHost) {
  const newWorld = worldMaker(getHost);

  test("a body falls, lands, and falls asleep", async () => {
    const world = await newWorld();
    world.add(floor());
    const body = world.add(ball(0.5, [1, 10, 2]));
    await run(world, 60);
    expect(world.steps).toBe(60);
    expect(placeOf(world, body)).toEqual([...near([1]), expect.closeTo(5.05, 0.5), ...near([2])]);
    expect(world.pose(body).velocity.y).toBeCloseTo(-9.81, 1);
    expect(world.awake).toBe(true);

    await run(world, 240);
    expect(placeOf(world, body)).toEqual(near([1, 0.5, 2], 1));
    expect(triple(world.pose(body).velocity)).toEqual([0, 0, 0]);
    expect(world.awake).toBe(false);
  });

  test("a body is where it was added, teleported or removed, at once and afterwards", async () => {
    const world = await newWorld({ gravity: [0, 0, 0] });
    const body = world.add(ball(1, { x: 1, y: 2, z: 3 }, { rotation: [0, 2, 0, 0] }));
    expect(world.pose(body)).toMatchObject({ position: { x: 1, y: 2, z: 3 }, rotation: { y: 1, w: 0 } });
    await run(world, 1);
    world.teleport(body, [7, 8, 9]);
    expect(placeOf(world, body)).toEqual([7, 8, 9]);
    await run(world, 1);
    expect(placeOf(world, body)).toEqual([7, 8, 9]);
    expect(Math.abs(world.pose(body).rotation.y)).toBeCloseTo(1, 4);
    world.remove(body);
    expect([world.pose(body), world.has(body), world.count]).toEqual([null, false, 0]);
  });

  test("impulses and one-step forces follow the mass", async () => {
    const world = await newWorld({ gravity: [0, 0, 0] });
    const [kicked, pushed, set] = [0, 5, 10].map((z) => world.add(ball(1, [0, 0, z], { mass: 4 })));
    world.applyImpulse(kicked, [8, 0, 0]);
    world.applyForce(pushed, [480, 0, 0]);
    world.setVelocity(set, [2, 0, 0]);
    await run(world, 60);
    for (const body of [kicked, pushed, set]) expect(placeOf(world, body)[0]).toBeCloseTo(2, 2);
  });

  test("addMany gives each body its own place, over several batches", async () => {
    const world = await newWorld({ gravity: [0, 0, 0] });
    const positions = Float32Array.from({ length: 3 * 9000 }, (_, at) => (at % 3 === 0 ? at : 0));
    const velocities = positions.map((_, at) => (at % 3 === 1 ? 6 : 0));
    const bodies = world.addMany(ball(0.5), { positions, velocities });
    expect(placeOf(world, bodies[8999])).toEqual([26997, 0, 0]);
    await run(world, 1);
    expect([world.count, new Set(bodies).size]).toEqual([9000, 9000]);
    for (const at of [0, 4095, 4096, 8999])
      expect(placeOf(world, bodies[at])).toEqual(near([3 * at, 0.1, 0]));
  });

  test("until reports the same checksum for the same calls, and another for others", async () => {
    const reports = [];
    for (const push of [0, 0, 0.001]) {
      const world = await newWorld();
      world.applyImpulse(addHeap(world).at(-1), [push, 0, 0]);
      reports.push(await world.until(90));
      expect([world.steps, world.received().pending, world.paused]).toEqual([90, false, true]);
    }
    expect(reports[0]).toEqual({ step: 90, checksum: reports[1].checksum });
    expect(reports[2].checksum).not.toBe(reports[0].checksum);
  });

  test("until refuses a step that has passed", async () => {
    const world = await newWorld();
    await world.until(5);
    await expect(world.until(4)).rejects.toEqual(refusal("bad-argument", "until", "at step 5"));
    expect(await world.until(5)).toMatchObject({ step: 5 });
  });

  test("it steps by itself between resume and pause", async () => {
    const world = await newWorld();
    const body = world.add(ball(1));
    world.resume();
    await expect.poll(() => world.steps).toBeGreaterThan(5);
    world.pause();
    await world.settled();
    const { steps } = world;
    expect(placeOf(world, body)[1]).toBeLessThan(0);

    // A second world's steps show that time has passed.
    const clock = await newWorld();
    clock.resume();
    await expect.poll(() => clock.steps).toBeGreaterThan(5);
    expect(world.steps).toBe(steps);
  });

  test("each collision has one start and one end, also when its body is removed", async () => {
    const world = await newWorld();
    const ground = world.add(floor());
    const body = world.add(ball(0.5, [0, 1, 0], { events: true }));
    world.add(ball(0.5, [5, 1, 0]));
    await run(world, 60);
    const { collisions } = world.received();
    expect(collisions).toMatchObject([{ started: true, sensor: false, removed: false }]);
    expect([collisions[0].a, collisions[0].b].sort()).toEqual([ground, body].sort());
    expect(collisions[0].step).toBeGreaterThan(10);
    expect(world.received().collisions).toEqual([]);

    world.remove(body);
    const heir = world.add(ball(0.5, [0, 50, 0], { events: true }));
    await run(world, 2);
    const ends = world.received().collisions;
    expect(ends).toMatchObject([{ started: false, removed: true }]);
    expect([ends[0].a, ends[0].b].sort()).toEqual([ground, body].sort());
    expect(heir).not.toBe(body);
  });

  test("a stale handle is refused by name, and the body in its slot is left alone", async () => {
    const world = await newWorld({ gravity: [0, 0, 0] });
    const stale = world.add(ball(1));
    world.remove(stale);
    const heir = world.add(ball(1, [1, 2, 3]));
    for (const call of ["remove", "teleport", "applyImpulse", "setVelocity", "setLook", "setEnabled", "move"])
      expect(() => world[call](stale, [9, 9, 9])).toThrow(refusal("stale-handle", `^${call}:`));
    for (const junk of [0, undefined, Number.NaN, heir + 0.5, String(heir)])
      expect(() => world.remove(junk)).toThrow(refusal("stale-handle"));
    await run(world, 10);
    expect(placeOf(world, heir)).toEqual([1, 2, 3]);
  });

  test("bad input names the call and the cause, and the world lives on", async () => {
    const world = await newWorld();
    const [ground, body] = [world.add(floor()), world.add(ball(0.5, [0, 2, 0]))];
    const triangle = { type: "mesh", points: [0, 0, 0, 1, 0, 0, 0, 0, 1] };
    const cases = [
      [() => world.add(ball(0.5, [0, Number.NaN, 0])), "add: position is \\(0, NaN, 0\\)"],
      [() => world.add(ball(-1)), "add: shape.radius is -1"],
      [() => world.add(box([1, -2, 1])), "add: the shortest side of shape.size is -2"],
      [
        () => world.add({ shape: { type: "hull", points: [0, 0, 0, 1, 1, 0, 0, 1, 1, 1, 2, 1] } }),
        "add: shape is a flat hull",
      ],
      [() => world.add({ shape: triangle }), "add: a dynamic body cannot be a triangle mesh"],
      [
        () => world.add({ type: "kinematic", shape: { type: "compound", parts: [{ shape: triangle }] } }),
        "kinematic body cannot",
      ],
      [
        () => world.add({ type: "static", shape: { ...triangle, indices: [0, 1, 3] } }),
        "indices\\[2\\] is 3",
      ],
      [() => world.add(ball(1, [0, 0, 0], { restitusion: 1 })), 'add: the description has "restitusion"'],
      [() => world.add(ball(1, [0, 0, 0], { rotation: [0, 0, 0, 0] })), "add: rotation is"],
      [() => world.add({ shape: { type: "cube" } }), 'add: shape.type is "cube"'],
      [() => world.add(), "add: the description is undefined"],
      [() => world.addMany(ball(1), { positions: [0, 0, 0, 1] }), "addMany: positions has 4 numbers"],
      [
        () => world.addMany(ball(1), { positions: [0, 0, 0, 1, Number.NaN, 1] }),
        "addMany: positions\\[4\\] is NaN",
      ],
      [() => world.applyImpulse(body, [Number.POSITIVE_INFINITY, 0, 0]), "applyImpulse: the impulse is"],
      [() => world.applyImpulse(ground, [1, 0, 0]), "applyImpulse: \\d+ is a static body"],
      [() => world.teleport(body, [1, 2]), "teleport: the position is \\(1, 2, undefined\\)"],
      [() => world.tune(body, { mass: 0 }), "tune: mass is 0"],
      [() => world.raycast({ origin: [0, 0, 0], direction: [0, 0, 0] }), "raycast: direction has no length"],
      [
        () => world.addJoint({ type: "hinge", a: body, b: body, axis: [0, 1, 0] }),
        "addJoint: a and b are the same",
      ],
      [() => world.step(-1), "step: the count is -1"],
    ];
    for (const [call, words] of cases) expect(call).toThrow(refusal("bad-argument", words));
    await run(world, 120);
    expect(world.count).toBe(2);
    expect(placeOf(world, body)).toEqual(near([0, 0.5, 0], 1));
  });

  test("a full world refuses more, and takes them again after a removal", async () => {
    const world = await newWorld({ maxBodies: 2 });
    const [first] = world.addMany(ball(1), { positions: [0, 0, 0, 5, 0, 0] });
    await run(world, 1);
    expect(() => world.add(ball(1))).toThrow(refusal("entity-limit", "add", "limit of 2"));
    world.remove(first);
    const third = world.add(ball(1, [9, 0, 0]));
    await run(world, 1);
    expect(placeOf(world, third)[0]).toBe(9);
  });

  test("debug lines come only while they are asked for", async () => {
    const world = await newWorld();
    world.add(box([1, 1, 1], [0, 20, 0]));
    await run(world, 1);
    expect(world.debugLines()).toBeNull();
    world.setDebug(true);
    await world.settled();
    const { positions, colors } = world.debugLines();
    expect(positions[1]).toBeCloseTo(20, -0.2);
    expect(colors.length / 4).toBe(positions.length / 3);
    world.setDebug(false);
    await world.settled();
    expect(world.debugLines()).toBeNull();
  });

  test("a disposed world says so, and leaves the others alone", async () => {
    const [gone, kept] = [await newWorld(), await newWorld()];
    const body = gone.add(ball(1));
    gone.dispose();
    expect(() => gone.add(ball(1))).toThrow(refusal("disposed"));
    await expect(gone.until(1)).rejects.toEqual(refusal("disposed"));
    expect(gone.pose(body)).toBeNull();
    expect(await kept.until(3)).toMatchObject({ step: 3 });
  });
}
