import type { DirtySlots } from "../channel/dirty-slots.ts";
import type { Segment } from "../channel/segment.ts";
import { SkeinError } from "../errors.ts";
import { type CapturedEvent, encodeFrame, FULL_CAPTURE_BYTES, STOPPED_FULL } from "./capture-file.ts";
import { OutputHash } from "./output-hash.ts";
import type { Tap } from "./tap.ts";
import { packValue } from "./values.ts";

/** A chunk is closed this often, so that little is lost if the thread dies. */
export const CHUNK_MS = 500;
const CHUNK_ENTRIES = 20_000;
const CHUNK_BYTES = 16 * 2 ** 20;

export interface TapeFrame {
  bytes: Uint8Array<ArrayBuffer>;
  isLast: boolean;
  isFull: boolean;
}

/** Writes down what a thread receives and reads, and hashes what it puts out. */
export class Taping implements Tap {
  readonly isRerun = false;
  hasEnded = false;
  /** The name of a field whose text is not written down. */
  secret: string | undefined;
  private readonly hash = new OutputHash();
  private events: CapturedEvent[] = [];
  private blobs: Uint8Array[] = [];
  private entries = 0;
  private blobBytes = 0;
  private bytes = 0;

  constructor(
    private readonly send: (frame: TapeFrame) => void,
    /** False where the output does not pass through here, and `close` is told its checksum. */
    private readonly isHashed = true,
  ) {}

  /** Before the thread handles it. */
  event(source: number, at: number, value: unknown): void {
    const first = this.events[0];
    const isLarge = this.entries >= CHUNK_ENTRIES || this.blobBytes >= CHUNK_BYTES;
    if (first !== undefined && (at - first[1] >= CHUNK_MS || isLarge)) this.flush();
    if (!this.hasEnded) this.events.push([source, at, this.pack(value), [], []]);
  }

  now(time: number): number {
    this.events.at(-1)?.[3].push(time);
    return time;
  }

  input<Value>(value: Value): Value {
    this.events.at(-1)?.[4].push(this.pack(value));
    return value;
  }

  output(value: unknown): void {
    this.hash.add(value);
  }

  commit(dirty: DirtySlots, segments: readonly Segment[]): void {
    this.hash.addBatch(dirty, segments);
  }

  /** Between events. It hands over those that no chunk holds yet. */
  flush(): void {
    if (this.events.length > 0) this.close(this.isFull);
  }

  /** Between events. */
  close(isLast: boolean, checksum = this.isHashed ? this.hash.checksum : null): void {
    if (this.hasEnded) return;
    const isFull = isLast && this.isFull;
    const bytes = encodeFrame(
      { events: this.events, checksum, isLast, isFull: isFull || undefined },
      this.blobs,
    );
    this.events = [];
    this.blobs = [];
    this.entries = 0;
    this.blobBytes = 0;
    this.bytes += bytes.length;
    this.hasEnded = isLast;
    this.send({ bytes, isLast, isFull });
  }

  private get isFull(): boolean {
    return this.bytes >= FULL_CAPTURE_BYTES;
  }

  private pack(value: unknown): unknown {
    const { blobs } = this;
    const before = blobs.length;
    const packed = packValue(value, blobs, this.secret);
    this.entries++;
    for (let at = before; at < blobs.length; at++) this.blobBytes += blobs[at]!.length;
    return packed;
  }
}

export function fullWarning(thread: string): string {
  return `The capture of ${thread} ${STOPPED_FULL}, and holds nothing later. Capture less time, or fewer entities.`;
}

export function capturedAlready(): SkeinError {
  return new SkeinError("bad-argument", "This thread is being captured already.", "Stop that capture first.");
}
