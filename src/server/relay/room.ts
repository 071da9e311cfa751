import { createHmac, randomBytes, randomInt, timingSafeEqual } from "node:crypto";
import type { Clock } from "../../shared/clock.ts";
import {
  encodeMessage,
  type PeerMessage,
  type RelayMessage,
  type SeatClaim,
} from "../../shared/lockstep/messages.ts";
import { type Identity, JOIN, LEAVE, STEPS_PER_TURN } from "../../shared/simulation/terms.ts";
import { Ballots } from "./ballots.ts";
import type { Guest } from "./guest.ts";
import { LOG_MS } from "./limits.ts";
import { Seat } from "./seat.ts";
import { Snapshots } from "./snapshots.ts";
import { TurnLog } from "./turn-log.ts";

/** Turns run at most this far ahead of the fastest peer, so a game that is too heavy for all slows down. */
const LONGEST_LEAD_MS = 3000;
const LONGEST_CATCH_UP_MS = 250;

interface RoomRules {
  maxPeers: number;
  turnMs: number;
}

/** One game. Its clock closes the turns, so no peer ever waits for another. */
export class Room {
  log!: TurnLog;
  emptiedAt = 0;
  private seed = 0;
  /** Signs the players' keys. Each game has its own. */
  private secret = randomBytes(16);
  private nextPlayer = 1;
  private readonly seats = new Map<number, Seat>();
  private readonly ballots = new Ballots(this.seats);
  private readonly snapshots = new Snapshots(this.seats, (waiting) => this.adopt(waiting));
  private isTurning = false;

  constructor(
    readonly name: string,
    readonly identity: Identity,
    private readonly clock: Clock,
    private readonly rules: RoomRules,
  ) {
    this.restart();
  }

  get players(): number[] {
    return [...this.seats.keys()];
  }

  /** False if the room is full. */
  admit(guest: Guest, claim: SeatClaim | undefined): boolean {
    const isOwn = claim !== undefined && this.isKeyOf(claim);
    // Its former connection may not have been found dead yet.
    if (isOwn) this.seats.get(claim.player)?.guest.close();
    if (this.seats.size >= this.rules.maxPeers) return false;

    const seat = new Seat(isOwn ? claim.player : this.nextPlayer++, guest, this.clock.now());
    const missed = isOwn && claim.nextTurn !== undefined ? this.log.since(claim.nextTurn) : undefined;
    const isFirst = this.seats.size === 0;
    this.seats.set(seat.player, seat);
    guest.deadline = Number.POSITIVE_INFINITY;
    guest.onMessage = (message, parts) => this.hear(seat, message, parts);
    guest.onEnd = () => this.dismiss(seat);

    if (missed === undefined && isFirst) this.restart();
    else {
      this.welcome(seat, missed ? "resume" : "snapshot");
      if (missed?.turns.length) guest.tell({ type: "turns", ...missed });
      if (missed) seat.fallIn(missed.first * STEPS_PER_TURN);
    }
    if (!this.isTurning) this.turnAt(this.clock.now());
    return true;
  }

  tick(now: number): void {
    this.ballots.count(now);
    this.snapshots.serve(now);
    for (const seat of this.seats.values()) {
      if (seat.droppedInputs > 0) seat.guest.tell({ type: "dropped", inputs: seat.droppedInputs });
      seat.droppedInputs = 0;
    }
  }

  /** Whoever sent it is known from the connection. No message names its own sender. */
  private hear(seat: Seat, message: PeerMessage, parts: Uint8Array[]): void {
    const now = this.clock.now();
    const steps = this.log.next * STEPS_PER_TURN;
    seat.activeAt = now;
    if (seat.restartsUnheard > 0) {
      if (message.type === "restarted") seat.restartsUnheard--;
    } else if (message.type === "input") {
      if (seat.inputAllowance.take(now) && !this.log.isOpenTurnFull)
        this.log.add([seat.player, message.text]);
      else seat.droppedInputs++;
    } else if (message.type === "check") {
      if (!seat.isInStep || message.step <= seat.voted || message.step > steps) return;
      seat.voted = message.step;
      seat.reached = Math.max(seat.reached, message.step);
      this.ballots.vote(seat, message.step, message.checksum, now);
    } else if (message.type === "need") {
      seat.need = { check: message.check, hasGame: message.hasGame };
      seat.isRestoring = false;
      seat.isInStep &&= message.hasGame;
      this.snapshots.serve(now);
    } else if (message.type === "snapshot") this.snapshots.take(seat, message, parts, this.log, now);
    else if (message.type === "restored" && seat.isRestoring) {
      this.ballots.withdraw(seat);
      seat.fallIn(Math.min(message.step, steps));
      seat.voted = seat.reached;
      if (seat.owesExplanation && message.difference) {
        const { step, bodies, state } = message.difference;
        this.broadcast({ type: "mismatch", player: seat.player, difference: { step, bodies, state } });
      }
      seat.owesExplanation = false;
    }
  }

  private dismiss(seat: Seat): void {
    this.seats.delete(seat.player);
    this.log.add([seat.player, LEAVE]);
    this.emptiedAt = this.clock.now();
  }

  /** With no one to give a snapshot, a waiting peer's own game stands. If none has one, a new game starts. */
  private adopt(waiting: Seat[]): void {
    const heir = waiting.find((seat) => seat.isInStep) ?? waiting.find((seat) => seat.need!.hasGame);
    if (heir === undefined) return void this.restart();
    if (!heir.isInStep) this.ballots.forget();
    heir.fallIn(heir.isInStep ? heir.reached : this.log.next * STEPS_PER_TURN);
    heir.owesExplanation = false;
    heir.guest.tell({ type: "keep" });
  }

  private restart(): void {
    this.log = new TurnLog(LOG_MS / this.rules.turnMs);
    this.seed = randomInt(2 ** 32);
    this.secret = randomBytes(16);
    this.ballots.forget();
    for (const seat of this.seats.values()) {
      seat.fallIn(0);
      seat.voted = 0;
      seat.owesExplanation = false;
      this.welcome(seat, "setup");
    }
  }

  private welcome(seat: Seat, start: (RelayMessage & { type: "welcome" })["start"]): void {
    const { player, guest } = seat;
    if (seat.isWelcomed) seat.restartsUnheard++;
    seat.isWelcomed = true;
    guest.tell({
      type: "welcome",
      player,
      key: this.keyOf(player),
      seed: this.seed,
      turnMs: this.rules.turnMs,
      start,
    });
    this.log.add([player, JOIN]);
  }

  private turnAt(due: number): void {
    const { clock, log, rules } = this;
    this.isTurning = this.seats.size > 0;
    if (!this.isTurning) return;
    const now = clock.now();
    const fastest = Math.max(0, ...[...this.seats.values()].map(({ reached }) => reached));
    const lastTurn = fastest / STEPS_PER_TURN + LONGEST_LEAD_MS / rules.turnMs;
    let next = now - due > LONGEST_CATCH_UP_MS ? now : due;
    for (; next <= now; next += rules.turnMs)
      if (log.next < lastTurn) this.broadcast({ type: "turns", ...log.close() });
    clock.after(Math.ceil(next - clock.now()), () => this.turnAt(next));
  }

  private broadcast(message: RelayMessage): void {
    const bytes = encodeMessage(message);
    for (const { guest } of this.seats.values()) guest.send(bytes);
  }

  private keyOf(player: number): string {
    return createHmac("sha256", this.secret).update(String(player)).digest("base64url");
  }

  private isKeyOf({ player, key }: SeatClaim): boolean {
    const [given, real] = [Buffer.from(key), Buffer.from(this.keyOf(player))];
    return given.length === real.length && timingSafeEqual(given, real);
  }
}
