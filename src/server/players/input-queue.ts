import { PlayerInput } from "../../shared/movement.ts";
import { MAX_INPUTS } from "../../shared/wire/packed/report.ts";
import type { ZonePlayer } from "./player.ts";
import type { Players } from "./players.ts";

/** A player earns one input a tick, and may save up this many, so sending faster gains nothing. */
const MAX_CREDIT = 10;
/** Inputs that wait for this long were not merely uneven: their time has passed. */
const MAX_TICKS_BEHIND = 10;
const IDLE = new PlayerInput();

/** One player's numbered inputs, each applied once and in order. */
export class InputQueue {
  /** The number of the last that was applied or given up. */
  applied = 0;
  private readonly waiting: { number: number; input: PlayerInput }[] = [];
  private credit = 0;
  private ticksBehind = 0;

  /** Reports repeat their inputs until they have been applied. */
  add(newest: number, inputs: PlayerInput[]): void {
    const { waiting } = this;
    for (const [at, input] of inputs.entries()) {
      const number = newest - (inputs.length - 1 - at);
      if (number > (waiting.at(-1)?.number ?? this.applied)) waiting.push({ number, input });
    }
    waiting.splice(0, waiting.length - MAX_INPUTS);
  }

  /** Once a tick. */
  apply(player: ZonePlayer, players: Players): void {
    this.credit++;
    for (; this.credit > 0 && this.waiting.length > 0; this.credit--) {
      const { number, input } = this.waiting.shift()!;
      players.move(player, input);
      this.applied = number;
    }
    // A silent player must not hang in the air.
    for (; this.credit > MAX_CREDIT; this.credit--) players.move(player, IDLE);
    this.dropBacklog();
  }

  /** Inputs come as fast as they are applied, so what piles up in an outage would delay all the rest for good. */
  private dropBacklog(): void {
    const { waiting } = this;
    this.ticksBehind = waiting.length === 0 ? 0 : this.ticksBehind + 1;
    if (this.ticksBehind <= MAX_TICKS_BEHIND) return;
    this.applied = waiting.at(-1)!.number;
    waiting.length = 0;
  }
}
