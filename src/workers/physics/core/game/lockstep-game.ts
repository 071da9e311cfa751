import { reasonOf, SkeinError } from "../../../../shared/errors.ts";
import { readRelayMessage } from "../../../../shared/lockstep/check-message.ts";
import {
  encodeMessage,
  type LinkEvent,
  type LinkOrder,
  LOCKSTEP_VERSION,
  type PeerMessage,
  type RelayMessage,
  type SeatClaim,
} from "../../../../shared/lockstep/messages.ts";
import { SimulationBoard, type SimulationStatus } from "../../../../shared/simulation/contract.ts";
import {
  type Difference,
  JOIN,
  LEAVE,
  type RawInput,
  STEPS_PER_CHECK,
} from "../../../../shared/simulation/terms.ts";
import { showingTime } from "../publisher.ts";
import { isTrap } from "../run-command.ts";
import { SLICE_WORK } from "../ticker.ts";
import { inflate } from "./deflate.ts";
import { explainCheck, packDonation } from "./donation.ts";
import { LiveGame } from "./live-game.ts";
import { CATCH_UP_MS, Pacer } from "./pacer.ts";
import type { Stage } from "./stage.ts";
import { TurnQueue } from "./turn-queue.ts";

/** This far behind, another peer's snapshot is the quicker way to the present. */
const HOPELESS_MS = 20_000;
const RETRY_MS = 1000;

type Message<Type> = RelayMessage & { type: Type };

/** One peer of a game. It plays the relay's turns, and gives and takes snapshots. */
export class LockstepGame extends LiveGame {
  private link: number | null = null;
  private isSeated = false;
  private isRefused = false;
  private hasHeardNonsense = false;
  private turns = new TurnQueue();
  private pacer = new Pacer();
  /** Set while a snapshot is awaited; with the check that it failed, if that is why. */
  private need: { check?: number } | undefined;
  private isCatchingUp = false;
  private cancelPlay: (() => void) | undefined;
  private cancelRetry: (() => void) | undefined;
  /** When each input that has not been played was sent. */
  private sentAt: number[] = [];

  constructor(
    stage: Stage,
    private readonly room: string,
    record: boolean,
    private order: (order: LinkOrder) => void,
    private seat?: SeatClaim,
  ) {
    super(stage, record);
  }

  start(): void {
    this.tellStatus();
  }

  /** For a capture that starts in mid-run. Undefined during a repair, whose trace a snapshot lacks. */
  save() {
    this.refuseWhileRecording();
    if (this.need !== undefined) return undefined;
    const { link, seat, isSeated, isRefused, isCatchingUp, sentAt, hasGame, checks } = this;
    const fields = { link, seat, isSeated, isRefused, isCatchingUp, sentAt, hasGame, checks };
    return { fields, turns: { ...this.turns }, pacer: { ...this.pacer } };
  }

  load({ fields, turns, pacer }: NonNullable<ReturnType<LockstepGame["save"]>>): void {
    Object.assign(this, fields);
    Object.assign(this.turns, turns);
    Object.assign(this.pacer, pacer);
    this.play();
  }

  protected get standing(): Pick<SimulationStatus, "state" | "player"> {
    const player = this.seat?.player ?? null;
    if (this.isRefused || !this.isSeated) return { state: this.isRefused ? "refused" : "connecting", player };
    if (!this.hasGame) return { state: "joining", player };
    if (this.need?.check !== undefined) return { state: "repairing", player };
    return { state: this.isCatchingUp ? "catching-up" : "playing", player };
  }

  send(text: string): void {
    if (!this.isSeated) return;
    this.sentAt.push(this.stage.clock.now());
    this.tell({ type: "input", text });
  }

  hear(event: LinkEvent): void {
    if (this.isRefused) return;
    if ("link" in event) this.useLink(event.link);
    else {
      const read = readRelayMessage(event.bytes);
      if (read === undefined) this.skipNonsense();
      else this.take(read.message, read.parts, event.arrivedAt);
    }
    // A hidden page's timers are slowed to one a second, but its messages are not.
    this.play();
    this.tellStatus();
  }

  /** The net worker has been replaced. The peer keeps its game and its seat, as after any lost link. */
  relink(order: (order: LinkOrder) => void): void {
    this.order = order;
    if (this.isRefused) order({ close: true });
    else this.hear({ link: null });
  }

  close(): void {
    this.isRefused = true;
    this.cancelPlay?.();
    this.cancelRetry?.();
    this.order({ close: true });
  }

  /** If it held turns, this peer falls behind until it asks for a snapshot. */
  private skipNonsense(): void {
    if (this.hasHeardNonsense) return;
    this.hasHeardNonsense = true;
    const problem = "The relay sent a message that makes no sense, so it was skipped.";
    this.stage.report(new SkeinError("bad-datagram", problem, "Use the same release of Skein for both."));
  }

  private useLink(link: number | null): void {
    const { seat, room, game } = this;
    this.link = link;
    this.isSeated = false;
    this.cancelRetry?.();
    const isInStep = this.hasGame && this.need?.check === undefined;
    const nextTurn = isInStep ? this.turns.firstMissing(game.steps) : undefined;
    const claim = seat && { player: seat.player, key: seat.key, nextTurn };
    this.tell({ type: "hello", protocol: LOCKSTEP_VERSION, room, identity: game.identity, seat: claim });
  }

  private take(message: RelayMessage, parts: Uint8Array[], arrivedAt: number): void {
    const { stage, turns } = this;
    if (message.type === "turns") {
      turns.add(message);
      // By the net worker's clock, so that a stall of this thread is not taken for the link's jitter.
      this.pacer.noteArrival(turns.newest, arrivedAt);
    } else if (message.type === "welcome") this.sitDown(message);
    else if (message.type === "verdict") this.heed(message);
    else if (message.type === "donate") this.donate(message);
    else if (message.type === "restore") this.restore(message, parts);
    else if (message.type === "keep") this.need = undefined;
    else if (message.type === "mismatch") {
      stage.notify({ type: "mismatch", mismatch: { player: message.player, ...message.difference } });
    } else if (message.type === "dropped") {
      this.sentAt.splice(-message.inputs);
      const problem = "The relay dropped inputs that came too fast.";
      stage.report(new SkeinError("message-limit", problem, "Send fewer, or put several in one."));
    } else if (message.type === "refused") {
      stage.report(new SkeinError(message.code, message.problem, message.fix));
      this.close();
    }
  }

  private sitDown(welcome: Message<"welcome">): void {
    if (this.isSeated) this.tell({ type: "restarted" });
    this.seat = { player: welcome.player, key: welcome.key };
    this.stage.notify({ type: "seat", seat: this.seat });
    this.isSeated = true;
    this.pacer = new Pacer(welcome.turnMs);
    this.sentAt = [];
    this.cancelRetry?.();
    const failedCheck = this.need?.check;
    this.need = undefined;
    if (welcome.start === "resume") return;
    this.recorder?.cut(this.game.steps, failedCheck);
    this.turns = new TurnQueue();
    this.hasGame = false;
    if (welcome.start === "setup") this.setUp(welcome.seed);
    else this.ask({});
  }

  private heed({ step, agreed, witnesses }: Message<"verdict">): void {
    if (agreed) this.checks.checksAgreed += Number(witnesses > 1);
    else if (this.need?.check === undefined) {
      this.checks.checksFailed++;
      // A second request would bring a second snapshot, which the relay would wait for it to restore.
      if (this.need === undefined) this.ask({ check: step });
      else this.need.check = step;
    }
  }

  private ask(need: { check?: number }): void {
    this.need = need;
    this.tell({ type: "need", ...need, hasGame: this.hasGame });
  }

  private donate({ ticket, check }: Message<"donate">): void {
    try {
      this.tell({ type: "snapshot", ticket, step: this.game.steps }, packDonation(this.game, check));
    } catch (error) {
      if (!(error instanceof SkeinError)) throw error;
      this.stage.report(error);
    }
  }

  private restore(message: Message<"restore">, [snapshot, theirTrace]: Uint8Array[]): void {
    const { game, need, stage } = this;
    if (need === undefined) return;
    let difference: Difference | undefined;
    try {
      if (need.check !== undefined) difference = explainCheck(game, need.check, theirTrace!);
      game.restore(inflate(snapshot!));
    } catch (cause) {
      if (isTrap(cause)) throw cause;
      const problem = `Another peer's snapshot could not be read (${reasonOf(cause)}).`;
      stage.report(new SkeinError("out-of-step", problem, "Skein asks for another.", { cause }));
      this.hasGame = false;
      this.cancelRetry = stage.clock.after(RETRY_MS, () => this.ask(need));
      return;
    }
    this.hasGame = true;
    this.need = undefined;
    this.sentAt = [];
    this.turns.add(message);
    this.recorder?.cut(game.steps, need.check);
    this.recorder?.begin();
    this.tell({ type: "restored", step: game.steps, difference });
    stage.show(stage.clock.now(), { jumps: true });
  }

  private readonly play = (): void => {
    const { game, pacer, stage, turns } = this;
    this.cancelPlay?.();
    this.cancelPlay = undefined;
    if (!this.hasGame || this.isRefused) return;

    const began = stage.clock.now();
    const first = game.steps;
    for (let work = 0; work < SLICE_WORK && pacer.dueAt(game.steps) <= began; work += game.core.work) {
      const inputs = turns.inputsAt(game.steps);
      if (inputs === undefined) break;
      this.playStep(inputs, began);
    }
    const now = stage.clock.now();
    if (game.steps > first) stage.show(showingTime(pacer.dueAt(game.steps - 1), began, now));

    const canGoOn = turns.inputsAt(game.steps) !== undefined && Number.isFinite(pacer.dueAt(game.steps));
    if (canGoOn) this.cancelPlay = stage.clock.after(pacer.dueAt(game.steps) - now, this.play);
    this.watchLag(canGoOn || game.steps > first, now);
  };

  private playStep(inputs: readonly RawInput[], now: number): void {
    for (const [player, text] of inputs) {
      const sentAt =
        player === this.seat?.player && text !== JOIN && text !== LEAVE ? this.sentAt.shift() : undefined;
      if (sentAt !== undefined)
        Atomics.store(this.stage.settings.board, SimulationBoard.inputDelayMs, now - sentAt);
    }
    const checksum = this.advance(inputs);
    const { steps } = this.game;
    if (checksum !== undefined && this.need?.check === undefined && this.isSeated)
      this.tell({ type: "check", step: steps, checksum });
    // A snapshot that is on its way may be of an earlier step than this.
    if (steps % STEPS_PER_CHECK === 0 && this.need === undefined) this.turns.forgetBefore(steps);
  }

  private watchLag(isStepping: boolean, now: number): void {
    const { game, pacer, stage } = this;
    const behind = this.turns.stepsAfter(game.steps);
    Atomics.store(stage.settings.board, SimulationBoard.stepsBehind, behind);
    Atomics.store(stage.settings.board, SimulationBoard.bufferMs, pacer.bufferMs);
    if (this.isSeated && this.need === undefined && behind * pacer.stepMs > HOPELESS_MS) this.ask({});

    const wasCatchingUp = this.isCatchingUp;
    const lateMs = now - pacer.dueAt(game.steps);
    this.isCatchingUp = lateMs > (wasCatchingUp ? 0 : CATCH_UP_MS) && (isStepping || wasCatchingUp);
    if (this.isCatchingUp !== wasCatchingUp) this.tellStatus();
  }

  private tell(message: PeerMessage, parts?: Uint8Array[]): void {
    if (this.link !== null)
      this.order({ link: this.link, bytes: encodeMessage(message, parts), isBulk: parts !== undefined });
  }
}
