import type { ChannelBuffer } from "../../../shared/channel/header.ts";
import type { Clock } from "../../../shared/clock.ts";
import type { SkeinError } from "../../../shared/errors.ts";
import { refusal } from "../../../shared/physics/check-values.ts";
import type { WorldSettings } from "../../../shared/physics/checked-world.ts";
import type { Command } from "../../../shared/physics/command.ts";
import type { PhysicsLines } from "../../../shared/physics/contract.ts";
import type { PhysicsEngine } from "../../../shared/physics/engine.ts";
import { SteeringCells } from "../../../shared/steering.ts";
import { Publisher, showingTime } from "./publisher.ts";
import { explainFailure, runCommand } from "./run-command.ts";
import { SLICE_WORK, Ticker } from "./ticker.ts";
import { WorldCore } from "./world-core.ts";

interface RunnerListener {
  /** The world's own clock has stepped it. */
  onTick(): void;
  /** Such a step failed, and the world has paused. */
  onFailure(error: SkeinError): void;
}

/** A world in time: its clock, steps by hand, and its picture. A command goes to `begin`, then `finish`. */
export class WorldRunner {
  readonly core: WorldCore;
  /** What the command that has begun still needs, through `stepSlice`, before it can finish. */
  stepsOwed = 0;
  /** Keeps the clock from stepping between calls that belong together. */
  isHeld = false;

  private readonly ticker: Ticker;
  private publisher: Publisher | undefined;
  private publishedSteps = -1;
  private isDebugging = false;
  private lines: PhysicsLines | undefined;

  constructor(
    engine: PhysicsEngine,
    private readonly settings: WorldSettings,
    private readonly clock: Clock,
    private readonly listener: RunnerListener,
  ) {
    this.core = new WorldCore(engine, settings.gravity);
    this.ticker = new Ticker(clock, (due, began) => this.tick(due, began));
  }

  get isPublishing(): boolean {
    return this.publisher !== undefined;
  }

  startPublishing(announce: (buffer: ChannelBuffer) => void): void {
    this.publisher = new Publisher(this.core, this.settings.maxBodies, announce);
  }

  begin({ call, details }: Command): void {
    this.stepsOwed = call === "step" ? details : call === "until" ? details - this.core.steps : 0;
    if (this.stepsOwed >= 0) return;
    throw refusal(call, `the world is at step ${this.core.steps}, past ${details}`, "Ask for a later step.");
  }

  stepSlice(): void {
    for (let work = 0; work < SLICE_WORK && this.stepsOwed > 0; work += this.core.work) {
      this.stepsOwed--;
      this.core.step();
    }
  }

  finish(command: Command): unknown {
    const { call, values, details } = command;
    this.lines = undefined;
    if (call === "resume") this.ticker.start();
    else if (call === "pause") this.ticker.stop();
    else if (call === "until") return { step: this.core.steps, checksum: this.core.checksum() };
    else if (call === "setDebug") this.isDebugging = values[0] === 1;
    else if (call === "watchChannel")
      this.publisher!.clockOffset = (this.clock.timeOrigin ?? details) - details;
    else if (call !== "step" && call !== "settled") return runCommand(this.core, command);
  }

  publish(time = this.core.steps === this.publishedSteps ? undefined : this.clock.now()): void {
    this.publishedSteps = this.core.steps;
    this.publisher?.publish(time);
  }

  debugLines(): PhysicsLines | null {
    if (!this.isDebugging) return null;
    this.lines ??= this.core.solver.debugLines();
    return this.lines;
  }

  /** For a capture that starts in mid-run. It stops the clock, which `load` starts again. */
  save() {
    const { core, isHeld, isDebugging } = this;
    const { isRunning } = this.ticker;
    const steered = [...core.characters.steered.keys()];
    this.stop();
    return { core: core.save(), engine: core.solver.snapshot(), steered, isHeld, isDebugging, isRunning };
  }

  load(saved: ReturnType<WorldRunner["save"]>): void {
    const { steered } = this.core.characters;
    this.core.restore(saved.core, saved.engine);
    // Only a rerun lacks them, and there the capture says what each would have held.
    for (const index of saved.steered)
      if (!steered.has(index)) steered.set(index, new SteeringCells(SteeringCells.allocate()));
    this.isHeld = saved.isHeld;
    this.isDebugging = saved.isDebugging;
    this.lines = undefined;
    this.publish(this.clock.now());
    if (saved.isRunning) this.ticker.start();
  }

  /** For a world whose engine has trapped, and must not be called again. */
  stop(): void {
    this.ticker.stop();
  }

  dispose(): void {
    this.stop();
    this.core.solver.dispose();
  }

  private tick(due: number, began: number): void {
    if (this.isHeld) return;
    try {
      const wasAwake = this.core.isAwake;
      this.core.step();
      if (wasAwake || this.core.isAwake) this.lines = undefined;
      this.publish(showingTime(due, began, this.clock.now()));
      this.listener.onTick();
    } catch (thrown) {
      this.stop();
      this.listener.onFailure(explainFailure("step", thrown));
    }
  }
}
