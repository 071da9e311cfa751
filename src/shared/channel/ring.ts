import { RECORD_BYTES } from "./record.ts";

// Positions count records and wrap at 2^30. The writer's words and the reader's are a cache line apart.
const POSITION_MASK = 2 ** 30 - 1;
const HEAD = 0;
const SETTLED = 1;
const TAIL = 32;
const CONTROL_BYTES = 256;

/** A queue of pose records for one writer and one reader. Its capacity is a power of two. */
export class Ring {
  readonly capacity: number;
  readonly words: Int32Array;
  private readonly control: Int32Array;

  static allocate(capacity: number): Ring {
    return new Ring(new SharedArrayBuffer(CONTROL_BYTES + capacity * RECORD_BYTES));
  }

  constructor(readonly buffer: SharedArrayBuffer) {
    this.capacity = (buffer.byteLength - CONTROL_BYTES) / RECORD_BYTES;
    this.control = new Int32Array(buffer, 0, CONTROL_BYTES / 4);
    this.words = new Int32Array(buffer, CONTROL_BYTES);
  }

  get head(): number {
    return Atomics.load(this.control, HEAD);
  }

  get tail(): number {
    return Atomics.load(this.control, TAIL);
  }

  /** How many records lie between the tail and `head`. */
  backlog(head: number): number {
    return (head - this.tail) & POSITION_MASK;
  }

  /** Writer only. This store makes a batch visible, whole. */
  publish(head: number): void {
    Atomics.store(this.control, HEAD, head & POSITION_MASK);
  }

  /** Writer only: the table shows everything up to `head`. */
  settle(head: number): void {
    Atomics.store(this.control, SETTLED, head & POSITION_MASK);
  }

  /** Reader only: the writer may overwrite everything before `tail`. */
  release(tail: number): void {
    Atomics.store(this.control, TAIL, tail);
  }

  /** Reader only: true in the moment when the table still lacks a batch that the reader has taken. */
  get isAheadOfTable(): boolean {
    return this.backlog(Atomics.load(this.control, SETTLED)) > this.capacity;
  }
}
