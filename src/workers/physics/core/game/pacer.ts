import { STEPS_PER_TURN, TURN_MS } from "../../../../shared/simulation/terms.ts";

/** How long a late turn is remembered. */
const WINDOW_MS = 2000;
const MARGIN_MS = 3;
const LONGEST_BUFFER_MS = 250;
/** The buffer shrinks by playing at most this much faster, which no one sees. */
const HURRY = 0.1;
/** Further behind than this, it stops being polite and runs flat out. */
export const CATCH_UP_MS = 400;

/**
 * Decides when each step is played. It trails the turns by just enough to ride out the jitter of the last
 * two seconds, so a steady link has the least input delay that it can.
 */
export class Pacer {
  /** The time at which step 0 is due. */
  private origin = Number.NaN;
  private target = 0;
  private earliest = 0;
  /** For each recent turn, the origin at which it would just have been in time. */
  private readonly origins: number[] = [];

  constructor(private readonly turnMs = TURN_MS) {}

  get stepMs(): number {
    return this.turnMs / STEPS_PER_TURN;
  }

  /** How long the quickest turns wait to be played. */
  get bufferMs(): number {
    return Math.max(0, this.origin - this.earliest) || 0;
  }

  noteArrival(turn: number, now: number): void {
    const { origins } = this;
    if (origins.push(now - turn * this.turnMs) > WINDOW_MS / this.turnMs) origins.shift();
    this.earliest = Math.min(...origins);
    this.target = Math.min(Math.max(...origins), this.earliest + LONGEST_BUFFER_MS) + MARGIN_MS;
    const isLost = !(this.origin - this.target < CATCH_UP_MS);
    if (isLost || this.origin < this.target) this.origin = this.target;
    else this.origin = Math.max(this.target, this.origin - HURRY * this.turnMs);
  }

  /** When the world should leave `step`. Never, until a turn has come to go by. */
  dueAt(step: number): number {
    return Number.isNaN(this.origin) ? Number.POSITIVE_INFINITY : this.origin + step * this.stepMs;
  }
}
