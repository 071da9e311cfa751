// What a module can count on, with no relay about.

import { expect, onTestFinished, test } from "vitest";
import { GameRunner } from "../../src/workers/physics/core/game/game-runner.ts";
import { loadRapier } from "../../src/workers/physics/local/index.ts";
import { chaos } from "../support/physics/chaos-simulation.js";
import { box } from "../support/physics/scenes.js";

// Rapier does not say how much memory it has, so that is noted as it loads.
let memory;
const { instantiate } = WebAssembly;
WebAssembly.instantiate = async (...given) => {
  const made = await instantiate(...given);
  if (made.instance?.exports.rawserializationpipeline_new) memory = made.instance.exports.memory;
  return made;
};
const engine = await loadRapier();
WebAssembly.instantiate = instantiate;

function start(module, seed = 1) {
  const complain = (what) => expect.unreachable(what.message ?? JSON.stringify(what));
  const listener = { onMessage() {}, onFault: complain, onUnstable: complain };
  const game = new GameRunner({ id: "test", version: 1, step() {}, ...module }, engine, listener);
  onTestFinished(() => game.world.dispose());
  game.setUp(seed);
  return game;
}

test("restoring again and again takes no memory, even where the garbage collector never gets a turn", () => {
  const game = start({ setup: (world) => world.add(box([1, 1, 1])) });
  const snapshot = game.snapshot();
  const before = memory.buffer.byteLength;
  for (let count = 0; count < 400; count++) game.restore(snapshot);
  expect(memory.buffer.byteLength - before).toBeLessThan(2 ** 17);
});

test.each([1, 2])("a game of random calls (seed %i) goes the same from any snapshot", (seed) => {
  const [original, copy] = [start(chaos, seed), start(chaos, seed)];
  for (let step = 0; step < 360; step++) {
    copy.selfCheck = step % 10 === 9;
    if (step % 17 === 0) copy.restore(original.snapshot());
    expect(copy.advance([])).toBe(original.advance([]));
  }
  expect(original.world.count).toBeGreaterThan(20);
});

test("a module hears the end of a touch whose body it removed, and nothing that it passed over", () => {
  const game = start({
    setup(world) {
      world.add(box([9, 9, 9], [0, 0, 0], { type: "sensor" }));
      return { bodies: [-2, 2].map((x) => world.add(box([1, 1, 1], [x, 0, 0]))), heard: [] };
    },
    step(world, _, { state }) {
      if (world.steps > 1) state.heard.push(...world.received().collisions);
      if (world.steps === 1 || world.steps === 2) world.remove(state.bodies[world.steps - 1]);
    },
  });
  for (let step = 0; step < 6; step++) game.advance([]);
  expect(game.state.heard).toMatchObject(
    game.state.bodies.map((b) => ({ b, started: false, removed: true })),
  );
});

test("no input that a module keeps can spoil its snapshots", () => {
  const game = start({ setup: () => [], step: (_, inputs, { state }) => state.push(...inputs) });
  game.advance([[1, '{"__proto__":{"a":1},"name":"\\ud83d"}']]);
  game.restore(game.snapshot());
  expect(game.state).toEqual([{ type: "input", player: 1, data: { name: "\ud83d" } }]);
  expect(() => start({ setup: () => ({ names: JSON.parse('{"__proto__":1}') }) })).toThrow(/state\.names/);
});
