import type { Transport } from "../../shared/net-contract.ts";
import { TokenBucket } from "../../shared/token-bucket.ts";
import { MAX_CLIENT_PACKET_BYTES } from "../../shared/wire/packed/envelope.ts";
import { type RefusalCode, writeRefusal } from "../../shared/wire/packed/packets.ts";
import { Gatekeeper, type GatekeeperSettings, type Verdict } from "./gatekeeper.ts";
import type { Admit, Line, Peer, PeerListener, Service, Session } from "./peer.ts";

/** A refusal may be lost like any datagram, so it is repeated for this many ticks. */
const REFUSAL_TICKS = 10;

interface DoorSettings extends GatekeeperSettings {
  maxClients: number;
  clientPacketsPerSecond: number;
}

/** Admits clients, and limits what each may send. */
export class Door {
  /** Packets from clients that were too large, too many or malformed. */
  rejected = 0;
  readonly traffic = { sentBytes: 0, receivedBytes: 0 };
  private readonly guests = new Set<Guest>();
  private readonly gatekeeper: Gatekeeper;

  constructor(
    private readonly service: Service,
    private readonly settings: DoorSettings,
  ) {
    this.gatekeeper = new Gatekeeper(settings);
  }

  count(transport?: Transport): number {
    let count = 0;
    for (const guest of this.guests) {
      if (guest.session && guest.isServed && guest.transport === (transport ?? guest.transport)) count++;
    }
    return count;
  }

  readonly admit: Admit = (peer, query): PeerListener => {
    const guest = new Guest(peer, this.traffic);
    this.guests.add(guest);
    const verdict = this.gatekeeper.judge(query.get("token"));
    if (verdict instanceof Promise) void verdict.then((late) => this.follow(late, guest));
    else this.follow(verdict, guest);

    const allowance = new TokenBucket(this.settings.clientPacketsPerSecond);
    return {
      receive: (bytes) => {
        // What comes before the verdict is lost, which every dialect survives.
        if (!guest.isServed || !guest.session) return;
        this.traffic.receivedBytes += bytes.length;
        const isAllowed = allowance.take(performance.now()) && bytes.length <= MAX_CLIENT_PACKET_BYTES;
        if (!isAllowed || !guest.session.receive(bytes)) this.rejected++;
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

  private follow(verdict: Verdict, guest: Guest): void {
    const { maxClients } = this.settings;
    if (!this.guests.has(guest)) return;
    if ("refusal" in verdict) guest.refuse(verdict.refusal, verdict.reason);
    else if (this.guests.size > maxClients && this.count() >= maxClients)
      guest.refuse("zone-full", `it is full, with ${maxClients} clients`);
    else {
      guest.user = verdict.user;
      guest.session = this.service.open(guest);
    }
  }
}

class Guest implements Line {
  session: Session | undefined;
  user: string | null = null;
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
