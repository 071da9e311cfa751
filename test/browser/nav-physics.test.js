import { expect, test } from "vitest";
import { commands } from "vitest/browser";
import { openNavigation } from "../../src/main/nav/index.ts";
import { openPhysics } from "../../src/main/physics/index.ts";
import { openStage } from "./stage.js";

test("a nav agent walks a physics character through the door that is open", async () => {
  const { runtime, errors } = await openStage("webgl2");
  const [{ world }, navigation] = await Promise.all([openPhysics(runtime), openNavigation(runtime)]);
  const mesh = await navigation.load(Uint8Array.from(await commands.bakeYard()));
  const addBox = (position, size) => world.add({ type: "static", shape: { type: "box", size }, position });
  addBox([0, -0.5, 0], [40, 1, 20]);
  // The wall, with its front door shut. A character that walked straight would stop at it.
  addBox([0, 1, 2], [0.6, 2, 18]);
  addBox([0, 1, -10], [0.6, 2, 2]);
  mesh.setRouteEnabled("front", false);
  mesh.setRouteEnabled("back", true);

  const character = world.addCharacter({ position: [-3, 0.1, -3] });
  const agent = await mesh.createCharacterAgent(world.steering(character), { speed: 4, arriveWithin: 0.5 });
  const outcome = new Promise((resolve) => {
    agent.on("arrive", () => resolve("arrived"));
    agent.on("fail", ({ reason }) => resolve(reason));
  });
  agent.moveTo([3, 0, -3]);
  expect(await outcome).toBe("arrived");
  await world.settled();
  const { x, z } = world.pose(character).position;
  expect(Math.hypot(x - 3, z + 3)).toBeLessThan(1);
  expect(errors).toEqual([]);
});
