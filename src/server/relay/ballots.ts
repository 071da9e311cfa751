import type { Seat } from "./seat.ts";

/** How long a check waits for the peers that are behind. They are then held to what the others found. */
const BALLOT_MS = 2000;
const VERDICTS_KEPT = 4096;

/** Compares the peers' checksums. The commonest stands; in a tie, that of the longest-seated peer. */
export class Ballots {
  private readonly open = new Map<number, { openedAt: number; votes: Map<Seat, number> }>();
  private newest = 0;
  private readonly verdicts = new Map<number, { checksum: number; witnesses: number }>();

  /** `seats` is the room's own list, oldest first. */
  constructor(private readonly seats: ReadonlyMap<number, Seat>) {}

  vote(seat: Seat, step: number, checksum: number, now: number): void {
    const verdict = this.verdicts.get(step);
    if (step >= this.newest) seat.isLagging = false;
    this.newest = Math.max(this.newest, step);
    if (verdict !== undefined) {
      if (checksum === verdict.checksum) verdict.witnesses++;
      announce(seat, step, checksum === verdict.checksum, verdict.witnesses);
    } else {
      if (!this.open.has(step)) this.open.set(step, { openedAt: now, votes: new Map() });
      this.open.get(step)!.votes.set(seat, checksum);
    }
    this.count(now);
  }

  /** In the order of the steps, so that a peer that fails one check has no say in the next. */
  count(now: number): void {
    const seats = [...this.seats.values()];
    for (const [step, { openedAt, votes }] of [...this.open].sort(([a], [b]) => a - b)) {
      const awaited = seats.filter((seat) => seat.isInStep && !seat.isLagging && seat.reached < step);
      if (awaited.length > 0 && now - openedAt < BALLOT_MS) return;
      for (const seat of awaited) seat.isLagging = true;
      this.open.delete(step);
      const voters = seats.filter((seat) => seat.isInStep && votes.has(seat));
      if (voters.length > 0) this.decide(step, voters, votes);
    }
  }

  private decide(step: number, voters: Seat[], votes: Map<Seat, number>): void {
    const tally = new Map<number, number>();
    for (const seat of voters) tally.set(votes.get(seat)!, (tally.get(votes.get(seat)!) ?? 0) + 1);
    const [checksum, witnesses] = [...tally].reduce((best, other) => (other[1] > best[1] ? other : best));
    this.verdicts.set(step, { checksum, witnesses });
    if (this.verdicts.size > VERDICTS_KEPT) this.verdicts.delete(this.verdicts.keys().next().value!);
    for (const seat of voters) announce(seat, step, votes.get(seat) === checksum, witnesses);
  }

  /** When a peer that was out of step has become the room's measure, the old verdicts are of another game. */
  forget(): void {
    this.newest = 0;
    this.open.clear();
    this.verdicts.clear();
  }
}

function announce(seat: Seat, step: number, agreed: boolean, witnesses: number): void {
  seat.guest.tell({ type: "verdict", step, agreed, witnesses });
  if (agreed) return;
  seat.isInStep = false;
  seat.owesExplanation = true;
}
