import { reasonOf, SkeinError } from "../../../../shared/errors.ts";
import type { ReplayReport } from "../../../../shared/simulation/contract.ts";
import type { Replay, Segment } from "../../../../shared/simulation/replay-file.ts";
import { describeMisfit, type RawInput } from "../../../../shared/simulation/terms.ts";
import { isTrap } from "../run-command.ts";
import { inflate } from "./deflate.ts";
import type { GameRunner } from "./game-runner.ts";

const FIRST_KEYFRAME_GAP = 300;
const KEYFRAME_BYTES = 64 * 2 ** 20;
const NO_INPUTS: readonly RawInput[] = [];

interface Reel {
  segment: Segment;
  /** The position at which it starts. */
  start: number;
  inputs: Map<number, RawInput[]>;
  checks: Map<number, number>;
}

/** A game's place in a replay. Positions count steps from the start of the file. */
export class ReplayCursor {
  position = 0;
  readonly report: ReplayReport = { steps: 0, checks: 0, matched: 0, firstMismatch: null };
  /** Counts the times that the game was put somewhere else, instead of stepping there. */
  jumps = 0;

  private readonly reels: Reel[];
  private reel!: Reel;
  /** Each check is counted once, however often it is passed. */
  private furthest = 0;
  private readonly keyframes = new Map<number, Uint8Array>();
  private keyframeGap = FIRST_KEYFRAME_GAP;

  constructor(
    private readonly game: GameRunner,
    replay: Replay,
    private readonly options: { name: string; canSeek: boolean },
  ) {
    const misfit = describeMisfit(replay, game.identity);
    if (misfit !== undefined) {
      const fix = "Play it with the module, the version and the build of Rapier that recorded it.";
      throw new SkeinError("wrong-simulation", `${options.name} is of ${misfit}.`, fix);
    }
    this.reels = replay.segments.map((segment) => this.index(segment));
    this.load(this.reels[0]!);
  }

  get hasEnded(): boolean {
    return this.position === this.report.steps;
  }

  advance(): void {
    const { game, report } = this;
    if (this.position === endOf(this.reel)) this.load(this.reelAt(this.position));
    const checksum = this.step();
    if (++this.position <= this.furthest) return;
    this.furthest = this.position;
    const recorded = this.reel.checks.get(game.steps);
    if (recorded !== undefined && recorded === checksum) report.matched++;
    else if (recorded !== undefined) report.firstMismatch ??= game.steps;
    if (this.options.canSeek && this.position % this.keyframeGap === 0) this.keep();
  }

  /** Goes to the nearest known place at or before `position`, unless it is nearer already. */
  approach(position: number): void {
    const reachable = Math.min(position, this.furthest);
    const reel = this.reelAt(reachable);
    const usable = [...this.keyframes.keys()].filter((at) => at > reel.start && at <= reachable);
    const nearest = Math.max(reel.start, ...usable);
    if (this.position >= nearest && this.position <= position) return;
    if (nearest === reel.start) this.load(reel);
    else {
      this.game.restore(this.keyframes.get(nearest)!);
      this.arrive(reel, nearest);
    }
  }

  /** Only Rapier can judge its own part of a snapshot, and it finds some damage no sooner than it steps. */
  private step(): number | undefined {
    const { game, reel } = this;
    try {
      return game.advance(reel.inputs.get(game.steps) ?? NO_INPUTS);
    } catch (cause) {
      if (reel.segment.snapshot === undefined || (cause instanceof SkeinError && !isTrap(cause))) throw cause;
      throw this.corruption(reel.segment.first, "makes the physics engine fail", cause);
    }
  }

  private corruption(step: number, how: string, cause: unknown): SkeinError {
    const problem = `${this.options.name} is corrupt: its snapshot of step ${step} ${how} (${reasonOf(cause)}).`;
    return new SkeinError("bad-file", problem, "Get the file again.", { cause });
  }

  private index(segment: Segment): Reel {
    const inputs = new Map<number, RawInput[]>();
    for (const [step, player, text] of segment.inputs) {
      if (!inputs.has(step)) inputs.set(step, []);
      inputs.get(step)!.push([player, text]);
    }
    const reel = { segment, start: this.report.steps, inputs, checks: new Map(segment.checks) };
    this.report.steps = endOf(reel);
    this.report.checks += reel.checks.size;
    return reel;
  }

  private reelAt(position: number): Reel {
    return this.reels.find((reel) => position < endOf(reel)) ?? this.reels.at(-1)!;
  }

  private load(reel: Reel): void {
    const { seed, snapshot, first } = reel.segment;
    if (snapshot === undefined) this.game.setUp(seed!);
    else this.restore(snapshot, first);
    this.arrive(reel, reel.start);
  }

  private arrive(reel: Reel, position: number): void {
    this.reel = reel;
    this.position = position;
    this.jumps++;
  }

  private restore(snapshot: Uint8Array, first: number): void {
    try {
      this.game.restore(inflate(snapshot));
      if (this.game.steps !== first) throw new Error("it is of another step");
    } catch (cause) {
      throw this.corruption(first, "cannot be read", cause);
    }
  }

  private keep(): void {
    const { keyframes } = this;
    keyframes.set(this.position, this.game.snapshot());
    if ([...keyframes.values()].reduce((total, { length }) => total + length, 0) <= KEYFRAME_BYTES) return;
    this.keyframeGap *= 2;
    for (const position of keyframes.keys())
      if (position % this.keyframeGap !== 0) keyframes.delete(position);
  }
}

const endOf = ({ start, segment }: Reel): number => start + segment.last - segment.first;
