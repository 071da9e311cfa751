import { afterAll, describe } from "vitest";
import {
  loadRapier,
  localPhysics,
  remotePhysics,
  servePhysics,
} from "../../src/workers/physics/local/index.ts";
import { testBasics } from "../support/physics/contract.js";
import { testBodies } from "../support/physics/contract-bodies.js";
import { testCharacters } from "../support/physics/contract-characters.js";
import { toyEngine } from "../support/physics/toy-engine.js";

function overChannel(engine) {
  const { port1, port2 } = new MessageChannel();
  const stop = servePhysics(port2, engine);
  const host = remotePhysics(port1);
  afterAll(() => {
    stop();
    port1.close();
  });
  return host;
}

describe.each([
  ["Rapier on this thread", async () => localPhysics(await loadRapier())],
  ["Rapier's deterministic build", async () => localPhysics(await loadRapier("deterministic"))],
  ["Rapier behind a port", () => overChannel(loadRapier())],
])("%s", (_, open) => {
  const host = open();
  for (const suite of [testBasics, testBodies, testCharacters]) suite(() => host);
});

describe.each([
  ["a second engine on this thread", () => localPhysics(toyEngine)],
  ["a second engine behind a port", () => overChannel(toyEngine)],
])("%s", (_, open) => {
  const host = open();
  testBasics(() => host);
});
