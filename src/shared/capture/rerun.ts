import type { DirtySlots } from "../channel/dirty-slots.ts";
import type { Segment } from "../channel/segment.ts";
import { messageOf, SkeinError } from "../errors.ts";
import { type CapturedEvent, readChunk } from "./capture-file.ts";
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
  expected: number;
  matched: boolean;
  /** Seconds into the capture by which the two had first parted. */
  partedBy: number | null;
}

export interface RerunHost {
  /** The real clock. */
  now(): number;
  sleep(milliseconds: number): Promise<void>;
  /** Hands the thread one event. The next waits for a promise that it returns. */
  deliver(source: number, value: unknown): unknown;
}

/** More than the longest chain of promises that one event sets off in any of Skein's threads. */
const PROMISE_TURNS = 24;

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
      expected: this.hash.checksum,
      partedBy: null as number | null,
    };
    const began = host.now();
    let first: number | undefined;
    for (const frame of frames) {
      const { events, checksum } = unpackChunk(frame);
      for (const [source, at, value, nows, inputs] of events) {
        first ??= at;
        const early = at - first - (host.now() - began);
        if (isRealTime && early >= 1) await host.sleep(early);
        [this.time, this.nows, this.inputs] = [at, nows.reverse(), inputs.reverse()];
        const start = host.now();
        await host.deliver(source, value);
        for (let turns = 0; turns < PROMISE_TURNS; turns++) await undefined;
        report.busySeconds += (host.now() - start) / 1000;
        report.seconds = (at - first) / 1000;
        report.events++;
      }
      report.expected = checksum;
      if (checksum !== this.hash.checksum) report.partedBy ??= report.seconds;
    }
    const { checksum } = this.hash;
    return {
      ...report,
      checksum,
      matched: checksum === report.expected,
      partedBy: checksum === report.expected ? null : report.partedBy,
    };
  }
}

export function unpackChunk(frame: Uint8Array): { events: CapturedEvent[]; checksum: number } {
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
