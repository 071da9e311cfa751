import { SkeinError } from "../../../../shared/errors.ts";
import {
  encodeReplay,
  MAX_REPLAY_BYTES,
  MAX_REPLAY_STEPS,
  MAX_SEGMENTS,
  type Segment,
} from "../../../../shared/simulation/replay-file.ts";
import type { RawInput } from "../../../../shared/simulation/terms.ts";
import { deflate } from "./deflate.ts";
import type { GameRunner } from "./game-runner.ts";

/** Numbers, brackets and commas. */
const BYTES_PER_ENTRY = 32;
/** At worst, in JSON and UTF-8. */
const BYTES_PER_CHARACTER = 3;

/** Gathers a replay. At the file's limits it stops, says so, and keeps all that it has. */
export class Recorder {
  private readonly segments: Segment[] = [];
  private open: Segment | undefined;
  private bytes = 1024;
  private steps = 0;
  private isFull = false;

  constructor(
    private readonly game: GameRunner,
    private readonly onFull: (error: SkeinError) => void,
  ) {}

  /** From where the game is now: just set up with `seed`, or else anywhere. */
  begin(seed?: number): void {
    if (this.isFull) return;
    const { steps } = this.game;
    const start = seed === undefined ? { snapshot: deflate(this.game.snapshot()) } : { seed };
    this.open = { ...start, first: steps, last: steps, inputs: [], checks: [] };
    if (
      this.takeRoom(4 * BYTES_PER_ENTRY + (start.snapshot?.length ?? 0), this.segments.length < MAX_SEGMENTS)
    )
      this.segments.push(this.open);
  }

  /** After each step. */
  note(inputs: readonly RawInput[], checksum: number | undefined): void {
    const segment = this.open;
    if (segment === undefined) return;
    let bytes = checksum === undefined ? 0 : BYTES_PER_ENTRY;
    for (const [, text] of inputs) bytes += BYTES_PER_ENTRY + BYTES_PER_CHARACTER * text.length;
    if (!this.takeRoom(bytes, this.steps++ < MAX_REPLAY_STEPS)) return;
    for (const input of inputs) segment.inputs.push([segment.last, ...input]);
    segment.last++;
    if (checksum !== undefined) segment.checks.push([segment.last, checksum]);
  }

  /** Ends the segment by `last`, without the checks from `firstBadCheck` on, which this peer got wrong. */
  cut(last: number, firstBadCheck = Number.POSITIVE_INFINITY): void {
    const segment = this.open;
    if (segment === undefined) return;
    segment.last = Math.max(segment.first, Math.min(segment.last, last));
    segment.inputs = segment.inputs.filter(([step]) => step < segment.last);
    segment.checks = segment.checks.filter(([step]) => step <= segment.last && step < firstBadCheck);
    this.open = undefined;
  }

  finish(): Uint8Array {
    if (this.segments.length > 0) return encodeReplay({ ...this.game.identity, segments: this.segments });
    throw new SkeinError(
      "bad-argument",
      "stopRecording: nothing was recorded.",
      "Wait until the game is playing.",
    );
  }

  private takeRoom(bytes: number, isAllowed: boolean): boolean {
    this.bytes += bytes;
    if (isAllowed && this.bytes <= MAX_REPLAY_BYTES) return true;
    this.isFull = true;
    this.open = undefined;
    const problem = `The recording has reached a replay's limits (24 hours, ${MAX_REPLAY_BYTES} bytes), and has ended.`;
    this.onFull(new SkeinError("queue-full", problem, "Call stopRecording to take it, then start another."));
    return false;
  }
}
