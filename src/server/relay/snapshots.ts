import { encodeMessage, type PeerMessage } from "../../shared/lockstep/messages.ts";
import { BULK } from "../../shared/lockstep/stream.ts";
import { STEPS_PER_TURN } from "../../shared/simulation/terms.ts";
import type { Seat } from "./seat.ts";
import type { TurnLog } from "./turn-log.ts";

/** A donor that sends nothing for this long is passed over. */
const DONOR_PATIENCE_MS = 4000;
/** And one that trickles is passed over after this long. */
const LONGEST_TRANSFER_MS = 60_000;
/** A game that runs votes every second. One that has said nothing for this long is not waited for. */
const HUNG_MS = 20_000;
/** Giving a snapshot costs the donor time, so no peer gets them faster than this. */
const SERVING_GAP_MS = 500;

/** Fetches snapshots from peers that are in step, for those that need one. One is fetched at a time. */
export class Snapshots {
  private request: { ticket: number; donor: Seat; check: number | undefined; askedAt: number } | undefined;
  private nextTicket = 0;

  constructor(
    private readonly seats: ReadonlyMap<number, Seat>,
    /** Peers wait for a snapshot, and no one has one to give. */
    private readonly onOrphaned: (waiting: Seat[]) => void,
  ) {}

  /** Call whenever a seat has changed, and now and then. */
  serve(now: number): void {
    const seats = [...this.seats.values()];
    if (this.request !== undefined) {
      const { donor, askedAt } = this.request;
      const isSilent = now - Math.max(askedAt, donor.guest.transferAt) > DONOR_PATIENCE_MS;
      if (seats.includes(donor) && donor.isInStep && !isSilent && now - askedAt < LONGEST_TRANSFER_MS) return;
      donor.failedAt = now;
      this.request = undefined;
    }

    const waiting = seats.filter((seat) => isReady(seat, now));
    if (waiting.length === 0) return;
    const alive = seats.filter((seat) => !isHung(seat, now));
    const donors = alive.filter((seat) => seat.isInStep && seat.need === undefined);
    // The one that is furthest on, of those that have not let anyone down lately.
    const [donor] = donors.sort((a, b) => Math.sign(a.failedAt - b.failedAt) || b.reached - a.reached);
    if (donor === undefined) {
      // Another that is restoring, or has yet to ask, may still turn out to have the game.
      if (!alive.some((seat) => seat.isRestoring || (seat.owesExplanation && !seat.need)))
        this.onOrphaned(seats.filter(({ need }) => need));
      return;
    }
    const check = waiting[0]!.need!.check;
    this.request = { ticket: this.nextTicket++, donor, check, askedAt: now };
    donor.guest.snapshotsOwed++;
    donor.guest.tell({ type: "donate", ticket: this.request.ticket, check });
  }

  take(
    donor: Seat,
    { ticket, step }: PeerMessage & { type: "snapshot" },
    parts: Uint8Array[],
    log: TurnLog,
    now: number,
  ): void {
    const { request } = this;
    donor.guest.snapshotsOwed = Math.max(0, donor.guest.snapshotsOwed - 1);
    if (request?.donor !== donor || request.ticket !== ticket) return;
    this.request = undefined;
    const turns = donor.isInStep ? log.since(Math.floor(step / STEPS_PER_TURN)) : undefined;
    if (turns === undefined) donor.failedAt = now;
    // Encoded once, since the relay holds it until the slowest has it all.
    const restore = turns && encodeMessage({ type: "restore", ...turns }, parts);
    for (const seat of restore ? this.seats.values() : []) {
      if (!isReady(seat, now) || (seat.need!.check ?? request.check) !== request.check) continue;
      seat.guest.send(restore!, BULK);
      Object.assign(seat, {
        need: undefined,
        isInStep: false,
        isRestoring: true,
        servedAt: now,
        activeAt: now,
      });
    }
  }
}

function isReady(seat: Seat, now: number): boolean {
  return seat.need !== undefined && now - seat.servedAt >= SERVING_GAP_MS && !seat.guest.isReceivingSnapshot;
}

function isHung({ activeAt, failedAt, isInStep, guest }: Seat, now: number): boolean {
  // One that may only be slow is asked first.
  if (isInStep && failedAt < activeAt) return false;
  return now - activeAt > (guest.isReceivingSnapshot ? LONGEST_TRANSFER_MS : HUNG_MS);
}
