import type { Turns } from "../../../../shared/lockstep/messages.ts";
import { type RawInput, STEPS_PER_TURN } from "../../../../shared/simulation/terms.ts";

const NO_INPUTS: readonly RawInput[] = [];

const turnOf = (step: number): number => Math.floor(step / STEPS_PER_TURN);

/** The turns that a peer has been sent and may still need. There may be gaps. */
export class TurnQueue {
  newest = -1;
  private readonly turns = new Map<number, RawInput[]>();

  add({ first, turns }: Turns): void {
    for (const [offset, inputs] of turns.entries()) this.turns.set(first + offset, inputs);
    this.newest = Math.max(this.newest, first + turns.length - 1);
  }

  /** A turn's inputs all go into its first step. Undefined if the turn has not come. */
  inputsAt(step: number): readonly RawInput[] | undefined {
    const inputs = this.turns.get(turnOf(step));
    return inputs && (step % STEPS_PER_TURN === 0 ? inputs : NO_INPUTS);
  }

  firstMissing(step: number): number {
    let turn = turnOf(step);
    while (this.turns.has(turn)) turn++;
    return turn;
  }

  stepsAfter(step: number): number {
    return Math.max(0, (this.newest + 1) * STEPS_PER_TURN - step);
  }

  forgetBefore(step: number): void {
    for (const turn of this.turns.keys()) if (turn < turnOf(step)) this.turns.delete(turn);
  }
}
