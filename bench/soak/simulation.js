import { defineSimulation } from "../../src/shared/simulation/index.ts";

const MOST_BALLS = 12;

/** Every input, join and leave drops a ball, and takes the oldest away. */
export default defineSimulation({
  id: "soak",
  version: 1,
  setup(world) {
    world.add({ type: "static", shape: { type: "box", size: [40, 1, 40] } });
    return { balls: [] };
  },
  step(world, inputs, { state, random, emit }) {
    for (const { type } of inputs) {
      if (state.balls.length === MOST_BALLS) world.remove(state.balls.shift());
      const position = [random.between(-1, 1), 3, random.between(-1, 1)];
      state.balls.push(world.add({ shape: { type: "sphere", radius: 0.4 }, position, look: { class: 0 } }));
      emit(type);
    }
  },
});
