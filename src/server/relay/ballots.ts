import type { Seat } from "./seat.ts";

/** How long a split vote waits for the peers that are behind. They are then held to what the others found. */
const BALLOT_MS = 2000;
const BALLOTS_KEPT = 256;
const VERDICTS_KEPT = 4096;

interface Verdict {
  checksum: number;
  witnesses: number;
}

/** Compares the peers' checksums. The commonest stands; in a tie, that of the longest-seated peer. */
export class Ballots {
  private readonly open = new Map<number, { secondedAt: number; votes: Map<Seat, number> }>();
  private readonly verdicts = new Map<number, Verdict>();

  /** `seats` is the room's own list, oldest first. */
  constructor(private readonly seats: ReadonlyMap<number, Seat>) {}

  vote(seat: Seat, step: number, checksum: number, now: number): void {
    const verdict = this.verdicts.get(step);
    if (verdict === undefined) {
      const ballot = this.open.get(step) ?? { secondedAt: now, votes: new Map<Seat, number>() };
      if (ballot.votes.set(seat, checksum).size === 2) ballot.secondedAt = now;
      this.open.set(step, ballot);
      this.count(now);
    } else {
      if (checksum === verdict.checksum) verdict.witnesses++;
      announce(seat, step, checksum, verdict);
    }
  }

  /** In the order of the steps, so that a peer that fails one check has no say in the next. */
  count(now: number): void {
    for (const [step, { secondedAt, votes }] of [...this.open].sort(([a], [b]) => a - b)) {
      const inStep = [...this.seats.values()].filter((seat) => seat.isInStep);
      const voters = inStep.filter((seat) => votes.has(seat));
      const awaited = inStep.filter((seat) => seat.reached < step).length;
      const verdict = tally(voters.map((seat) => votes.get(seat)!));
      const isSettled = awaited === 0 || 2 * verdict.witnesses > voters.length + awaited;
      if (!isSettled && this.open.size <= BALLOTS_KEPT) {
        // Being the quickest makes no one right, so a lone vote waits for as long as it takes.
        if (voters.length < 2) continue;
        if (now - secondedAt < BALLOT_MS) return;
      }
      this.open.delete(step);
      if (voters.length > 0) this.verdicts.set(step, verdict);
      if (this.verdicts.size > VERDICTS_KEPT) this.verdicts.delete(this.verdicts.keys().next().value!);
      for (const seat of voters) announce(seat, step, votes.get(seat)!, verdict);
    }
  }

  /** When a peer that was out of step has become the room's measure, the old verdicts are of another game. */
  forget(): void {
    this.open.clear();
    this.verdicts.clear();
  }

  /** A peer that failed a check has voted on later ones from a game that it is about to give up. */
  withdraw(seat: Seat): void {
    for (const { votes } of this.open.values()) votes.delete(seat);
  }
}

function tally(checksums: number[]): Verdict {
  const counts = new Map<number, number>();
  for (const checksum of checksums) counts.set(checksum, (counts.get(checksum) ?? 0) + 1);
  let best = { checksum: 0, witnesses: 0 };
  for (const [checksum, witnesses] of counts) if (witnesses > best.witnesses) best = { checksum, witnesses };
  return best;
}

function announce(
  seat: Seat,
  step: number,
  checksum: number,
  { checksum: standing, witnesses }: Verdict,
): void {
  const agreed = checksum === standing;
  seat.guest.tell({ type: "verdict", step, agreed, witnesses });
  if (agreed) return;
  seat.isInStep = false;
  seat.owesExplanation = true;
}
