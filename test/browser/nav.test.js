import { BoxGeometry, MeshBasicMaterial, Vector3 } from "three/webgpu";
import { expect, test, vi } from "vitest";
import { commands } from "vitest/browser";
import { drawNavMesh, openNavigation, PathBatch } from "../../src/main/nav/index.ts";
import { SteeringCells } from "../../src/shared/steering.ts";
import { BACKENDS, isGreen, openStage } from "./stage.js";

const yard = Uint8Array.from(await commands.bakeYard());
const [WEST, EAST, ISLAND] = [
  [-6, 0, 0],
  [6, 0, 0],
  [28, 1, 0],
];
const near = (values) => values.map((value) => expect.closeTo(value, 0));
const coded = (code, text = "") => expect.objectContaining({ code, message: expect.stringContaining(text) });
const next = (emitter, name) => new Promise((resolve) => emitter.on(name, resolve));
const pairs = (count, from = WEST, to = ISLAND) => Float32Array.from(Array(count).fill([from, to]).flat(2));

/** The camera looks down, so the picture's y is the world's -z. */
async function openYard({ backend = "webgl2", ...options } = {}) {
  const stage = await openStage(backend);
  stage.runtime.camera.position.set(0, 50, 0);
  stage.runtime.camera.rotation.x = -Math.PI / 2;
  const navigation = await openNavigation(stage.runtime, options);
  return { ...stage, navigation, mesh: await navigation.load(yard) };
}

test("a crowd chases a character, says who is near it, and is shoved away", async () => {
  const { mesh, navigation, runtime } = await openYard();
  const steering = SteeringCells.allocate();
  new SteeringCells(steering).feet.write(new Vector3(...EAST));
  const quarry = await mesh.createCharacterAgent(steering);
  const crowd = await mesh.createCrowd({ speed: 20, arriveWithin: 1 });
  const [far, chaser, gone] = [8.5, 3, 6].map((x) => crowd.add([x, 0, 0]));
  const asked = crowd.within(EAST, 10);
  crowd.remove(gone);
  expect(await asked).toEqual([far, chaser]);
  crowd.chase(chaser, quarry);
  await next(crowd, "arrive");
  expect(await crowd.within(EAST, 10, { limit: 1 })).toEqual([chaser]);
  crowd.shove(far, [15, 0, 0]);
  await expect.poll(() => crowd.within(EAST, 4)).toEqual([chaser]);

  const elsewhere = await (await (await openNavigation(runtime)).load(yard)).createCrowd();
  expect(() => elsewhere.chase(elsewhere.add(WEST), quarry)).toThrow(coded("bad-argument", "chase"));
  for (const wrong of [EAST, quarry]) expect(() => quarry.chase(wrong)).toThrow(coded("bad-argument"));
  expect(() => crowd.shove(far, [101, 0, 0])).toThrow(coded("bad-argument", "shove"));
  await expect(crowd.within(EAST, -1)).rejects.toEqual(coded("bad-argument", "radius"));
  const cut = crowd.within(EAST, 1);
  navigation.dispose();
  await expect(cut).rejects.toEqual(coded("disposed"));
});

test("each query is answered, and sees the routes that were set just before it", async () => {
  const { mesh } = await openYard();
  expect([mesh.routeGroups, mesh.profile.radius, mesh.isRouteEnabled("back")]).toEqual([
    ["front", "back", "jump"],
    0.34,
    false,
  ]);
  const path = await mesh.findPath(new Vector3(...WEST), ISLAND);
  expect(path).toMatchObject({ status: "complete", revision: 0 });
  expect(path.points[path.links.indexOf(7)]).toEqual(near([19, 0, 0]));
  expect(JSON.parse(JSON.stringify(path))).toEqual(path);

  mesh.setRouteEnabled("front", false);
  mesh.setRouteEnabled("front", false);
  expect(mesh.revision).toBe(1);
  const wall = { point: near([-1, 0, 0]), normal: near([-1, 0, 0]), distance: expect.closeTo(2, 0) };
  const answers = await Promise.all([
    mesh.findPath(WEST, EAST),
    mesh.raycast([-3, 0, 0], EAST),
    mesh.distanceToWall([-3, 0, 0]),
    mesh.distanceToWall(WEST, { radius: 1 }),
    mesh.nearestPoint([-6, 1, 10.5]),
    mesh.findPath(WEST, [-12, 0, 0], { costs: { mud: Infinity } }),
  ]);
  const partial = { status: "partial", revision: 1 };
  expect(answers).toMatchObject([
    partial,
    wall,
    wall,
    { distance: 1, normal: null },
    near([-6, 0, 9.5]),
    partial,
  ]);

  const away = [0, 0, 99];
  const offMesh = [
    mesh.nearestPoint(away),
    mesh.raycast(away, WEST),
    mesh.distanceToWall(away),
    mesh.randomPoint({ near: away }),
  ];
  expect(await Promise.all(offMesh)).toEqual([null, null, null, null]);
  expect(await mesh.randomPoint({ seed: 9 })).toEqual(await mesh.randomPoint({ seed: 9 }));
  expect(await mesh.randomPoint()).not.toEqual(await mesh.randomPoint());
});

test("bulk answers equal single ones, and no query or order is a message", async () => {
  const { mesh } = await openYard();
  const crowd = await mesh.createCrowd();
  const posted = vi.spyOn(Worker.prototype, "postMessage");
  const ends = await mesh.randomPoints(6000);
  ends[6 * 5] = 999;
  const batch = await mesh.findPaths(pairs(4000), {}, new PathBatch());
  expect(await mesh.findPaths(ends, {}, batch)).toBe(batch);
  const singles = Array.from({ length: 3000 }, (_, index) =>
    mesh.findPath(
      [...ends.subarray(6 * index, 6 * index + 3)],
      [...ends.subarray(6 * index + 3, 6 * index + 6)],
    ),
  );
  const inBatch = Array.from({ length: batch.count }, (_, index) => batch.path(index));
  expect(JSON.stringify(inBatch)).toBe(JSON.stringify(await Promise.all(singles)));
  expect([batch.status(4), batch.status(5)]).toEqual(["complete", "start-off-mesh"]);
  expect([...(await mesh.nearestPoints(Float32Array.of(0, 0, 99, 3, 1, 3)))]).toEqual([
    NaN,
    NaN,
    NaN,
    ...near([3, 0, 3]),
  ]);
  expect((await mesh.findPaths(pairs(0))).count).toBe(0);

  const arrival = next(crowd, "arrive");
  crowd.moveTo(crowd.add(WEST), [-5, 0, 0]);
  await arrival;
  // comlink releases the workers of earlier tests whenever they are collected.
  expect(posted.mock.calls.filter(([{ type }]) => type !== "RELEASE")).toEqual([]);
  posted.mockRestore();
});

test("queries can be cancelled, are limited, and end with their mesh", async () => {
  const { mesh, navigation } = await openYard();
  const giant = await navigation.load(
    Uint8Array.from(await commands.bakeYard({ agent: { radius: 1.5 }, routeGroups: [] })).buffer,
  );
  const stop = new AbortController();
  const batch = new PathBatch();
  const many = mesh.findPaths(pairs(90_000), { signal: stop.signal }, batch);
  const tooMany = mesh.findPaths(pairs(20_000));
  stop.abort();
  await Promise.all([
    expect(mesh.findPaths(pairs(2), {}, batch)).resolves.toMatchObject({ count: 2 }),
    expect(many).rejects.toEqual(coded("cancelled")),
    expect(tooMany).rejects.toEqual(coded("queue-full", "100000")),
  ]);
  await expect(mesh.findPath(WEST, EAST, { signal: stop.signal })).rejects.toEqual(coded("cancelled"));
  expect((await mesh.findPath(WEST, EAST)).status).toBe("complete");

  const crowd = await mesh.createCrowd();
  crowd.wander(crowd.add(WEST));
  const waiting = mesh.findPaths(pairs(20_000));
  mesh.dispose();
  await expect(waiting).rejects.toEqual(coded("disposed"));
  expect(() => crowd.add(WEST)).toThrow(coded("disposed"));
  expect((await giant.findPath(WEST, EAST)).status).toBe("partial");
  navigation.dispose();
  await expect(giant.findPath(WEST, EAST)).rejects.toEqual(coded("disposed"));
  await expect(navigation.load(yard)).rejects.toEqual(coded("disposed"));
});

test("bad input is named, and the worker lives on", async () => {
  const { mesh, navigation, errors } = await openYard();
  const crowd = await mesh.createCrowd({ maxAgents: 1 });
  const gone = crowd.add(WEST);
  crowd.remove(gone);
  const agent = crowd.add(EAST);
  const batch = new PathBatch();
  const refusals = [
    [() => navigation.load(yard.subarray(0, 500)), "bad-file", "cut short"],
    [() => navigation.load(yard.with(900, ~yard[900])), "bad-file", "checksum"],
    [() => navigation.load(yard.with(4, 9)), "unknown-version", "newer"],
    [() => navigation.load("/absent.nav"), "fetch-failed", "/absent.nav"],
    [() => mesh.setRouteEnabled("frnt", true), "bad-argument", "front, back, jump"],
    [() => mesh.findPath([NaN, 0, 0], EAST), "bad-argument", "(NaN, 0, 0)"],
    [() => mesh.findPath(WEST), "bad-argument", "not a point"],
    [() => mesh.findPath(WEST, EAST, { costs: { lava: 2 } }), "bad-argument", "mud"],
    [() => mesh.findPath(WEST, EAST, { costs: { mud: 0.5 } }), "bad-argument", "from 1"],
    [() => mesh.findPaths(new Float32Array(7)), "bad-argument", "6 floats"],
    [() => mesh.findPaths(pairs(3).with(13, Infinity)), "bad-argument", "query 2"],
    [() => Promise.all([3, 5].map((n) => mesh.findPaths(pairs(n), {}, batch))), "bad-argument", "PathBatch"],
    [() => mesh.createCrowd({ speed: -1 }), "bad-argument", "speed"],
    [() => mesh.createCharacterAgent({}), "bad-argument", "steering"],
    [() => crowd.add(WEST), "entity-limit", "maxAgents"],
    [() => crowd.moveTo(gone, WEST), "stale-handle"],
    [() => crowd.set(agent, { data: [1, NaN, 3] }), "bad-argument", "(1, NaN, 3)"],
    [() => crowd.patrol(agent, [WEST]), "bad-argument", "patrol"],
  ];
  for (const [attempt, code, text] of refusals)
    await expect((async () => attempt())()).rejects.toEqual(coded(code, text));
  await expect.poll(() => crowd.pose(agent)?.position.toArray()).toEqual(near(EAST));
  expect([crowd.count, errors]).toEqual([1, []]);
});

test.each(BACKENDS)("a crowd walks, reports and is drawn on %s", async (backend) => {
  const { mesh, runtime, shoot } = await openYard({ backend });
  const crowd = await mesh.createCrowd({ speed: 12, linkArc: 0.3 });
  crowd.draw(2, { geometry: new BoxGeometry(), material: new MeshBasicMaterial() });
  const agent = crowd.add([24, 1, 2], { class: 2, color: 0x00ff00 });
  const [link, arrival] = [next(crowd, "link"), next(crowd, "arrive")];
  crowd.moveTo(agent, [5, 0, 5]);
  expect(crowd.state(agent)).toBe("planning");
  expect(await link).toEqual({ agent, id: 7, from: near([24, 1, 0]), to: near([19, 0, 0]) });
  expect(await arrival).toEqual({ agent });
  expect([crowd.state(agent), crowd.desiredVelocity(agent).length()]).toEqual(["arrived", 0]);
  await expect
    .poll(async () => (await shoot()).box(isGreen))
    .toMatchObject({ x: expect.closeTo(5, 0), y: expect.closeTo(-5, 0) });
  expect(await runtime.pick(150, 150)).toEqual({ id: agent, class: 2, source: crowd });

  crowd.set(agent, { color: 0xff0000 });
  const failure = next(crowd, "fail");
  crowd.teleport(agent, [0, 0, 99]);
  expect(await failure).toEqual({ agent, reason: "off-mesh" });
  expect(crowd.pose(agent)).toMatchObject({ color: 0xff0000, position: { z: 99 } });
  expect(await crowd.stats()).toMatchObject({ failed: 1, walking: 0, plans: 1 });
});

test("news of an order that has been replaced is dropped", async () => {
  const { mesh } = await openYard();
  const crowd = await mesh.createCrowd({ speed: 12 });
  const agent = crowd.add(WEST);
  const arrival = next(crowd, "arrive");
  crowd.moveTo(agent, WEST);
  // Without yielding, so that the first arrival has been sent and cannot have been read.
  while (crowd.state(agent) !== "arrived");
  crowd.moveTo(agent, [-3, 0, 0]);
  await arrival;
  expect(crowd.pose(agent).position.x).toBeCloseTo(-3, 0);
});

test("a character agent steers through shared memory, in a worker of the game's own", async () => {
  const worker = () => new Worker(new URL("./workers/own-nav.js", import.meta.url), { type: "module" });
  const { mesh, navigation } = await openYard({ worker });
  const steering = SteeringCells.allocate();
  const cells = new SteeringCells(steering);
  const velocity = () => {
    const read = new Vector3();
    cells.velocity.read(read);
    return read.toArray();
  };
  cells.feet.write(new Vector3(...WEST));
  const agent = await mesh.createCharacterAgent(steering, { speed: 2 });
  await expect(mesh.createCharacterAgent(steering)).rejects.toEqual(coded("bad-argument", "already"));
  agent.moveTo(EAST);
  await expect.poll(() => agent.desiredVelocity.toArray()).toEqual(near([2, 0, 0]));
  expect([velocity(), agent.state]).toEqual([near([2, 0, 0]), "walking"]);

  const arrival = next(agent, "arrive");
  cells.feet.write(new Vector3(...EAST));
  expect((await arrival).agent).toBe(agent);
  agent.setSpeed(5);
  agent.moveTo(WEST);
  await expect.poll(velocity).toEqual(near([-5, 0, 0]));
  navigation.dispose();
  await expect.poll(velocity).toEqual([0, 0, 0]);
});

test.each(BACKENDS)("the mesh, its groups, its links and paths are drawn on %s", async (backend) => {
  const { mesh, runtime, shoot } = await openYard({ backend });
  const drawing = await drawNavMesh(mesh);
  const strongest = async (x, z) => {
    const color = (await shoot()).at(x, -z);
    return ["red", "green", "blue"][color.indexOf(Math.max(...color))];
  };
  expect([await strongest(5, 5), await strongest(0.5, 0.3), await strongest(0.5, -8.2)]).toEqual([
    "blue",
    "green",
    "red",
  ]);
  mesh.setRouteEnabled("front", false);
  await expect.poll(() => strongest(0.5, 0.3)).toBe("red");

  drawing.surface.visible = drawing.groups.visible = false;
  const crowd = await mesh.createCrowd({ speed: 0.01 });
  crowd.moveTo(crowd.add([3, 0, 5]), [9, 0, 5]);
  drawing.showPaths([await mesh.findPath([-9, 0, 7], [-4, 0, 7])]);
  const line = (x, y, width) => ({
    x: expect.closeTo(x, -0.3),
    y: expect.closeTo(y, -0.3),
    width: expect.closeTo(width, -0.3),
  });
  const isYellow = (red, green, blue) => red > 100 && green > 100 && blue < 0.6 * green;
  await expect.poll(async () => (await shoot()).box(isYellow)).toMatchObject(line(6, -5, 6));
  expect((await shoot()).box((red, green, blue) => red > 200 && blue > 200 && green < 100)).toMatchObject(
    line(-6.5, -7, 5),
  );
  runtime.setOrigin({ x: 20, y: 0, z: 0 });
  runtime.camera.position.x = 0;
  expect((await shoot()).box(isGreen)).toMatchObject(line(1.5, 0, 5));

  mesh.dispose();
  expect((await shoot()).box()).toBe(null);
});
