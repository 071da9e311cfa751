import { withRoom } from "../../shared/grow.ts";

/** A set of handles. Hot loops read `words` directly, 32 handles at a time. */
export class Bitset {
  words = new Int32Array(0);

  reserve(size: number): void {
    this.words = withRoom(this.words, wordsFor(size));
  }

  has(handle: number): boolean {
    return (this.words[handle >> 5]! & (1 << handle)) !== 0;
  }

  add(handle: number): void {
    this.words[handle >> 5]! |= 1 << handle;
  }

  delete(handle: number): void {
    this.words[handle >> 5]! &= ~(1 << handle);
  }

  /** The lowest member from `handle` on, or -1. */
  next(handle: number): number {
    const { words } = this;
    let word = handle >> 5;
    if (word >= words.length) return -1;
    let bits = words[word]! & (-1 << handle);
    while (bits === 0) {
      if (++word === words.length) return -1;
      bits = words[word]!;
    }
    return (word << 5) + 31 - Math.clz32(bits & -bits);
  }
}

export function wordsFor(size: number): number {
  return (size + 31) >> 5;
}
