import { afterAll, describe } from "vitest";
import { startPhysicsPool } from "../../src/main/physics/index.ts";
import { loadRapier, localPhysics } from "../../src/workers/physics/local/index.ts";
import { testBasics } from "../support/physics/contract.js";
import { testBodies } from "../support/physics/contract-bodies.js";
import { testCharacters } from "../support/physics/contract-characters.js";

describe.each([
  ["Rapier in the page", async () => localPhysics(await loadRapier())],
  ["Rapier in a worker", () => startPhysicsPool({ workers: 1 })],
])("%s", (_, open) => {
  let host;
  afterAll(async () => (await host)?.dispose?.());
  const getHost = () => {
    host ??= open();
    return host;
  };
  for (const suite of [testBasics, testBodies, testCharacters]) suite(getHost);
});
