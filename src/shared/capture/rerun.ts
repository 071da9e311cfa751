import type { DirtySlots } from "../channel/dirty-slots.ts";
import type { Segment } from "../channel/segment.ts";
import { clauseOf, messageOf, SkeinError } from "../errors.ts";
import { type CapturedEvent, type CaptureHeader, readChunk } from "./capture-file.ts";
import { OutputHash } from "./output-hash.ts";
import type { Tap } from "./tap.ts";
import { unpackValue } from "./values.ts";

export interface RerunReport {
  events: number;
  /** How long the thread was captured for, and how long it was busy in this rerun. */
  seconds: number;
  busySeconds: number;
  /** Of all that the thread put out now, and then. */
  checksum: number;
  /** Null, like `matched`, where the capture ends before its first checksum. That of main has only one, at its `stop`. */
  expected: number | null;
  matched: boolean | null;
  /** Seconds into the capture by which the two had first parted. */
  partedBy: number | null;
}

/** How a rerun compared with the original run. */
export interface RerunResult extends RerunReport, Pick<CaptureHeader, "thread" | "start"> {
  /** Why the capture ends early, if it does: "is cut short", where it is corrupt, or that it was full. It was played that far. */
  flaw: string | null;
}

interface RerunHost {
  /** The real clock. */
  now(): number;
  sleep(milliseconds: number): Promise<void>;
  /** Hands the thread one event. The next waits for a promise that it returns. */
  deliver(source: number, value: unknown, at: number): unknown;
  /** Awaited after each event, and not counted as busy. */
  rest?(): unknown;
  /** Shared memory, raised while the rerun gets on, so that another thread can tell that it hangs. */
  pulse?: Int32Array;
}

/** More than the longest chain of promises that one event sets off in any of Skein's threads. */
const PROMISE_TURNS = 24;
/** A long wait is taken in parts, each with a pulse. */
const LONGEST_SLEEP_MS = 250;

/** Gives a thread what a capture holds, in place of the outside world. */
export class Rerun implements Tap {
  readonly isRerun = true;
  private readonly hash = new OutputHash();
  private time = 0;
  private nows: number[] = [];
  private inputs: unknown[] = [];

  /** Code that has changed may ask more often than was captured, and then gets the last answer again. */
  now(): number {
    this.time = this.nows.pop() ?? this.time;
    return this.time;
  }

  input<Value>(value: Value): Value {
    return this.inputs.length > 0 ? (this.inputs.pop() as Value) : value;
  }

  output(value: unknown): void {
    this.hash.add(value);
  }

  commit(dirty: DirtySlots, segments: readonly Segment[]): void {
    this.hash.addBatch(dirty, segments);
  }

  async play(frames: readonly Uint8Array[], isRealTime: boolean, host: RerunHost): Promise<RerunReport> {
    const report = {
      events: 0,
      seconds: 0,
      busySeconds: 0,
      expected: null as number | null,
      partedBy: null as number | null,
    };
    const began = host.now();
    let first: number | undefined;
    for (const frame of frames) {
      const { events, checksum } = unpackChunk(frame);
      for (const [source, at, value, nows, inputs] of events) {
        first ??= at;
        for (;;) {
          if (host.pulse) Atomics.add(host.pulse, 0, 1);
          const early = at - first - (host.now() - began);
          if (!isRealTime || early < 1) break;
          await host.sleep(Math.min(early, LONGEST_SLEEP_MS));
        }
        [this.time, this.nows, this.inputs] = [at, nows.reverse(), inputs.reverse()];
        const start = host.now();
        try {
          await host.deliver(source, value, at);
        } catch (cause) {
          throw threwAt(report.events + 1, (at - first) / 1000, cause);
        }
        for (let turns = 0; turns < PROMISE_TURNS; turns++) await undefined;
        report.busySeconds += (host.now() - start) / 1000;
        report.seconds = (at - first) / 1000;
        report.events++;
        await host.rest?.();
      }
      report.expected = checksum;
      if (checksum !== this.hash.checksum) report.partedBy ??= report.seconds;
    }
    const { checksum } = this.hash;
    const matched = report.expected === null ? null : checksum === report.expected;
    return { ...report, checksum, matched, partedBy: matched === false ? report.partedBy : null };
  }
}

function threwAt(event: number, seconds: number, cause: unknown): SkeinError {
  return new SkeinError(
    "worker-crashed",
    `The thread threw at event ${event}, ${seconds.toFixed(2)} s into the capture: ${clauseOf(cause)}.`,
    "If the original did not, check that this is the code that was captured, or capture it again.",
    { cause },
  );
}

export function needsOwnWorker(thread: string, how: string): SkeinError {
  return new SkeinError(
    "bad-argument",
    `The captured ${thread} thread ran a worker of the game's own, and a capture holds no code.`,
    `Give that worker with ${how}.`,
  );
}

export function unpackChunk(frame: Uint8Array): { events: CapturedEvent[]; checksum: number | null } {
  try {
    const { events, checksum, blobs } = readChunk(frame);
    for (const event of events) {
      event[2] = unpackValue(event[2], blobs);
      event[4] = event[4].map((input) => unpackValue(input, blobs));
    }
    return { events, checksum };
  } catch (cause) {
    throw new SkeinError("bad-file", `The capture is corrupt: ${messageOf(cause)}.`, "Capture it again.", {
      cause,
    });
  }
}
