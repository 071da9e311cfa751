import { SkeinError } from "../../../../shared/errors.ts";
import { STEP_MS } from "../../../../shared/physics/contract.ts";
import { decodeReplay } from "../../../../shared/simulation/replay-file.ts";
import { showingTime } from "../publisher.ts";
import { inSlices, SLICE_WORK, Ticker } from "../ticker.ts";
import { ReplayCursor } from "./replay-cursor.ts";
import type { Stage } from "./stage.ts";

/** Plays a replay in time, with pause, speed and seek. */
export class ReplayPlayer {
  private readonly cursor: ReplayCursor;
  private readonly ticker: Ticker;
  private speed = 1;
  /** The part of a step that the speed has left over. */
  private owed = 0;
  private isPaused = false;
  private seeking: { position: number; done: Promise<void> } | undefined;
  private shownJumps = 0;
  private hasMismatched = false;
  private isClosed = false;

  constructor(
    private readonly stage: Stage,
    bytes: Uint8Array,
  ) {
    this.cursor = new ReplayCursor(stage.game, decodeReplay(bytes), { name: "The replay", canSeek: true });
    this.ticker = new Ticker(stage.clock, (due, began) => this.tick(due, began));
    this.show(stage.clock.now());
  }

  setPaused(paused: boolean): void {
    this.isPaused = paused;
    this.tellStatus();
  }

  setSpeed(speed: number): void {
    this.speed = speed;
    this.tellStatus();
  }

  stepByHand(count: number): Promise<void> {
    return this.seek((this.seeking?.position ?? this.cursor.position) + count);
  }

  /** A seek that comes during another takes its place, and both resolve at the later one's end. */
  seek(step: number): Promise<void> {
    const position = Math.min(step, this.cursor.report.steps);
    const done = this.seeking?.done ?? Promise.resolve().then(() => this.travel());
    this.seeking = { position, done };
    this.cursor.approach(position);
    this.tellStatus();
    return done;
  }

  close(): void {
    this.isClosed = true;
    this.ticker.stop();
  }

  private async travel(): Promise<void> {
    const { cursor, stage } = this;
    stage.isMuted = true;
    try {
      // A later seek may come between the last slice and this function's next turn.
      while (cursor.position !== this.seeking!.position && !this.isClosed) {
        await inSlices(stage.clock, () =>
          cursor.position < this.seeking!.position && !this.isClosed ? this.step() : 0,
        );
      }
    } finally {
      stage.isMuted = false;
      this.seeking = undefined;
    }
    if (!this.isClosed) this.show(stage.clock.now(), true);
  }

  private tick(due: number, began: number): void {
    const before = this.cursor.position;
    this.owed += this.speed;
    try {
      // A speed that the thread cannot reach is given up, and not owed for later.
      for (let work = 0; this.owed >= 1 && work < SLICE_WORK && !this.cursor.hasEnded; this.owed--)
        work += this.step();
    } catch (error) {
      if (!(error instanceof SkeinError) || error.code !== "bad-file") throw error;
      this.stage.report(error);
      this.setPaused(true);
      return;
    }
    this.owed %= 1;
    if (this.cursor.position === before) return;
    // In slow motion, a step must be blended over all the ticks until the next.
    const stretch = STEP_MS * Math.max(0, 1 / this.speed - 1);
    this.show(showingTime(due, began, this.stage.clock.now()) + stretch);
  }

  /** Returns its work. */
  private step(): number {
    this.cursor.advance();
    return this.stage.game.core.work;
  }

  private show(time: number, jumps = this.cursor.jumps !== this.shownJumps): void {
    const { position, report } = this.cursor;
    this.shownJumps = this.cursor.jumps;
    this.stage.show(time, { step: position, jumps });
    this.tellStatus();
    if (report.firstMismatch === null || this.hasMismatched) return;
    this.hasMismatched = true;
    const problem = `The replay does not match its check at step ${report.firstMismatch}.`;
    const fix = "If the module has changed, raise its version. Else look for the cause with selfCheck.";
    this.stage.report(new SkeinError("out-of-step", problem, fix));
  }

  private tellStatus(): void {
    const { cursor, seeking, isPaused, speed } = this;
    const state = seeking ? "seeking" : cursor.hasEnded ? "ended" : isPaused ? "paused" : "playing";
    if (state === "playing") this.ticker.start();
    else this.ticker.stop();
    this.stage.tellStatus({ ...cursor.report, state, speed });
  }
}
