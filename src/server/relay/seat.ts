import { MAX_INPUTS_PER_SECOND } from "../../shared/simulation/terms.ts";
import { TokenBucket } from "../../shared/token-bucket.ts";
import type { Guest } from "./guest.ts";

/** One player in a room, for as long as one connection lasts. */
export class Seat {
  /** Whether its game is the room's. Only then does it vote, and give snapshots. */
  isInStep = false;
  /** The step that it is known to have reached. It owes a vote on every later check. */
  reached = 0;
  /** The last check that it voted on. */
  voted = 0;
  /** Set from its asking for a snapshot until one is sent. */
  need: { check?: number; hasGame: boolean } | undefined;
  /** From when a snapshot is sent until it says that it has restored it. */
  isRestoring = false;
  /** When it was last sent a snapshot, and last failed to give one. */
  servedAt = Number.NEGATIVE_INFINITY;
  failedAt = Number.NEGATIVE_INFINITY;
  /** Whether it lost a vote, and may therefore tell the room why. */
  owesExplanation = false;
  /** Restarts of the game that it has yet to hear of. Until it has, what it says is of an old game. */
  restartsUnheard = 0;
  isWelcomed = false;
  droppedInputs = 0;
  /** A little above the page's own limit, since a link delivers in bursts. */
  readonly inputAllowance = new TokenBucket(1.5 * MAX_INPUTS_PER_SECOND);

  constructor(
    readonly player: number,
    readonly guest: Guest,
    /** When its game last showed life. Its link may outlive that, since another thread keeps it. */
    public activeAt: number,
  ) {}

  fallIn(step: number): void {
    this.isInStep = true;
    this.isRestoring = false;
    this.need = undefined;
    this.reached = step;
  }
}
