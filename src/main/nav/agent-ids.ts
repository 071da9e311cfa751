import { SkeinError } from "../../shared/errors.ts";
import { MAX_CROWD } from "../../shared/nav/nav-terms.ts";

const SLOT_BITS = Math.ceil(Math.log2(MAX_CROWD));
const SLOT_MASK = 2 ** SLOT_BITS - 1;
const GENERATIONS = 2 ** (31 - SLOT_BITS);

/** An agent's id is its slot, below the slot's generation. That is odd while the slot is taken. */
export class AgentIds {
  private readonly generations: Uint32Array;
  /** A queue, so that a slot rests for as long as it can. */
  private readonly free: Set<number>;

  constructor(slots: number) {
    this.generations = new Uint32Array(slots);
    this.free = new Set(this.generations.keys());
  }

  /** What `take` would take. Throws `entity-limit`. */
  peek(): { slot: number; id: number } {
    const [slot] = this.free;
    if (slot !== undefined) return { slot, id: ((this.generations[slot]! + 1) << SLOT_BITS) | slot };
    throw new SkeinError(
      "entity-limit",
      `The crowd is full: it has ${this.generations.length} agents.`,
      `Raise maxAgents (at most ${MAX_CROWD}).`,
    );
  }

  take(): void {
    const { slot } = this.peek();
    this.free.delete(slot);
    this.generations[slot]!++;
  }

  release(slot: number): void {
    this.generations[slot] = (this.generations[slot]! + 1) % GENERATIONS;
    this.free.add(slot);
  }

  idIn(slot: number): number {
    return (this.generations[slot]! << SLOT_BITS) | slot;
  }

  has(id: number): boolean {
    const slot = id & SLOT_MASK;
    return this.generations[slot]! % 2 === 1 && this.idIn(slot) === id;
  }

  /** Throws `stale-handle`. */
  slotOf(id: number): number {
    if (this.has(id)) return id & SLOT_MASK;
    throw new SkeinError(
      "stale-handle",
      `The crowd has no agent ${id}.`,
      "Use an id from `add`, until `remove`.",
    );
  }
}
