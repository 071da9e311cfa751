import { Board } from "../../../../shared/net-board.ts";
import type { StateHeader } from "../../../../shared/wire/packed/packets.ts";
import { TICKS_PER_SECOND } from "../../../../shared/zone-terms.ts";

const TICK_MS = 1000 / TICKS_PER_SECOND;
const REMEMBERED_TICKS = 40;
/** The share of ticks whose last packet should be in time. */
const PUNCTUAL_SHARE = 0.9;
/** Leaves a correction the time to fade before its own moment is shown. */
const LEAD_MS = 60;
/** Beyond this, to extrapolate is better than to wait. */
const LONGEST_BUFFER_MS = 85;
/** How far two machines' clocks may drift apart in a tick: 100 parts in a million. */
const DRIFT_MS = TICK_MS / 10_000;

const lateness = new Float64Array(REMEMBERED_TICKS);

/**
 * Finds the zone's clock in ours, and sizes the jitter buffer. Records keep the stamps of their ticks;
 * the buffer is a delay in the time that the page shows.
 */
export class ZoneClock {
  bufferMs = LEAD_MS;
  /** For each recent tick: the least of arrival minus sending, and the most of arrival minus the tick's start. */
  private readonly quickest = new Float64Array(REMEMBERED_TICKS).fill(Infinity);
  private readonly slowest = new Float64Array(REMEMBERED_TICKS).fill(-Infinity);
  private newest: StateHeader | undefined;
  /** The newest tick's start, on the zone's clock with its wraps undone. */
  private startedAt = 0;
  /** The least of the whole link, not of recent ticks, so that a standing queue is not taken for the route. */
  private leastTransit = Infinity;
  private leastRoundTripMs = 0;

  constructor(private readonly board: Float64Array) {}

  get epoch(): number {
    return this.board[Board.epoch]!;
  }

  hear(header: StateHeader, now: number): void {
    const { newest, quickest, slowest, board } = this;
    const startedAt = this.startedAt + ((header.tickStartedAt - (newest ?? header).tickStartedAt) | 0);
    const at = header.tick % REMEMBERED_TICKS;
    if (newest === undefined || header.tick > newest.tick) {
      this.newest = header;
      this.startedAt = startedAt;
      quickest[at] = Infinity;
      slowest[at] = -Infinity;
      this.leastTransit += DRIFT_MS;
    }
    quickest[at] = Math.min(quickest[at]!, now - startedAt - header.sentAfterMs);
    slowest[at] = Math.max(slowest[at]!, now - startedAt);
    this.noteFreshness(quickest[at]!, header.roundTripMs);
    // The first tick takes the stamp being shown, so that the page's delay carries on from the last link.
    if (newest === undefined) board[Board.epoch] = this.tickZeroShownAt() - board[Board.delay]!;
  }

  /** Tells the page what to aim for. */
  publish(): void {
    const { newest, board } = this;
    if (newest === undefined) return;
    lateness.set(this.slowest);
    // Ticks that have not been heard sort first.
    const unheard = lateness.sort().lastIndexOf(-Infinity) + 1;
    const punctual = unheard + Math.floor(PUNCTUAL_SHARE * (REMEMBERED_TICKS - unheard - 1));
    const usual = lateness[punctual]! - least(this.quickest);
    this.bufferMs = Math.min(LONGEST_BUFFER_MS, LEAD_MS + usual);
    board[Board.delay] = this.tickZeroShownAt() - this.epoch;
    board[Board.trail] = this.bufferMs + newest.roundTripMs / 2;
  }

  private noteFreshness(transit: number, roundTripMs: number): void {
    this.leastTransit = Math.min(this.leastTransit, transit);
    // The zone states 0 until it has measured one.
    this.leastRoundTripMs = Math.min(this.leastRoundTripMs || roundTripMs, roundTripMs);
    this.board[Board.freshAt] = this.startedAt + this.leastTransit - this.leastRoundTripMs / 2;
  }

  /** By the newest tick, so that a zone which falls behind its schedule is followed. */
  private tickZeroShownAt(): number {
    return this.startedAt - this.newest!.tick * TICK_MS + least(this.quickest) + this.bufferMs;
  }
}

function least(values: Float64Array): number {
  let found = Infinity;
  for (let at = 0; at < values.length; at++) found = Math.min(found, values[at]!);
  return found;
}
