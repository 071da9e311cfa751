import type { Clock } from "../../../../shared/clock.ts";
import { SkeinError } from "../../../../shared/errors.ts";
import { settleWorld } from "../../../../shared/physics/checked-world.ts";
import type { PhysicsEngine } from "../../../../shared/physics/engine.ts";
import {
  type CommonSettings,
  SimulationBoard,
  type SimulationNews,
  type SimulationNotice,
} from "../../../../shared/simulation/contract.ts";
import type { SimulationModule } from "../../../../shared/simulation/module.ts";
import { type Difference, describeDifference } from "../../../../shared/simulation/terms.ts";
import { packError } from "../../../../shared/worker-contract.ts";
import { Publisher } from "../publisher.ts";
import { GameRunner } from "./game-runner.ts";

const MAX_WAITING_MESSAGES = 4096;
/** A module that throws usually does so at every step. */
const FAULT_GAP_MS = 1000;

function notDeterministic(id: string, difference: Difference): SkeinError {
  return new SkeinError(
    "not-deterministic",
    `"${id}" is not deterministic: the same step, run twice, differed ${describeDifference(difference)}.`,
    "Use game.random and not Math.random, read no clock, and keep all that the module remembers in game.state.",
  );
}

/** A game with an audience: its picture, its messages and its faults go to the page. */
export class Stage {
  readonly game: GameRunner;
  /** While it is set, the module's messages are dropped, as for the steps that a seek passes over. */
  isMuted = false;
  private readonly publisher: Publisher;
  private messages: string[] = [];
  private isDebugging = false;
  private hasNewLines = false;
  private isNewsAnnounced = false;
  private lastFaultAt = Number.NEGATIVE_INFINITY;
  private lastStatus = "";

  constructor(
    module: SimulationModule,
    engine: PhysicsEngine,
    readonly settings: CommonSettings,
    readonly clock: Clock,
    readonly notify: (notice: SimulationNotice) => void,
  ) {
    this.game = new GameRunner(module, engine, {
      onMessage: (text) => {
        if (!this.isMuted && this.messages.length < MAX_WAITING_MESSAGES) this.messages.push(text);
      },
      onFault: (error) => {
        if (clock.now() - this.lastFaultAt < FAULT_GAP_MS) return;
        this.lastFaultAt = clock.now();
        this.report(error);
      },
      onUnstable: (difference) => {
        // The first says it all, and the check is too slow to keep up for nothing.
        this.game.selfCheck = false;
        this.report(notDeterministic(module.id, difference));
      },
    });
    this.game.selfCheck = settings.selfCheck;
    const { maxBodies } = settleWorld(module.world);
    this.publisher = new Publisher(this.game.core, maxBodies, (buffer) => notify({ type: "buffer", buffer }));
  }

  /** Shows the game as it is now, at `time`. */
  show(time: number, { step = this.game.steps, jumps = false } = {}): void {
    this.publisher.publish(time, jumps);
    Atomics.store(this.settings.board, SimulationBoard.step, step);
    this.hasNewLines ||= this.isDebugging;
    this.announceNews();
  }

  /** Tells the page, if it differs from the last. */
  tellStatus(status: (SimulationNotice & { type: "status" })["status"]): void {
    const text = JSON.stringify(status);
    if (text !== this.lastStatus) this.notify({ type: "status", status });
    this.lastStatus = text;
  }

  report(error: SkeinError): void {
    this.notify({ type: "error", error: packError(error) });
  }

  setDebug(enabled: boolean): void {
    this.isDebugging = enabled;
    this.hasNewLines = true;
    this.announceNews();
  }

  takeNews(): SimulationNews {
    const news: SimulationNews = { messages: this.messages };
    if (this.hasNewLines) news.lines = this.isDebugging ? this.game.core.solver.debugLines() : null;
    this.messages = [];
    this.hasNewLines = this.isNewsAnnounced = false;
    return news;
  }

  /** For a capture that starts in mid-run. */
  save() {
    const { game, messages, isDebugging, hasNewLines, isNewsAnnounced, lastFaultAt, lastStatus } = this;
    const fields = { messages, isDebugging, hasNewLines, isNewsAnnounced, lastFaultAt, lastStatus };
    return { game: game.snapshot(), selfCheck: game.selfCheck, fields };
  }

  load({ game, selfCheck, fields }: ReturnType<Stage["save"]>): void {
    Object.assign(this, fields);
    this.game.selfCheck = selfCheck;
    this.game.restore(game);
    this.show(this.clock.now());
  }

  private announceNews(): void {
    if (this.isNewsAnnounced || (this.messages.length === 0 && !this.hasNewLines)) return;
    this.isNewsAnnounced = true;
    this.notify({ type: "news" });
  }
}
