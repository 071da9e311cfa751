// Each agent's state and desired velocity, which the nav worker writes and the page reads at any time.

import type { Vec3 } from "../vectors.ts";
import { AGENT_STATES, type AgentState } from "./nav-terms.ts";

/** The state with its order's number, and then the velocity's x and z. One store writes both of those. */
const ROW_WORDS = 2;
const STATE_BITS = 3;
const STEPS_PER_METRE = 256;

export const ORDER_MASK = 2 ** (31 - STATE_BITS) - 1;
export const MAX_SPEED = 100;

export class AgentBoard {
  private readonly words: Int32Array;

  static allocate(agents: number): SharedArrayBuffer {
    return new SharedArrayBuffer(4 * ROW_WORDS * agents);
  }

  constructor(readonly buffer: SharedArrayBuffer) {
    this.words = new Int32Array(buffer);
  }

  write(slot: number, order: number, state: AgentState, { x, z }: Vec3): void {
    const velocity = (Math.round(x * STEPS_PER_METRE) << 16) | (Math.round(z * STEPS_PER_METRE) & 0xffff);
    Atomics.store(this.words, ROW_WORDS * slot + 1, velocity);
    Atomics.store(this.words, ROW_WORDS * slot, (order << STATE_BITS) | AGENT_STATES.indexOf(state));
  }

  /** Undefined until the worker has taken up that order. */
  readState(slot: number, order: number): AgentState | undefined {
    const word = Atomics.load(this.words, ROW_WORDS * slot);
    return word >> STATE_BITS === order ? AGENT_STATES[word & (2 ** STATE_BITS - 1)] : undefined;
  }

  readVelocity(slot: number, out: Vec3): void {
    const velocity = Atomics.load(this.words, ROW_WORDS * slot + 1);
    out.x = (velocity >> 16) / STEPS_PER_METRE;
    out.y = 0;
    out.z = ((velocity << 16) >> 16) / STEPS_PER_METRE;
  }
}
