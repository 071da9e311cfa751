// Three slots in shared memory: the writer has one, the reader has one, and they swap theirs for the third.
// A swap is one atomic exchange, which cannot fail, so neither side waits, retries or loses a swap.

const STATE_BYTES = 64;
const SLOT = 3;
/** The writer has put the third slot there, and the reader has not taken it. */
const FRESH = 4;

export interface Slot {
  readonly floats: Float32Array;
  readonly words: Uint32Array;
}

export function allocateTripleBuffer(wordsEach: number): SharedArrayBuffer {
  return new SharedArrayBuffer(STATE_BYTES + 3 * 4 * wordsEach);
}

abstract class Side {
  protected readonly third: Int32Array;
  private readonly slots: Slot[];

  /** A new buffer is all zeros, so slot 0 starts as the third. */
  constructor(
    readonly buffer: SharedArrayBuffer,
    private own: number,
  ) {
    const length = (buffer.byteLength - STATE_BYTES) / 12;
    this.third = new Int32Array(buffer, 0, 1);
    this.slots = [0, 1, 2].map((slot) => ({
      floats: new Float32Array(buffer, STATE_BYTES + 4 * length * slot, length),
      words: new Uint32Array(buffer, STATE_BYTES + 4 * length * slot, length),
    }));
  }

  /** This side's alone, until it swaps. */
  get slot(): Slot {
    return this.slots[this.own]!;
  }

  protected swap(flags: number): void {
    this.own = Atomics.exchange(this.third, 0, this.own | flags) & SLOT;
  }
}

export class TripleWriter extends Side {
  constructor(buffer: SharedArrayBuffer) {
    super(buffer, 1);
  }

  /** Hands over `slot`, in place of any that the reader has not taken. The next holds something older. */
  publish(): void {
    this.swap(FRESH);
  }
}

export class TripleReader extends Side {
  constructor(buffer: SharedArrayBuffer) {
    super(buffer, 2);
  }

  /** Makes `slot` the newest that was published. False if it is that already. */
  take(): boolean {
    // Only this side clears the flag, so it cannot go between the load and the swap.
    if ((Atomics.load(this.third, 0) & FRESH) === 0) return false;
    this.swap(0);
    return true;
  }
}
