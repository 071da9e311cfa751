import assert from "node:assert/strict";
import { crc32 } from "../../../src/shared/crc32.ts";
import { joinParts } from "../../../src/shared/parts.ts";
import { defineSimulation } from "../../../src/shared/simulation/module.ts";
import { decodeReplay, encodeReplay } from "../../../src/shared/simulation/replay-file.ts";
import { checkReplay } from "../../../src/workers/physics/core/game/check-replay.ts";
import { GameRunner } from "../../../src/workers/physics/core/game/game-runner.ts";
import { loadRapier } from "../../../src/workers/physics/core/rapier/load.ts";
import { localPhysics } from "../../../src/workers/physics/local/local-physics.ts";
import { deflateBomb, MIB, nested, times } from "./inputs.js";

const engine = await loadRapier();
const BALL = { type: "sphere", radius: 0.4 };
const IDLE = defineSimulation({ id: "idle", version: 1, setup: () => ({}), step() {} });
const NO_STEPS = { first: 0, last: 0, inputs: [], checks: [] };

const plays = (segmentsOf) => async (size) => {
  const { identity } = new GameRunner(IDLE, engine, {});
  const bytes = encodeReplay({ ...identity, segments: segmentsOf(size) });
  return () => checkReplay(IDLE, engine, decodeReplay(bytes), { name: "It", selfCheck: false, between() {} });
};

/** `callOf(size)` builds the arguments, and returns the call. */
const inWorld = (callOf, options) => async (size, atEnd) => {
  const world = localPhysics(engine).createWorld({ gravity: [0, 0, 0], ...options });
  atEnd(() => world.dispose());
  const call = callOf(size);
  return () => call(world);
};
const adds = (shapeOf) =>
  inWorld((size) => {
    const shape = shapeOf(size);
    return (world) => world.add({ type: "static", shape });
  });

export const refusals = {
  "a replay's snapshot": {
    isHeavy: true,
    sizes: [257, 10_000],
    outcome: /^bad-file: .*unpacks to over/,
    prepare: plays((mebibytes) => [{ ...NO_STEPS, snapshot: deflateBomb(mebibytes) }]),
  },
  "a replay's steps": {
    sizes: [24 * 3600 * 60 + 1, 2 ** 52],
    outcome: /^bad-file: .*length/,
    prepare: plays((last) => [{ ...NO_STEPS, seed: 1, last }]),
  },
  "a replay's segments": {
    sizes: [4097, 500_000],
    outcome: /^bad-file: .*segments/,
    prepare: plays((count) => Array(count).fill({ ...NO_STEPS, seed: 1 })),
  },
  "a replay's JSON depth": {
    sizes: [513, 32 * MIB],
    outcome: /^bad-file: .*over 512 deep/,
    prepare(depth) {
      const body = joinParts([Buffer.from(nested(depth))]);
      const head = Int32Array.of(1, 20 + body.length, crc32(body));
      const bytes = Buffer.concat([Buffer.from("SKEINRPL"), Buffer.from(head.buffer), body]);
      return () => decodeReplay(bytes);
    },
  },
  "a world's bodies": {
    sizes: [1001, 1e6],
    outcome: /^entity-limit: /,
    prepare: inWorld(
      (count) => (world) => world.addMany({ shape: BALL }, { positions: new Float32Array(3 * count) }),
      { maxBodies: 1000 },
    ),
  },
  "a compound's parts": {
    sizes: [1025, 1e6],
    outcome: /^bad-argument: .*parts/,
    prepare: adds((count) => ({ type: "compound", parts: Array(count).fill({ shape: BALL }) })),
  },
  "a hull's points": {
    sizes: [100_001, 3e7],
    outcome: /^bad-argument: .*points/,
    prepare: adds((count) => ({ type: "hull", points: new Float32Array(3 * count) })),
  },
  "a mesh's triangles": {
    sizes: [2_000_001, 3e7],
    outcome: /^bad-argument: .*indices/,
    prepare: adds((count) => ({
      type: "mesh",
      points: new Float32Array(9),
      indices: new Uint32Array(3 * count),
    })),
  },
  "rays in one call": {
    sizes: [100_001, 2e7],
    outcome: /^bad-argument: .*rays/,
    prepare: inWorld((count) => (world) => world.raycastMany(new Float32Array(6 * count))),
  },
};

export const jobs = {
  "replay, steps": {
    usual: 3000,
    prepare: plays((last) => [
      { ...NO_STEPS, seed: 1, last, inputs: times(last, (step) => [step, 1, "[1]"]) },
    ]),
  },
  "physics, bodies added, stepped and removed": {
    usual: 2000,
    prepare: inWorld((count) => (world) => {
      const bodies = times(count, (at) => world.add({ shape: BALL, position: [at % 100, 0, at / 100] }));
      world.step();
      for (const body of bodies) world.remove(body);
      world.step();
      assert.equal(new Set(bodies).size, count);
    }),
  },
};
