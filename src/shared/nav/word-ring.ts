// Carries records of any length from one thread to another, in order. Neither thread ever waits.

/** The two counters are a cache line apart. They wrap. */
const HEAD = 0;
const TAIL = 16;
const HEADER_WORDS = 32;

export class WordRing {
  readonly capacity: number;
  private readonly counters: Int32Array;
  private readonly words: Uint32Array;

  /** `capacity`, in words, is a power of two. */
  static allocate(capacity: number): SharedArrayBuffer {
    return new SharedArrayBuffer(4 * (HEADER_WORDS + capacity));
  }

  constructor(readonly buffer: SharedArrayBuffer) {
    this.counters = new Int32Array(buffer, 0, HEADER_WORDS);
    this.words = new Uint32Array(buffer, 4 * HEADER_WORDS);
    this.capacity = this.words.length;
  }

  /** Words written and not yet read. A record takes one more than its length. */
  get backlog(): number {
    return (Atomics.load(this.counters, HEAD) - Atomics.load(this.counters, TAIL)) | 0;
  }

  /** For the writer. The record goes whole, or not at all if there is no room. */
  write(record: Uint32Array): boolean {
    const { counters, words, capacity } = this;
    if (this.backlog + 1 + record.length > capacity) return false;
    const head = counters[HEAD]!;
    words[head & (capacity - 1)] = record.length;
    const at = (head + 1) & (capacity - 1);
    words.set(record.subarray(0, capacity - at), at);
    if (record.length > capacity - at) words.set(record.subarray(capacity - at));
    Atomics.store(counters, HEAD, head + 1 + record.length);
    return true;
  }

  /** For the reader: a copy of the oldest record. */
  read(): Uint32Array<ArrayBuffer> | undefined {
    const { counters, words, capacity } = this;
    if (this.backlog === 0) return undefined;
    const tail = counters[TAIL]!;
    const record = new Uint32Array(words[tail & (capacity - 1)]!);
    const at = (tail + 1) & (capacity - 1);
    record.set(words.subarray(at, at + record.length));
    if (record.length > capacity - at)
      record.set(words.subarray(0, at + record.length - capacity), capacity - at);
    Atomics.store(counters, TAIL, tail + 1 + record.length);
    return record;
  }

  /** Ends the reader's wait. Once is enough for any number of writes. */
  wake(): void {
    Atomics.notify(this.counters, HEAD);
  }

  /**
   * For the reader: resolves at once if there is a record, else at the next `wake`.
   * Undefined where the engine cannot wait without blocking, and the reader must poll.
   */
  whenWoken(): Promise<unknown> | undefined {
    if (Atomics.waitAsync === undefined) return undefined;
    return Promise.resolve(Atomics.waitAsync(this.counters, HEAD, this.counters[TAIL]!).value);
  }
}
