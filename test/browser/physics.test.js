import {
  BoxGeometry,
  BufferGeometry,
  Group,
  InstancedMesh,
  InterleavedBuffer,
  InterleavedBufferAttribute,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  Object3D,
  Quaternion,
  Vector3,
} from "three/webgpu";
import { describe, expect, onTestFinished, test } from "vitest";
import { openPhysics, shapeOf, startPhysicsPool } from "../../src/main/physics/index.ts";
import { loadRapier, localPhysics } from "../../src/workers/physics/local/index.ts";
import { near, refusal } from "../support/physics/contract.js";
import { aboutZ, addHeap, ball, box, floor, placeOf, run } from "../support/physics/scenes.js";
import { BACKENDS, isGreen, isRed, openStage, square } from "./stage.js";

const STILL = { gravity: [0, 0, 0], paused: true };
/** A frame time by which every step so far is fully shown. */
const later = () => performance.now() + 1000;
const cube = (color = 0xffffff) => new Mesh(new BoxGeometry(), new MeshBasicMaterial({ color }));
const worldPlaceOf = (object) => object.getWorldPosition(new Vector3()).toArray();
const toyWorker = () => new Worker(new URL("./workers/toy-physics.js", import.meta.url), { type: "module" });

async function stageWith(options, backend = "webgl2") {
  const stage = await openStage(backend);
  const physics = await openPhysics(stage.runtime, options);
  let time = 0;
  /** Two frames: one takes the new poses, and the next shows where they lead. */
  const settle = async (steps = 0) => {
    await run(physics.world, steps);
    time = Math.max(time + 1000, later());
    stage.runtime.update(time);
    return stage.shoot(time + 500);
  };
  return { ...stage, physics, world: physics.world, settle };
}

describe.each(BACKENDS)("on %s", (backend) => {
  test("bodies are drawn with their look, those without one are not, and a picked entity is its body", async () => {
    const { runtime, physics, world, settle } = await stageWith(STILL, backend);
    physics.draw(3, square());
    const look = { class: 3, color: 0xff0000, scale: [4, 2, 1] };
    const body = world.add(
      box([1, 1, 1], [-5, 0, 0], { look, velocity: [1, 2, 0], rotation: aboutZ(Math.PI / 2) }),
    );
    world.add(box([3, 3, 3], [5, 5, 0]));
    expect((await settle(60)).box()).toEqual({ x: -4, y: 2, width: 2, height: 4 });
    expect(await runtime.pick(60, 80)).toEqual({ id: body, class: 3, source: physics });

    world.setLook(body, { color: 0x00ff00 });
    expect((await settle()).box(isGreen)).toMatchObject({ x: -4, height: 4 });
    world.setLook(body, { class: null });
    expect((await settle()).box()).toBeNull();
    physics.debug = true;
    expect((await settle()).box()).toMatchObject({
      x: expect.closeTo(0.75, 0),
      width: expect.closeTo(11.5, 0),
    });
  });

  test("an instance and a bound object are drawn together between two steps, and jump together", async () => {
    const { runtime, physics, world, shoot, settle } = await stageWith(STILL, backend);
    physics.draw(0, square(0xff0000));
    const velocity = [240, 0, 0];
    const [instance, bound] = [3, -3].map((y) =>
      world.add(ball(0.5, [0, y, 0], { velocity, look: y > 0 ? {} : undefined })),
    );
    const object = cube(0x00ff00);
    runtime.scene.add(object);
    physics.bind(bound, object);
    await settle();
    const placesAt = async (time) => {
      const picture = await shoot(time);
      return [picture.box(isRed).x, picture.box(isGreen).x];
    };

    await run(world, 1);
    const start = later() + 1000;
    expect(await placesAt(start)).toEqual([0, 0]);
    expect(await placesAt(start + 1000 / 120)).toEqual(near([2, 2], 0.5));
    expect(await placesAt(start + 100)).toEqual([4, 4]);
    world.teleport(instance, [-6, 3, 0]);
    world.teleport(bound, [-6, -3, 0]);
    await world.settled();
    expect(await placesAt(start + 200)).toEqual([-6, -6]);
  });
});

test("a world in the page is drawn like one in a worker, and both run by themselves", async () => {
  for (const host of [undefined, localPhysics(await loadRapier())]) {
    const { physics, world, shoot } = await stageWith({ host });
    physics.draw(0, square());
    world.add(floor({ position: [0, -5.5, 0] }));
    world.add(box([1, 1, 1], [2, -3, 0], { look: {} }));
    await expect.poll(async () => (await shoot(performance.now())).box()).toMatchObject({ x: 2, y: -4.5 });
  }
});

test("a body moves its object under any parent, with the origin moved, also under another bound object", async () => {
  const { runtime, physics, world, settle } = await stageWith(STILL);
  const parent = new Group();
  parent.position.set(3, -2, 1);
  parent.rotation.set(0.3, 1, -0.5);
  parent.scale.setScalar(2.5);
  const [outer, inner] = [cube(), cube()];
  runtime.scene.add(parent.add(outer.add(inner)));
  runtime.setOrigin({ x: 1000, y: 0, z: 0 });
  const innerBody = world.add(ball(0.1, [1005, 5, 5], { velocity: [0, 1, 0] }));
  const outerBody = world.add(ball(0.1, [1001, 2, 3], { velocity: [1, 0, 0], angularVelocity: [0, 0, 1] }));
  physics.bind(innerBody, inner);
  const release = physics.bind(outerBody, outer);
  expect(worldPlaceOf(outer)).toEqual(near([1, 2, 3]));

  await settle(60);
  expect([worldPlaceOf(outer), worldPlaceOf(inner)]).toEqual([near([2, 2, 3], 1.5), near([5, 6, 5], 1.5)]);
  expect(outer.getWorldQuaternion(new Quaternion()).angleTo(new Quaternion(...aboutZ(1)))).toBeCloseTo(0, 1);
  release();
  world.remove(innerBody);
  await settle(60);
  expect([worldPlaceOf(outer), worldPlaceOf(inner)]).toEqual([near([2, 2, 3], 1.5), near([5, 6, 5], 1.5)]);
});

test("shear is refused at once, and reported if it comes later", async () => {
  const { runtime, physics, world, errors, settle } = await stageWith(STILL);
  const [parent, object] = [Object.assign(new Group(), { name: "rig" }), cube()];
  runtime.scene.add(parent.add(object));
  parent.scale.set(1, 2, 1);
  expect(() => physics.attach(object)).toThrow(
    refusal("bad-argument", 'bind: the parent, "rig", is scaled', "shear"),
  );
  expect(world.count).toBe(0);
  world.remove(physics.attach(object, { type: "static" }));
  object.rotation.z = 0.5;
  expect(() => physics.attach(object, { type: "static" })).toThrow(
    refusal("bad-argument", "attach", "sheared"),
  );

  parent.scale.setScalar(1);
  physics.attach(object);
  await settle(1);
  parent.scale.x = 3;
  await settle(1);
  expect(errors).toEqual([refusal("bad-argument", "rig", "shear")]);
});

test("an object moves its kinematic body, which pushes; a still object sends nothing", async () => {
  const { runtime, physics, world, settle } = await stageWith(STILL);
  const paddle = cube();
  runtime.scene.add(paddle);
  const body = physics.attach(paddle, { type: "kinematic", shape: "box" });
  const puck = world.add(ball(0.5, [1.1, 0, 0]));
  for (let frame = 1; frame <= 10; frame++) {
    paddle.position.x = frame / 10;
    runtime.update();
    world.step();
  }
  await settle(5);
  expect(placeOf(world, body)).toEqual(near([1, 0, 0]));
  expect(placeOf(world, puck)[0]).toBeGreaterThan(2);
  runtime.update();
  expect(world.received().pending).toBe(false);
});

test("a collider from a mesh has its world scale, its children and instances, interleaved or not", async () => {
  const plain = cube();
  const source = plain.geometry;
  const mixed = Float32Array.from({ length: 5 * 24 }, (_, at) =>
    at % 5 < 2 ? 99 : source.attributes.position.array[3 * Math.floor(at / 5) + (at % 5) - 2],
  );
  const interleaved = new BufferGeometry().setIndex(source.index);
  interleaved.setAttribute("position", new InterleavedBufferAttribute(new InterleavedBuffer(mixed, 5), 3, 2));
  for (const fit of ["hull", "mesh", "box", "sphere"])
    expect(shapeOf(new Mesh(interleaved), fit)).toEqual(shapeOf(plain, fit));
  expect(() => shapeOf(new Object3D())).toThrow(refusal("bad-argument", "shapeOf", "no mesh"));

  const { physics, world } = await stageWith(STILL);
  const posts = new InstancedMesh(source, undefined, 2);
  for (const at of [0, 1]) posts.setMatrixAt(at, new Matrix4().makeTranslation(4 * at - 2, at, 0));
  const heights = [];
  for (const [row, shape] of ["mesh", "hulls", "hull", "box"].entries()) {
    const model = new Group().add(posts.clone());
    model.position.set(0, 1, 5 * row);
    model.scale.set(-1, 2, 1);
    physics.attach(model, { type: "static", shape });
    world.step();
    const { distances } = await world.raycastMany([-2, 0, 2].flatMap((x) => [x, 10, 5 * row, 0, -1, 0]));
    heights.push([...distances].map((distance) => Math.round(100 * (10 - distance)) / 100));
  }
  const none = Number.NEGATIVE_INFINITY;
  expect(heights).toEqual([
    [4, none, 2],
    [4, none, 2],
    [4, 3.25, 2.25],
    [4, 4, 4],
  ]);
});

test("collisions and triggers come in the next frame, and a listener may remove their bodies", async () => {
  const { runtime, physics, world, errors } = await stageWith({ paused: true });
  const ground = world.add(floor());
  const gate = world.add(box([2, 1, 2], [0, 0.5, 0], { type: "sensor" }));
  const body = world.add(ball(0.5, [0, 2, 0], { events: true }));
  const heard = [];
  physics.on("collision", ({ a, b, started, removed }) => heard.push([a + b - body, started, removed]));
  physics.on("trigger", ({ a, b, started, removed }) => {
    heard.push([a, started, removed]);
    if (!removed) world.remove(b);
  });
  await run(world, 60);
  expect(heard).toEqual([]);
  runtime.update();
  await world.settled();
  runtime.update();
  expect(heard).toEqual([
    [gate, true, false],
    [ground, true, true],
    [gate, false, true],
    [ground, false, true],
  ]);
  expect(errors).toEqual([]);
});

test("a pool spreads worlds over its workers, and either build gives a worker the page's own checksum", async () => {
  const { runtime } = await openStage("webgl2");
  for (const build of ["simd", "deterministic"]) {
    const pool = await startPhysicsPool({ workers: 2, build });
    onTestFinished(() => pool.dispose());
    const views = [];
    for (let count = 0; count < 3; count++)
      views.push(await openPhysics(runtime, { host: pool, paused: true }));
    expect(runtime.stats().threads.map(({ name }) => name)).toEqual(["main", "physics 1", "physics 2"]);

    const worlds = [...views.map(({ world }) => world), localPhysics(await loadRapier(build)).createWorld()];
    for (const world of worlds) addHeap(world);
    const reports = await Promise.all(worlds.map((world) => world.until(120)));
    expect(new Set(reports.map(({ checksum }) => checksum)).size).toBe(1);
    for (const view of views) view.dispose();
  }
  expect(runtime.stats().threads).toHaveLength(1);
});

test("a failed call and a crashed worker are both raised on the page, and the crash rejects what waits", async () => {
  let worker;
  const start = () => {
    worker = toyWorker();
    return worker;
  };
  const { runtime, world, errors } = await stageWith({ worker: start });
  world.add({ shape: { type: "capsule", radius: 1, height: 2 } });
  await expect
    .poll(() => runtime.update() ?? errors)
    .toEqual([refusal("physics-failed", "add", "no capsule")]);

  const endless = world.until(2 ** 31 - 1);
  worker.postMessage("crash");
  await expect(endless).rejects.toEqual(refusal("worker-crashed", "physics worker crashed: asked to"));
  runtime.update();
  runtime.update();
  expect(errors.slice(1)).toEqual([refusal("worker-crashed")]);
});
