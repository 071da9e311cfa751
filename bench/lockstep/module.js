import { brawl, flipOneBit } from "../../test/support/physics/brawl-simulation.js";

/** The pusher is in the stack here, as it is once in every 402 steps. */
export const isMidImpact = (step) => Math.abs((step % (128 * Math.PI)) - 95) < 15;
export const PLANTED_AT = 2000;

/** A faulty peer changes one bit of one crate, once. */
export function tampered(isFaulty) {
  let isDue = isFaulty;
  return brawl({
    tamper(world, { state, emit }) {
      // The stack is set up again before each pass of the pusher, so that there is always an impact to join in.
      if (Math.floor(world.steps % (128 * Math.PI)) === 20) restack(world, state.stack);
      if (!isDue || world.steps !== PLANTED_AT) return;
      isDue = false;
      flipOneBit(world, state.stack[7]);
      emit({ planted: state.stack[7] });
    },
  });
}

function restack(world, stack) {
  for (const [at, crate] of stack.entries()) {
    world.teleport(crate, [0, 0.4 + 0.8 * Math.floor(at / 3), 0.85 * (at % 3) - 0.85], [0, 0, 0, 1]);
    world.setVelocity(crate, [0, 0, 0]);
  }
}
