import type { ChannelBuffer } from "../../../shared/channel/header.ts";
import type { Clock } from "../../../shared/clock.ts";
import type { SkeinError } from "../../../shared/errors.ts";
import { CheckedWorld, type WorldSettings } from "../../../shared/physics/checked-world.ts";
import type { Command } from "../../../shared/physics/command.ts";
import type {
  BodyPose,
  ContactForce,
  PhysicsLines,
  PhysicsWorld,
  PoseSource,
  Received,
} from "../../../shared/physics/contract.ts";
import type { Body } from "../../../shared/physics/descriptions.ts";
import type { PhysicsEngine } from "../../../shared/physics/engine.ts";
import { unpackForces } from "../../../shared/physics/forces.ts";
import { indexOf } from "../../../shared/physics/handles.ts";
import { getPose } from "../../../shared/physics/states.ts";
import { explainFailure, isTrap, refusedBy } from "./run-command.ts";
import { WorldRunner } from "./world-runner.ts";

/** A world on its engine's own thread. Each call is done when it returns. */
export class LocalWorld extends CheckedWorld<"local"> implements PhysicsWorld<"local">, PoseSource {
  readonly runner: WorldRunner;
  /** From a step by the world's own clock, which has no caller to throw to. */
  private failure: SkeinError | undefined;
  private isPublishingDue = false;

  constructor(engine: PhysicsEngine, settings: WorldSettings, clock: Clock) {
    super(settings);
    this.runner = new WorldRunner(engine, settings, clock, {
      onTick() {},
      onFailure: (error) => {
        this.paused = true;
        this.failure = error;
        if (isTrap(error)) this.ending = error;
      },
    });
  }

  get steps(): number {
    return this.runner.core.steps;
  }

  get awake(): boolean {
    return this.ending === undefined && this.runner.core.isAwake;
  }

  received(): Received {
    this.raise();
    return this.runner.core.collisions.take(this, false);
  }

  contactForces(): readonly ContactForce[] {
    return unpackForces(this.runner.core.forces);
  }

  debugLines(): PhysicsLines | null {
    return this.ending === undefined ? this.runner.debugLines() : null;
  }

  watchChannel(listener: (buffer: ChannelBuffer) => void, timeOrigin: number): void {
    this.runner.startPublishing(listener);
    this.order("watchChannel", timeOrigin);
  }

  dispose(): void {
    if (this.ending === undefined) this.runner.dispose();
    this.ending ??= this.disposedError();
  }

  protected submit(command: Command): void {
    this.ask(command);
  }

  protected ask(command: Command): unknown {
    const { runner } = this;
    try {
      runner.begin(command);
      while (runner.stepsOwed > 0) runner.stepSlice();
      return runner.finish(command);
    } catch (thrown) {
      for (const handle of refusedBy(runner.core, command)) this.handles.release(handle);
      const error = explainFailure(command.call, thrown);
      if (isTrap(error)) {
        this.ending = error;
        runner.stop();
      }
      throw error;
    } finally {
      this.publishSoon();
    }
  }

  protected async await(command: Command): Promise<unknown> {
    this.raise();
    return this.ask(command);
  }

  protected readPose(body: Body, out: BodyPose): BodyPose {
    const { bodies } = this.runner.core;
    return getPose(bodies.states, bodies.read(indexOf(body)), out);
  }

  protected readGrounded(character: Body): boolean {
    return this.runner.core.characters.walkers.get(indexOf(character))!.isGrounded;
  }

  private raise(): void {
    const { failure } = this;
    this.failure = undefined;
    if (failure !== undefined) throw failure;
  }

  private publishSoon(): void {
    if (this.isPublishingDue || !this.runner.isPublishing) return;
    this.isPublishingDue = true;
    void Promise.resolve().then(() => {
      this.isPublishingDue = false;
      if (this.ending === undefined) this.runner.publish();
    });
  }
}
