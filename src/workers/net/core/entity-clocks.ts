import { withRoom } from "../../../shared/grow.ts";
import { TICK_BITS } from "../../../shared/wire/record.ts";

const NO_TICK = -1;
/** Longer than packets are reordered by; short enough that a jump is not seen as a freeze. */
const JUMP_AFTER_MS = 200;

/** `to - from` on the zone's wrapping clock, the short way round. */
export function ticksBetween(from: number, to: number): number {
  return ((to - from) << (32 - TICK_BITS)) >> (32 - TICK_BITS);
}

/**
 * Orders each entity's records, and knows when it was last heard. Times are whole milliseconds.
 *
 * Equal ticks go by arrival, which covers a clock that stays at 0. An older tick is dropped, unless the
 * old clock has gone quiet and the older ticks themselves move on: then the clock has jumped back.
 */
export class EntityClocks {
  private ticks = new Int32Array(0);
  private heardAt = new Int32Array(0);
  /** The last tick that was dropped, if none has been accepted since. */
  private doubted = new Int32Array(0);

  start(slot: number, tick: number, now: number): void {
    this.ticks = withRoom(this.ticks, slot + 1);
    this.heardAt = withRoom(this.heardAt, slot + 1);
    this.doubted = withRoom(this.doubted, slot + 1);
    this.accept(slot, tick, now);
  }

  /** A new connection may be to a restarted zone, whose ticks say nothing about the old ones. */
  forgetTicks(): void {
    this.ticks.fill(NO_TICK);
  }

  silentFor(slot: number, now: number): number {
    return (now - this.heardAt[slot]!) | 0;
  }

  /** How far `tick` is ahead of the entity's last; 0 if that is unknown. */
  ticksAhead(slot: number, tick: number): number {
    const last = this.ticks[slot]!;
    return last === NO_TICK ? 0 : ticksBetween(last, tick);
  }

  /** For a tick that is behind: whether to follow it all the same. */
  isJump(slot: number, tick: number, now: number): boolean {
    const doubted = this.doubted[slot]!;
    this.doubted[slot] = tick;
    const movesOn = doubted !== NO_TICK && (tick === 0 || ticksBetween(doubted, tick) > 0);
    return movesOn && this.silentFor(slot, now) >= JUMP_AFTER_MS;
  }

  accept(slot: number, tick: number, now: number): void {
    this.ticks[slot] = tick;
    this.heardAt[slot] = now;
    this.doubted[slot] = NO_TICK;
  }
}
