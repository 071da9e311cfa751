// The seam between a run and what carries its players: browsers for tabs, and processes for bots.

import type { Action, Reading, Seat, TabReading } from "../../shared/load/contract.ts";

export interface Fleet {
  /** Players wait their turn, so that starting many does not swamp those that run. Null if it left first. */
  start(seat: Seat, listener: BodyListener): Promise<Body | null>;
  /** Asks each player for its reading. */
  poll(): Promise<void>;
  close(): Promise<void>;
}

export interface BodyListener {
  readonly index: number;
  readonly hasLeft: boolean;
  hear(reading: Reading | TabReading): void;
  /** The tab or its process is no more. */
  die(reason: string): void;
}

/** One tab or bot. */
export interface Body {
  readonly machine: string;
  readonly page?: PageControls;
  act(action: Action): Promise<unknown>;
  stop(): void;
}

export interface PageControls {
  evaluate(expression: string): Promise<unknown>;
  setKey(code: string, isDown: boolean): Promise<void>;
  click(x: number, y: number): Promise<void>;
}

export const THIS_MACHINE = "this machine";

/** An answer that was slow leaves too little time before the next question for a rate to mean anything. */
const SHORTEST_SPAN_MS = 400;

/** Wraps `ask` so that it is skipped while its last answer is awaited, or has only just come. */
export function unhurried(ask: () => Promise<void>): () => Promise<void> {
  let readyAt = 0;
  return async () => {
    if (performance.now() < readyAt) return;
    readyAt = Infinity;
    // Whatever could not answer is reported as dead, or else found out by its silence.
    await ask().catch(() => {});
    readyAt = performance.now() + SHORTEST_SPAN_MS;
  };
}

/** Turns a running total into its growth a second. Undefined the first time. */
export class Rate {
  private last: { total: number; at: number } | undefined;

  of(total: number): number | undefined {
    const { last } = this;
    this.last = { total, at: performance.now() };
    return last && Math.max(0, (1000 * (total - last.total)) / (this.last.at - last.at));
  }
}
