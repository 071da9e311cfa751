const FIRST_BYTES_PER_SECOND = 1e6;
const LEAST_BYTES_PER_SECOND = 4000;
const SHORTEST_ROUND_MS = 200;
/** Signs of a full link. Radio links lose a few percent at any rate, so a little loss is not one. */
const QUEUE_MS = 100;
const HEAVY_LOSS = 0.3;
const FEWEST_JUDGED_PACKETS = 100;
const FIRST_GROWTH = 2;
const GROWTH = 1.08;
const BACK_OFF = 0.85;
const DEEPEST_CUT = 0.5;
/** How fast the shortest round trip is forgotten, in case the route changes. */
const FORGETTING_MS_PER_ROUND = 2;
/** A queue shrinks within this many round trips of sending less than the link carries. */
const DRAINING_ROUND_TRIPS = 3;

/** How many bytes a second one client's link carries: it rises while it is used, and falls when a queue forms. */
export class LinkBudget {
  bytesPerSecond: number;
  roundTripMs = 0;
  spreadMs = 0;
  private shortestMs = Infinity;
  /** Counts of packets since loss was last judged, which may be several rounds ago. */
  private fates = { arrived: 0, lost: 0 };
  /** Since when the rate has been below what the link carries without the queue shrinking. */
  private draining: { since: number; fromMs: number } | undefined;
  private growth = FIRST_GROWTH;
  private round: ReturnType<typeof newRound>;

  constructor(
    private readonly limit: number,
    now: number,
  ) {
    this.bytesPerSecond = Math.min(limit, FIRST_BYTES_PER_SECOND);
    this.round = newRound(now);
  }

  sampleRoundTrip(milliseconds: number): void {
    if (this.shortestMs === Infinity) this.roundTripMs = milliseconds;
    this.spreadMs += (Math.abs(milliseconds - this.roundTripMs) - this.spreadMs) / 4;
    this.roundTripMs += (milliseconds - this.roundTripMs) / 8;
    // Smoothed: on a link with jitter, all the others would look queued beside one lucky packet.
    this.shortestMs = Math.min(this.shortestMs, this.roundTripMs);
    this.round.shortestMs = Math.min(this.round.shortestMs, milliseconds);
  }

  countDelivered(bytes: number): void {
    this.round.delivered += bytes;
    this.fates.arrived++;
  }

  countLost(): void {
    this.fates.lost++;
  }

  /**
   * Once a tick. `wasShort` says that there was more to send than the budget allowed. `busyMs` is how long
   * the zone's own tick keeps a report waiting, which is no fault of the link.
   */
  adjust(now: number, wasShort: boolean, busyMs: number): void {
    const { round } = this;
    round.wasShort ||= wasShort;
    const elapsed = now - round.startedAt;
    if (elapsed < Math.max(SHORTEST_ROUND_MS, this.shortestMs) || round.shortestMs === Infinity) return;

    const { arrived, lost } = this.fates;
    const canJudge = arrived + lost >= FEWEST_JUDGED_PACKETS;
    const isLossy = canJudge && lost > HEAVY_LOSS * (arrived + lost);
    if (canJudge) this.fates = { arrived: 0, lost: 0 };
    let rate = this.bytesPerSecond;
    const carried = (1000 * round.delivered) / elapsed;
    const hasQueue = round.shortestMs - this.shortestMs > QUEUE_MS + busyMs;
    if (isLossy || hasQueue) {
      rate = Math.max(DEEPEST_CUT * rate, Math.min(rate, BACK_OFF * carried));
      this.growth = GROWTH;
    } else if (round.wasShort) rate *= this.growth;
    this.bytesPerSecond = Math.min(this.limit, Math.max(LEAST_BYTES_PER_SECOND, rate));
    if (!hasQueue) this.draining = undefined;
    else if (rate <= carried) this.watchQueue(now);
    this.shortestMs += FORGETTING_MS_PER_ROUND;
    this.round = newRound(now);
  }

  /** A delay that sending less does not shorten is the route's own, and must not starve the client. */
  private watchQueue(now: number): void {
    const { shortestMs } = this.round;
    if (this.draining === undefined || shortestMs < this.draining.fromMs - QUEUE_MS / 2) {
      this.draining = { since: now, fromMs: shortestMs };
    } else if (now - this.draining.since > DRAINING_ROUND_TRIPS * shortestMs) this.shortestMs = shortestMs;
  }
}

function newRound(startedAt: number) {
  return { startedAt, shortestMs: Infinity, delivered: 0, wasShort: false };
}
