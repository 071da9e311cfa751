import { checkRange } from "../../shared/errors.ts";
import { randomAt } from "../../shared/random.ts";
import { type Admit, DATAGRAM_BYTES } from "./peer.ts";

/** A worse network, for each client and in each direction. */
export interface LinkConditions {
  /** The share of packets that vanish, from 0 to 1. */
  loss?: number;
  /** One way. */
  delayMs?: number;
  /** Up to this much more delay. It keeps packets in order. */
  jitterMs?: number;
  /** The share of packets that are held back, so that later ones overtake them. */
  reorder?: number;
  /** What goes faster is queued for up to 250 ms, and then dropped. */
  bytesPerSecond?: number;
}

const QUEUE_MS = 250;
const LONGEST_HOLD_MS = 80;
export const MAX_DELAY_MS = 10_000;

export function settleConditions(given: LinkConditions): Required<LinkConditions> {
  const { loss = 0, delayMs = 0, jitterMs = 0, reorder = 0, bytesPerSecond = Infinity } = given;
  return {
    loss: checkRange("The link's loss", loss, 0, 1),
    delayMs: checkRange("The link's delayMs", delayMs, 0, MAX_DELAY_MS),
    jitterMs: checkRange("The link's jitterMs", jitterMs, 0, MAX_DELAY_MS),
    reorder: checkRange("The link's reorder", reorder, 0, 1),
    bytesPerSecond: checkRange("The link's bytesPerSecond", bytesPerSecond, 1000, Infinity),
  };
}

/** One direction of a link. The same seed gives the nth packet the same fate. */
export class SimulatedPath {
  private packets = 0;
  private freeAt = -Infinity;
  private lastArrival = -Infinity;

  constructor(private readonly seed: number) {}

  /** When a packet that is sent `now` arrives, or null if it never does. */
  arrivalOf(bytes: number, now: number, conditions: Required<LinkConditions>): number | null {
    const { loss, delayMs, jitterMs, reorder, bytesPerSecond } = conditions;
    const number = this.packets++;
    const chance = (purpose: number) => randomAt(this.seed, number, purpose);
    if (this.freeAt - now > QUEUE_MS) return null;
    this.freeAt = Math.max(this.freeAt, now) + (1000 * bytes) / bytesPerSecond;
    if (chance(0) < loss) return null;
    this.lastArrival = Math.max(this.lastArrival, this.freeAt + delayMs + jitterMs * chance(1));
    return this.lastArrival + (chance(2) < reorder ? LONGEST_HOLD_MS * chance(3) : 0);
  }
}

/** Puts every client behind a simulated link. `conditions` may be replaced at any time. */
export class LinkSimulator {
  private paths = 0;

  constructor(
    public conditions: Required<LinkConditions>,
    private readonly seed: number,
  ) {}

  before(admit: Admit): Admit {
    return (peer, query) => {
      const [outwards, inwards] = [this.openPath(), this.openPath()];
      const listener = admit(
        {
          transport: peer.transport,
          bytesPerSecond: peer.bytesPerSecond,
          // A WebSocket's messages too, so that a share of loss means the same on both transports.
          get maxDatagramBytes() {
            return Math.min(DATAGRAM_BYTES, peer.maxDatagramBytes);
          },
          get isBusy() {
            return peer.isBusy;
          },
          send: (datagrams) => outwards(datagrams, (due) => peer.send(due)),
          close: () => void setTimeout(() => peer.close(), this.conditions.delayMs).unref(),
        },
        query,
      );
      let hasEnded = false;
      return {
        receive: (bytes) => inwards([bytes], () => hasEnded || listener.receive(bytes)),
        end() {
          hasEnded = true;
          listener.end();
        },
      };
    };
  }

  private openPath(): (datagrams: Uint8Array[], deliver: (due: Uint8Array[]) => void) => void {
    const path = new SimulatedPath(this.seed + this.paths++);
    return (datagrams, deliver) => {
      const now = performance.now();
      const byWait = new Map<number, Uint8Array[]>();
      for (const datagram of datagrams) {
        const arrival = path.arrivalOf(datagram.length, now, this.conditions);
        if (arrival === null) continue;
        const wait = Math.round(arrival - now);
        if (byWait.has(wait)) byWait.get(wait)!.push(datagram);
        else byWait.set(wait, [datagram]);
      }
      for (const [wait, due] of byWait) setTimeout(deliver, wait, due).unref();
    };
  }
}
