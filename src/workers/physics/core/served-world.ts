import type { Clock } from "../../../shared/clock.ts";
import type { SkeinError } from "../../../shared/errors.ts";
import { newCommand } from "../../../shared/physics/command.ts";
import type { PhysicsLines } from "../../../shared/physics/contract.ts";
import type { PhysicsEngine } from "../../../shared/physics/engine.ts";
import { type Batch, BatchReader } from "../../../shared/physics/remote/batch.ts";
import {
  Board,
  type News,
  type Outcome,
  type Request,
  type Response,
} from "../../../shared/physics/remote/messages.ts";
import { packError } from "../../../shared/worker-contract.ts";
import { explainFailure, isTrap, refusedBy } from "./run-command.ts";
import { WorldRunner } from "./world-runner.ts";

interface ServerLine {
  post(response: Response): void;
  onTrap(error: SkeinError): void;
}

/** The engine's end of one `RemoteWorld`. It answers every batch, whatever fails in it. */
export class ServedWorld {
  private readonly runner: WorldRunner;
  private readonly command = newCommand();
  private outcomes: Outcome[] = [];
  private cancelSlice: (() => void) | undefined;
  private isNewsUnheard = false;
  private failure: SkeinError | undefined;
  private hadForces = false;
  private forcesStep = 0;
  private sentLines: PhysicsLines | null = null;

  constructor(
    engine: PhysicsEngine,
    private readonly request: Request & { physics: "create" },
    private readonly clock: Clock,
    private readonly line: ServerLine,
  ) {
    const { world, settings } = request;
    this.runner = new WorldRunner(engine, settings, clock, {
      onTick: () => this.tell(),
      onFailure: (error) => {
        if (isTrap(error)) return line.onTrap(error);
        this.failure = error;
        this.tell();
      },
    });
    this.runner.startPublishing((buffer) => line.post({ physics: "buffer", world, buffer }));
  }

  get isInBatch(): boolean {
    return this.runner.stepsOwed > 0;
  }

  /** For a capture that starts in mid-run. */
  save() {
    const { request, isNewsUnheard, hadForces, forcesStep } = this;
    return { request, runner: this.runner.save(), news: { isNewsUnheard, hadForces, forcesStep } };
  }

  load({ runner, news }: ReturnType<ServedWorld["save"]>): void {
    Object.assign(this, news);
    this.sentLines = null;
    this.runner.load(runner);
  }

  take(batch: Batch): void {
    this.runner.isHeld = true;
    this.work(new BatchReader(batch), false);
  }

  heard(): void {
    this.isNewsUnheard = false;
    if (!this.runner.isHeld) this.tell();
  }

  stop(): void {
    this.cancelSlice?.();
    this.runner.stop();
  }

  dispose(): void {
    this.stop();
    this.runner.dispose();
  }

  private work(reader: BatchReader, isResuming: boolean): void {
    const { runner, command } = this;
    for (let hasBegun = isResuming; hasBegun || reader.read(command); hasBegun = false) {
      try {
        if (!hasBegun) runner.begin(command);
        runner.stepSlice();
        if (runner.stepsOwed > 0) {
          // The thread's other worlds get their turn meanwhile.
          this.cancelSlice = this.clock.after(0, () => this.work(reader, true));
          return;
        }
        const value = runner.finish(command);
        if (value !== undefined || command.call === "settled") this.outcomes.push({ at: reader.at, value });
      } catch (thrown) {
        runner.stepsOwed = 0;
        const error = explainFailure(command.call, thrown);
        if (isTrap(error)) {
          this.line.onTrap(error);
          return;
        }
        this.outcomes.push({
          at: reader.at,
          error: packError(error),
          refused: refusedBy(runner.core, command),
        });
      }
    }
    runner.isHeld = reader.batch.continues;
    this.reply();
  }

  private reply(): void {
    const { outcomes, request } = this;
    this.outcomes = [];
    try {
      this.runner.publish();
      this.writeBoard();
      this.line.post({ physics: "reply", world: request.world, outcomes, news: this.takeNews() ?? {} });
    } catch (thrown) {
      // With no picture to go on, the page cannot use this world any more.
      const error = explainFailure("reading poses", thrown);
      if (isTrap(error)) this.line.onTrap(error);
      else this.line.post({ physics: "ended", world: request.world, error: packError(error) });
    }
  }

  private tell(): void {
    this.writeBoard();
    const news = this.isNewsUnheard ? undefined : this.takeNews();
    if (news === undefined) return;
    this.isNewsUnheard = true;
    this.line.post({ physics: "news", world: this.request.world, news });
  }

  private writeBoard(): void {
    const { core } = this.runner;
    Atomics.store(this.request.board, Board.awake, Number(core.isAwake));
    Atomics.store(this.request.board, Board.steps, core.steps);
  }

  /** Undefined in the usual case, when a step has nothing to say but its poses. */
  private takeNews(): News | undefined {
    const { collisions, forces, steps } = this.runner.core;
    let news: News | undefined;
    if (!collisions.isEmpty) news = { collisions: collisions.peek() };
    collisions.clear();
    if (steps !== this.forcesStep && (forces.length > 0 || this.hadForces))
      news = { ...news, forces: Float64Array.from(forces) };
    this.forcesStep = steps;
    this.hadForces = forces.length > 0;
    const lines = this.runner.debugLines();
    if (lines !== this.sentLines) news = { ...news, lines };
    this.sentLines = lines;
    if (this.failure !== undefined) news = { ...news, failure: packError(this.failure) };
    this.failure = undefined;
    return news;
  }
}
