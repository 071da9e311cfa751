// The contract's bodies, joints and queries, for an engine that has them all.

import { expect, test } from "vitest";
import { near, refusal, worldMaker } from "./contract.js";
import { aboutZ, ball, box, floor, placeOf, run, triple, wall } from "./scenes.js";

const WEIGHTLESS = { gravity: [0, 0, 0] };
const DOWN = [0, -1, 0];
const turnAboutZ = (world, body) => 2 * Math.atan(world.pose(body).rotation.z / world.pose(body).rotation.w);

export function testBodies(getHost) {
  const newWorld = worldMaker(getHost);

  test("each shape comes to rest at its own height", async () => {
    const world = await newWorld();
    world.add(floor());
    const corners = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((bits) =>
      [bits & 1, (bits & 2) / 2, (bits & 4) / 4].map((on) => 1.4 * on - 0.7),
    );
    const shapes = [
      [{ type: "box", size: [2, 0.6, 2] }, 0.3],
      [{ type: "sphere", radius: 0.4 }, 0.4],
      [{ type: "capsule", radius: 0.3, height: 1.6 }, 0.8],
      [{ type: "cylinder", radius: 1, height: 1.2 }, 0.6],
      [{ type: "hull", points: corners }, 0.7],
      [{ type: "compound", parts: [{ ...box([1, 1, 1], [0, -1, 0]) }, { ...ball(0.2, [0, 0, 0]) }] }, 1.5],
    ];
    const bodies = shapes.map(([shape], at) =>
      world.add({ shape, position: [5 * at, 2, 0], lockRotation: "xyz" }),
    );
    await run(world, 120);
    expect(bodies.map((body) => placeOf(world, body)[1])).toEqual(
      near(
        shapes.map(([, height]) => height),
        1.5,
      ),
    );
  });

  test("a height field's rows run along X and advance along Z, and a mesh holds from both sides", async () => {
    const world = await newWorld();
    world.add({
      type: "static",
      shape: { type: "heightfield", heights: [0, 1, 2, 10, 11, 12], columns: 3, width: 20, depth: 8 },
    });
    const quad = (y) => [-5, y, -5, 5, y, -5, 5, y, 5, -5, y, 5];
    world.add({
      type: "static",
      position: [50, 0, 0],
      shape: { type: "mesh", points: quad(1), indices: [0, 1, 2, 0, 2, 3] },
    });
    world.add({
      type: "static",
      position: [70, 0, 0],
      shape: { type: "mesh", points: quad(2), indices: [2, 1, 0, 3, 2, 0] },
    });
    const bodies = [50, 70].map((x) => world.add(box([1, 1, 1], [x, 4, 0])));
    await run(world, 120);
    expect(bodies.map((body) => placeOf(world, body)[1])).toEqual(near([1.5, 2.5], 1.5));
    const rays = [
      [-9.99, -3.99],
      [9.99, -3.99],
      [-9.99, 3.99],
      [5, 0],
    ].flatMap(([x, z]) => [x, 20, z, ...DOWN]);
    expect([...(await world.raycastMany(rays)).distances]).toEqual(near([20, 18, 10, 13.5], 1));
  });

  test("friction, restitution, damping, locks and gravity scale each do their work", async () => {
    const world = await newWorld();
    world.add(floor({ friction: 0 }));
    const thrown = { velocity: [4, 0, 0] };
    const slippery = world.add(box([1, 1, 1], [0, 0.5, 0], { ...thrown, friction: 0 }));
    const rough = world.add(box([1, 1, 1], [0, 0.5, 3], { ...thrown, friction: 1.2 }));
    const damped = world.add(
      ball(0.5, [0, 9, 6], {
        ...thrown,
        gravityScale: 0,
        linearDamping: 2,
        angularDamping: 50,
        angularVelocity: [0, 9, 0],
      }),
    );
    const locked = world.add(ball(0.5, [0, 9, 9], { lockPosition: "y", lockRotation: "x" }));
    const bouncy = world.add(ball(0.5, [0, 1.75, 12], { restitution: 1 }));
    world.applyImpulse(locked, [1, 1, 0]);
    world.applyTorqueImpulse(locked, [1, 1, 0]);
    await run(world, 60);
    expect(placeOf(world, slippery)[0]).toBeCloseTo(4, 1);
    expect(placeOf(world, rough)[0]).toBeLessThan(2);
    expect(world.pose(damped)).toMatchObject({
      position: { y: 9 },
      velocity: { x: expect.closeTo(0.55, 1) },
      angularVelocity: { y: expect.closeTo(0, 2) },
    });
    expect(world.pose(locked)).toMatchObject({ position: { y: 9 }, angularVelocity: { x: 0 } });
    expect(world.pose(locked).angularVelocity.y).toBeGreaterThan(1);
    expect(placeOf(world, bouncy)[1]).toBeGreaterThan(1.5);

    world.tune(locked, { lockPosition: "" });
    world.tune(slippery, { friction: 2 });
    await run(world, 120);
    expect(placeOf(world, locked)[1]).toBeLessThan(1);
    expect(world.pose(slippery).velocity.x).toBeCloseTo(0, 2);
  });

  test("a bullet with CCD hits a thin moving wall that one without passes through", async () => {
    const world = await newWorld(WEIGHTLESS);
    world.add(box([0.02, 10, 10], [10, 0, 0], { mass: 1000 }));
    const [swept, plain] = [true, false].map((ccd) =>
      world.add(ball(0.05, [0.7, ccd ? 2 : -2, 0], { ccd, velocity: [300, 0, 0] })),
    );
    await run(world, 10);
    expect(placeOf(world, swept)[0]).toBeLessThan(11);
    expect(placeOf(world, plain)[0]).toBeGreaterThan(20);
  });

  test("a set force lasts, an off-centre impulse spins, and new gravity wakes what sleeps", async () => {
    const world = await newWorld(WEIGHTLESS);
    const [rocket, top, sleeper, turned] = [0, 5, 10, 15].map((z) =>
      world.add(box([1, 1, 1], [0, 0, z], { mass: 2 })),
    );
    world.setForce(rocket, [4, 0, 0]);
    world.applyImpulse(top, [0, 1, 0], [0.5, 0, 5]);
    world.applyTorque(turned, [0, 0, 30]);
    await run(world, 180);
    expect(world.pose(rocket).velocity.x).toBeCloseTo(6, 1);
    for (const body of [top, turned]) expect(world.pose(body).angularVelocity.z).toBeCloseTo(1.5, 1);
    world.setForce(rocket, [0, 0, 0]);
    world.setGravity([0, 1, 0]);
    await run(world, 60);
    expect(triple(world.pose(rocket).velocity)).toEqual(near([6, 1, 0], 1));
    expect(world.pose(sleeper).velocity.y).toBeCloseTo(1, 1);
  });

  test("a kinematic body pushes, by moveTo or by its velocity, and is not pushed back", async () => {
    const world = await newWorld(WEIGHTLESS);
    const pusher = world.add(box([1, 1, 1], [0, 0, 0], { type: "kinematic" }));
    const crate = world.add(box([1, 1, 1], [1.5, 0, 0], { mass: 1000, linearDamping: 20 }));
    for (let step = 1; step <= 60; step++) {
      world.moveTo(pusher, [step / 30, 0, 0]);
      world.step();
    }
    await run(world, 5);
    expect(placeOf(world, pusher)).toEqual([2, 0, 0]);
    expect(placeOf(world, crate)[0]).toBeGreaterThan(2.95);
    world.setVelocity(pusher, [0, 3, 0]);
    await run(world, 60);
    expect(placeOf(world, pusher)).toEqual(near([2, 3, 0]));
    world.moveTo(pusher, [0, 9, 0], aboutZ(1));
    await run(world, 10);
    expect([...placeOf(world, pusher), turnAboutZ(world, pusher)]).toEqual(near([0, 9, 0, 1]));
  });

  test("what sleeps on a body falls when that is switched off, moved or removed", async () => {
    const world = await newWorld();
    const shelves = [0, 10, 20].map((x) => world.add(wall([2, 1, 2], [x, 5, 0])));
    const loads = [0, 10, 20].map((x) => world.add(box([1, 1, 1], [x, 6, 0])));
    await run(world, 200);
    expect(world.awake).toBe(false);
    world.setEnabled(shelves[0], false);
    world.teleport(shelves[1], [10, 5, 30]);
    world.remove(shelves[2]);
    await run(world, 60);
    for (const load of loads) expect(placeOf(world, load)[1]).toBeLessThan(2);

    world.setEnabled(shelves[0], true);
    world.teleport(loads[0], [0, 7, 0]);
    world.setVelocity(loads[0], [0, 0, 0]);
    await run(world, 90);
    expect(placeOf(world, loads[0])[1]).toBeCloseTo(6, 1);
  });

  test("one part of a compound can be switched, and a body with none on still falls", async () => {
    const world = await newWorld();
    world.add(floor());
    const stilts = world.add({
      shape: { type: "compound", parts: [box([2, 1, 2]), box([2, 1, 2], [0, -2, 0])] },
      position: [0, 2.5, 0],
    });
    const ghost = world.add(ball(1, [9, 1, 0], { enabled: false }));
    await run(world, 60);
    expect(placeOf(world, stilts)[1]).toBeCloseTo(2.5, 1);
    expect(placeOf(world, ghost)[1]).toBeLessThan(-3);
    world.setEnabled(stilts, false, 1);
    await run(world, 90);
    expect(placeOf(world, stilts)[1]).toBeCloseTo(0.5, 1);
    expect(() => world.setEnabled(stilts, false, 2)).toThrow(
      refusal("bad-argument", "setEnabled: part is 2"),
    );
  });

  test("a sensor reports a compound once each way, ignores the floor, and ends when switched off", async () => {
    const world = await newWorld();
    world.add(floor());
    const gate = world.add(box([4, 2, 4], [0, 6, 0], { type: "sensor" }));
    const pit = world.add(box([4, 2, 4], [0, 0, 0], { type: "sensor" }));
    const body = world.add({
      shape: { type: "compound", parts: [box([1, 1, 1], [-0.5, 0, 0]), box([1, 1, 1], [0.5, 0, 0])] },
      position: [0, 9, 0],
    });
    await run(world, 240);
    const trigger = (a, started) => ({ a, b: body, started, sensor: true });
    expect(world.received().collisions).toMatchObject([
      trigger(gate, true),
      trigger(gate, false),
      trigger(pit, true),
    ]);
    world.setEnabled(pit, false);
    await run(world, 2);
    expect(world.received().collisions).toMatchObject([trigger(pit, false)]);
  });

  test("a turned kinematic body that moves in fits and starts sets off a sensor once, and sleeps when it stops", async () => {
    const world = await newWorld();
    world.add(box([9, 9, 9], [5, 0, 0], { type: "sensor" }));
    const cart = world.add(box([1, 1, 1], [3.3, 0.7, 0], { type: "kinematic", rotation: aboutZ(1) }));
    for (let leg = 1; leg <= 10; leg++) {
      world.moveTo(cart, [3.3 + leg / 7, 0.7, 0]);
      world.step(2);
    }
    await run(world, 200);
    expect(world.received().collisions).toMatchObject([{ b: cart, started: true }]);
    expect(world.awake).toBe(false);
  });

  test("bodies meet only where both masks allow", async () => {
    const world = await newWorld();
    world.add(floor({ layer: 3, collidesWith: ~(1 << 14) }));
    const bodies = [{}, { layer: 14 }, { collidesWith: ~(1 << 3) }].map((more, at) =>
      world.add(ball(0.5, [3 * at, 0.5, 0], more)),
    );
    await run(world, 60);
    expect(bodies.map((body) => placeOf(world, body)[1] > 0)).toEqual([true, false, false]);
  });

  test("contact forces give a resting body's weight, and go when it does", async () => {
    const world = await newWorld();
    const ground = world.add(floor());
    const crate = world.add(box([1, 1, 1], [0, 0.5, 0], { mass: 10, forceThreshold: 50, canSleep: false }));
    world.add(box([1, 1, 1], [5, 0.5, 0], { mass: 1, forceThreshold: 50, canSleep: false }));
    await run(world, 60);
    const [{ a, b, magnitude, direction }, ...others] = world.contactForces();
    expect([[a, b].sort(), others]).toEqual([[ground, crate].sort(), []]);
    expect(magnitude).toBeCloseTo(98.1, 0);
    expect(direction.y).toBeCloseTo(a === ground ? 1 : -1, 3);
    world.remove(crate);
    await run(world, 1);
    expect(world.contactForces()).toEqual([]);
  });

  test("a hinge keeps its limits, and its motor drives it to a speed or an angle", async () => {
    const world = await newWorld();
    const post = world.add(wall([0.1, 0.1, 0.1], [0, 5, 0], { rotation: aboutZ(1) }));
    const arm = world.add(box([2, 0.1, 0.1], [1, 5, 0], { mass: 1 }));
    const hinge = world.addJoint({ type: "hinge", a: post, b: arm, axis: [0, 0, 1], limits: [-0.5, 1] });
    await run(world, 180);
    expect(turnAboutZ(world, arm)).toBeCloseTo(-0.5, 1);
    expect(placeOf(world, arm)).toEqual(near([Math.cos(0.5), 5 - Math.sin(0.5), 0], 1));
    world.setMotor(hinge, { velocity: 1 });
    await run(world, 30);
    expect(world.pose(arm).angularVelocity.z).toBeCloseTo(1, 0.5);
    world.setMotor(hinge, { target: 0.7, stiffness: 10_000, damping: 200 });
    await run(world, 120);
    expect(turnAboutZ(world, arm)).toBeCloseTo(0.7, 1);
    world.setMotor(hinge, { velocity: 1, maxForce: 1 });
    await run(world, 180);
    expect(turnAboutZ(world, arm)).toBeCloseTo(-0.5, 1);
    world.setMotor(hinge, null);
    world.setLimits(hinge, -1, 1);
    await run(world, 180);
    expect(turnAboutZ(world, arm)).toBeCloseTo(-1, 1);
  });

  test("fixed, ball, slider, rope and spring joints hold as they say, until they are removed", async () => {
    const world = await newWorld();
    const hang = (z, joint, more) => {
      const a = world.add(wall([0.1, 0.1, 0.1], [0, 10, z]));
      const b = world.add(
        box([0.4, 0.4, 0.4], [1, 10, z], { mass: 1, linearDamping: 3, angularDamping: 3, ...more }),
      );
      return { a, b, joint: world.addJoint({ a, b, ...joint }) };
    };
    const rigs = [
      hang(0, { type: "fixed" }, { rotation: aboutZ(0.3) }),
      hang(2, { type: "ball" }),
      hang(4, { type: "ball", limits: [-0.4, 0.4] }),
      hang(6, { type: "slider", axis: [0, 1, 0], limits: [-2, 0] }),
      hang(8, { type: "rope", length: 3 }),
      hang(10, { type: "spring", length: 1, stiffness: 9.81 }),
    ];
    await run(world, 600);
    const expected = [
      [1, 10],
      [0, 9],
      [Math.cos(0.4), 10 - Math.sin(0.4)],
      [1, 8],
      [0, 7],
      [0, 8],
    ];
    expect(rigs.map(({ b }) => placeOf(world, b).slice(0, 2))).toEqual(
      expected.map((place) => near(place, 0.7)),
    );
    expect(turnAboutZ(world, rigs[0].b)).toBeCloseTo(0.3, 1);

    world.removeJoint(rigs[0].joint);
    world.remove(rigs[1].a);
    expect(() => world.removeJoint(rigs[1].joint)).toThrow(refusal("stale-handle", "removeJoint"));
    expect(() => world.setMotor(rigs[4].joint, {})).toThrow(
      refusal("bad-argument", "setMotor", "rope joint"),
    );
    await run(world, 120);
    for (const { b } of rigs.slice(0, 2)) expect(placeOf(world, b)[1]).toBeLessThan(6);
  });

  test("casts give the body, the distance, the point and the normal, and heed their filter", async () => {
    const world = await newWorld(WEIGHTLESS);
    const ground = world.add(floor());
    const lid = world.add(wall([2, 1, 2], [3, 2, 0], { layer: 2, collidesWith: 0 }));
    const mist = world.add(box([2, 1, 2], [3, 5, 0], { type: "sensor" }));
    await run(world, 3);
    const ray = { origin: [3, 10, 0], direction: [0, -7, 0] };
    const hitOf = async (more) => (await world[more.shape ? "cast" : "raycast"]({ ...ray, ...more })).hit;

    expect(await world.raycast(ray)).toEqual({
      step: 3,
      hit: { body: lid, distance: 7.5, point: { x: 3, y: 2.5, z: 0 }, normal: { x: 0, y: 1, z: 0 } },
    });
    expect(await hitOf({ sensors: true })).toMatchObject({ body: mist });
    expect(await hitOf({ ignore: lid })).toMatchObject({ body: ground });
    expect(await hitOf({ layers: ~(1 << 2) })).toMatchObject({ body: ground });
    expect(await hitOf({ maxDistance: 7 })).toBeNull();

    const capsule = { type: "capsule", radius: 0.25, height: 3 };
    const casts = [
      [{ shape: { type: "sphere", radius: 0.5 } }, 7],
      [{ shape: { type: "box", size: [1, 2, 1] } }, 6.5],
      [{ shape: capsule }, 6],
      [{ shape: capsule, rotation: aboutZ(Math.PI / 2) }, 7.25],
    ];
    for (const [query, distance] of casts) {
      const hit = await hitOf(query);
      expect([hit.body, hit.distance, hit.point.y, ...triple(hit.normal)]).toEqual([
        lid,
        ...near([distance, 2.5, 0, 1, 0]),
      ]);
    }
    const many = await world.raycastMany([3, 10, 0, ...DOWN, 9, 10, 0, ...DOWN, 0, 10, 0, 0, 1, 0]);
    expect([[...many.bodies], [...many.distances], many.step]).toEqual([
      [lid, ground, 0],
      [7.5, 10, Number.POSITIVE_INFINITY],
      3,
    ]);
  });

  test("an overlap lists each body once, and queries see the last completed step", async () => {
    const world = await newWorld(WEIGHTLESS);
    const pair = world.add({
      type: "static",
      shape: { type: "compound", parts: [ball(0.5), ball(0.5, [0.2, 0, 0])] },
    });
    const far = world.add(wall([1, 1, 1], [3, 0, 0], { layer: 1 }));
    const around = async (more) =>
      (await world.overlap({ shape: { type: "sphere", radius: 4 }, position: [0, 0, 0], ...more })).bodies;
    expect(await around()).toEqual([]);
    world.step();
    expect(await around()).toEqual([pair, far]);
    expect(await around({ layers: 1 << 1 })).toEqual([far]);
    expect(await around({ ignore: far })).toEqual([pair]);
    const rod = { type: "box", size: [0.1, 7, 0.1] };
    expect(await around({ shape: rod })).toEqual([pair]);
    expect(
      await around({ shape: { type: "capsule", radius: 0.1, height: 7 }, rotation: aboutZ(Math.PI / 2) }),
    ).toEqual([pair, far]);

    world.remove(far);
    world.add(wall([1, 1, 1], [50, 0, 0]));
    world.setEnabled(pair, false);
    expect(await around()).toEqual([]);
  });
}
