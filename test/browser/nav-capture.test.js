import { expect, test, vi } from "vitest";
import { commands } from "vitest/browser";
import { openNavigation } from "../../src/main/nav/index.ts";
import { openPhysics } from "../../src/main/physics/index.ts";
import { captureThread } from "../../src/main/profiler/index.ts";
import { rerunCapture } from "../../src/main/profiler/reruns/index.ts";
import { openStage } from "./stage.js";

const [WEST, EAST] = [
  [-3, 0, -5],
  [3, 0, -5],
];
const PATIENTLY = { timeout: 20_000 };

test("a nav worker that is captured in mid-run goes on, and its rerun matches", async () => {
  const { runtime, errors } = await openStage("webgl2");
  const [{ world }, navigation] = await Promise.all([openPhysics(runtime), openNavigation(runtime)]);
  const mesh = await navigation.load(Uint8Array.from(await commands.bakeYard()));
  mesh.setRouteEnabled("front", false);
  mesh.setRouteEnabled("back", true);
  const route = await mesh.findPath(WEST, EAST);

  world.add({ type: "static", shape: { type: "box", size: [40, 1, 20] }, position: [0, -0.5, 0] });
  const character = world.addCharacter({ position: [-3, 0.1, -5] });
  const agent = await mesh.createCharacterAgent(world.steering(character), { speed: 4, arriveWithin: 0.5 });
  const crowd = await mesh.createCrowd({ speed: 5 });
  const heard = [];
  for (const name of ["arrive", "fail"]) {
    agent.on(name, () => heard.push(`${name} character`));
    crowd.on(name, (event) => heard.push(`${name} ${event.agent}`));
  }
  const walkers = Array.from({ length: 6 }, (_, row) =>
    crowd.add([-4, 0, row - 6], { class: row % 2, color: row }),
  );
  for (const [row, walker] of walkers.entries()) crowd.moveTo(walker, [4, 0, row - 6]);
  agent.moveTo(EAST);
  const states = () => [agent.state, ...walkers.map((walker) => crowd.state(walker))];
  await vi.waitFor(() => expect(new Set(states())).toEqual(new Set(["walking"])), PATIENTLY);

  const ends = Float32Array.from(Array(5000).fill([WEST, EAST]).flat(2));
  const batch = mesh.findPaths(ends);
  // A call makes the worker take the batch, so that it is part answered in the snapshot.
  await crowd.stats();
  const capture = captureThread("nav");
  await capture.started;
  const extra = crowd.add([-8, 0, 5]);

  const { count, lengths } = await batch;
  expect([count, ...new Set(lengths.subarray(0, count))]).toEqual([5000, route.length]);
  expect(await mesh.findPath(WEST, EAST)).toEqual(route);
  await vi.waitFor(() => expect(new Set(states())).toEqual(new Set(["arrived"])), PATIENTLY);
  const arrivals = ["character", ...walkers].map((who) => `arrive ${who}`).sort();
  await vi.waitFor(() => expect(heard.toSorted()).toEqual(arrivals));
  await vi.waitFor(() => {
    expect(walkers.map((walker) => Math.round(crowd.pose(walker).position.x))).toEqual(Array(6).fill(4));
    expect(crowd.pose(extra).position.x).toBeCloseTo(-8);
  }, PATIENTLY);

  const result = await rerunCapture(await capture.stop());
  expect(result).toMatchObject({ thread: "nav", start: "snapshot", matched: true, flaw: null });
  expect(result.events).toBeGreaterThan(30);
  expect(errors).toEqual([]);
});
