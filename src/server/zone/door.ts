import { createHash, timingSafeEqual } from "node:crypto";
import type { Transport } from "../../shared/net-contract.ts";
import { TokenBucket } from "../../shared/token-bucket.ts";
import { MAX_CLIENT_PACKET_BYTES } from "../../shared/wire/packed/envelope.ts";
import { type RefusalCode, writeRefusal } from "../../shared/wire/packed/packets.ts";
import type { Admit, Line, Peer, PeerListener, Service, Session } from "./peer.ts";

/** A refusal may be lost like any datagram, so it is repeated for this many ticks. */
const REFUSAL_TICKS = 10;

export interface DoorSettings {
  token: string | undefined;
  maxClients: number;
  clientPacketsPerSecond: number;
}

/** Admits clients, and limits what each may send. */
export class Door {
  /** Packets from clients that were too large, too many or malformed. */
  rejected = 0;
  readonly traffic = { sentBytes: 0, receivedBytes: 0 };
  private readonly guests = new Set<Guest>();

  constructor(
    private readonly service: Service,
    private readonly settings: DoorSettings,
  ) {}

  count(transport?: Transport): number {
    let count = 0;
    for (const guest of this.guests) {
      if (guest.isServed && guest.transport === (transport ?? guest.transport)) count++;
    }
    return count;
  }

  readonly admit: Admit = (peer, query): PeerListener => {
    const { token, maxClients, clientPacketsPerSecond } = this.settings;
    const guest = new Guest(peer, this.traffic);
    const given = query.get("token");
    if (token !== undefined && (given === null || !timingSafeEqual(digest(given), digest(token)))) {
      guest.refuse(
        "bad-token",
        given === null ? "it needs a token, and none was given" : "the token is wrong",
      );
    } else if (this.count() >= maxClients)
      guest.refuse("zone-full", `it is full, with ${maxClients} clients`);
    else guest.session = this.service.open(guest);
    this.guests.add(guest);

    const allowance = new TokenBucket(clientPacketsPerSecond);
    return {
      receive: (bytes) => {
        if (!guest.isServed) return;
        this.traffic.receivedBytes += bytes.length;
        const isAllowed = allowance.take(performance.now()) && bytes.length <= MAX_CLIENT_PACKET_BYTES;
        if (!isAllowed || !guest.session?.receive(bytes)) this.rejected++;
      },
      end: () => {
        if (this.guests.delete(guest)) guest.endSession();
      },
    };
  };

  /** Between ticks, so that no session ends while the world is being read. */
  showOut(): void {
    for (const guest of this.guests) guest.showOut();
  }
}

class Guest implements Line {
  session: Session | undefined;
  private refusal: Uint8Array | undefined;
  private ticksLeft = Infinity;

  constructor(
    private readonly peer: Peer,
    private readonly traffic: { sentBytes: number },
  ) {}

  get isServed(): boolean {
    return this.ticksLeft === Infinity;
  }

  get transport(): Transport {
    return this.peer.transport;
  }

  get maxDatagramBytes(): number {
    return this.peer.maxDatagramBytes;
  }

  get bytesPerSecond(): number {
    return this.peer.bytesPerSecond;
  }

  get isBusy(): boolean {
    return this.peer.isBusy;
  }

  send(datagrams: Uint8Array[]): void {
    if (!this.isServed) return;
    for (const { length } of datagrams) this.traffic.sentBytes += length;
    this.peer.send(datagrams);
  }

  refuse(code: RefusalCode, reason: string): void {
    if (!this.isServed) return;
    this.ticksLeft = REFUSAL_TICKS;
    this.refusal = writeRefusal(code, reason);
    this.peer.send([this.refusal]);
  }

  close(): void {
    if (this.isServed) this.ticksLeft = 1;
  }

  showOut(): void {
    if (this.isServed) return;
    this.endSession();
    if (--this.ticksLeft === 0) this.peer.close();
    else if (this.ticksLeft > 0 && this.refusal) this.peer.send([this.refusal]);
  }

  endSession(): void {
    this.session?.end();
    this.session = undefined;
  }
}

/** Of equal length whatever the text, as a comparison in constant time needs. */
function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
