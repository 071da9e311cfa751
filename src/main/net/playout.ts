import { Board } from "../../shared/net-board.ts";
import { PACKED_HORIZON_SECONDS } from "../../shared/zone-terms.ts";
import type { MotionRule } from "../poses/motion.ts";

/** How long the delay takes to close most of the gap to its target. */
const EASING_MS = 300;
/** Time slows down by at most this much, so that it never runs backwards. */
const SLOWEST_PACE = 0.1;

/** The motion rule of a packed zone. Its delay is the jitter buffer, which eases to what the worker asks for. */
export class Playout implements MotionRule {
  delaySeconds = 0;
  readonly horizonSeconds = PACKED_HORIZON_SECONDS;
  readonly blendSeconds = 0.1;
  readonly turnSeconds = 0.35;
  private lastTime = -Infinity;

  constructor(private readonly board: Float64Array) {}

  /** The moment shown, in seconds on the zone's clock. */
  get zoneSeconds(): number {
    return (this.lastTime - this.board[Board.epoch]!) / 1000 - this.delaySeconds;
  }

  follow(frame: { readonly time: number }): void {
    const elapsed = Math.max(0, frame.time - this.lastTime);
    const gap = this.board[Board.delay]! - 1000 * this.delaySeconds;
    this.delaySeconds +=
      Math.min(gap * Math.min(1, elapsed / EASING_MS), (1 - SLOWEST_PACE) * elapsed) / 1000;
    this.lastTime = frame.time;
  }
}
