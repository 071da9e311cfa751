// A game with a little of everything that a snapshot must hold: a pusher that ploughs through a stack,
// joints, a sensor, a character, bodies that come and go, random numbers and state.

import { defineSimulation, math } from "../../../src/shared/simulation/index.ts";

const MOST_BALLS = 12;

/** `tamper(world, game)` stands for a fault of one machine: it runs in every step, on one peer only. */
export function brawl({ tamper, version = 1, crates = 18 } = {}) {
  return defineSimulation({
    id: "brawl",
    version,
    setup(world, { random }) {
      const box = (size, position, more) => world.add({ shape: { type: "box", size }, position, ...more });
      box([60, 1, 60], [0, -0.5, 0], { type: "static" });
      box([3, 3, 3], [3, 1, 0], { type: "sensor" });
      const stack = Array.from({ length: crates }, (_, at) =>
        box(
          [0.8, 0.8, 0.8],
          [random.between(-0.05, 0.05), 0.4 + 0.8 * Math.floor(at / 3), 0.85 * (at % 3) - 0.85],
          {
            look: { class: 0, color: 0xff0000 },
          },
        ),
      );
      world.addJoint({ type: "ball", a: stack[0], b: stack[3], anchorA: [0, 0.4, 0], collide: true });
      const pusher = box([1, 2, 4], [-5, 1, 0], { type: "kinematic" });
      const walker = world.addCharacter({ position: [0, 0, 6] });
      return { stack, pusher, walker, balls: [], throws: new Map(), visits: 0, log: [] };
    },

    step(world, inputs, game) {
      const { state, random } = game;
      // It meets the stack at about step 90.
      world.moveTo(state.pusher, [-5 * math.cos(world.steps / 64), 1, 0]);
      world.move(state.walker, [math.sin(world.steps / 50), 0, -math.cos(world.steps / 90)]);
      state.visits += world.received().collisions.filter(({ started }) => started).length;
      for (const input of inputs) {
        if (input.type !== "input") state.log = [...state.log.slice(-15), `${input.type} ${input.player}`];
        else if (input.data.fail) throw new Error("asked to");
        else fling(world, game, input);
      }
      if (world.steps % 240 === 239) world.teleport(state.stack[random.below(crates)], [0, 6, 0]);
      tamper?.(world, game);
    },
  });
}

function fling(world, { state, random, emit }, { player, data }) {
  if (state.balls.length === MOST_BALLS) world.remove(state.balls.shift());
  const velocity = [random.between(-2, 2), 1, -Number(data.speed)];
  state.balls.push(
    world.add({
      shape: { type: "sphere", radius: 0.3 },
      position: [0, 2, 5],
      velocity,
      ccd: true,
      look: { class: 1 },
    }),
  );
  state.throws.set(player, (state.throws.get(player) ?? 0) + 1);
  emit({ thrower: player, step: world.steps });
}

/** Changes the lowest bit of a body's x. */
export function flipOneBit(world, body) {
  const { position } = world.pose(body);
  const x = Float32Array.of(position.x);
  new Int32Array(x.buffer)[0] ^= 1;
  world.teleport(body, { ...position, x: x[0] });
}

export default brawl();
