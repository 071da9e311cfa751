import type { Report } from "../../shared/wire/packed/report.ts";
import type { LinkBudget } from "./link-budget.ts";

export interface SentPacket {
  tick: number;
  sentAt: number;
  bytes: number;
  handles: Int32Array;
}

const FIRST_SEQUENCE = 1;
/** How long a packet that was overtaken may still take, beyond the round trip and its spread. */
const REORDER_MS = 10;

/** The state packets whose fate is not known yet, oldest first. */
export class Flight {
  private readonly packets: (SentPacket | undefined)[] = [];
  private oldestSequence = FIRST_SEQUENCE;
  /** How many of `packets` were sent before one that has arrived. */
  private overtaken = 0;

  constructor(private readonly budget: LinkBudget) {}

  get nextSequence(): number {
    return (this.oldestSequence + this.packets.length) >>> 0;
  }

  get oldest(): SentPacket | undefined {
    return this.packets[0];
  }

  add(packet: SentPacket): void {
    this.packets.push(packet);
  }

  /** Returns whether the report told of anything new. */
  acknowledge({ newestState, heldMs, runs }: Report, now: number): boolean {
    const { packets, budget } = this;
    let at = (newestState - this.oldestSequence) | 0;
    if (at < 0 || at >= packets.length || runs.length === 0) return false;
    const newest = packets[at];
    if (newest !== undefined) budget.sampleRoundTrip(Math.max(0, now - newest.sentAt - heldMs));
    this.overtaken = Math.max(this.overtaken, at);
    for (let run = 0; run < runs.length && at >= 0; run++) {
      const next = Math.max(-1, at - runs[run]!);
      for (; run % 2 === 0 && at > next; at--) {
        if (packets[at] !== undefined) budget.countDelivered(packets[at]!.bytes);
        packets[at] = undefined;
      }
      at = next;
    }
    return newest !== undefined;
  }

  /** Forgets what has arrived, and gives up on what is overdue. A stalled client causes no losses. */
  settle(now: number, onLost: (packet: SentPacket) => void): void {
    const { packets, budget } = this;
    const patience = budget.roundTripMs + 2 * budget.spreadMs + REORDER_MS;
    let settled = 0;
    for (; settled < packets.length; settled++) {
      const packet = packets[settled];
      if (packet === undefined) continue;
      if (settled >= this.overtaken || now - packet.sentAt < patience) break;
      budget.countLost();
      onLost(packet);
    }
    packets.splice(0, settled);
    this.oldestSequence = (this.oldestSequence + settled) >>> 0;
    this.overtaken = Math.max(0, this.overtaken - settled);
  }
}
