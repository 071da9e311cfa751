import { checkInteger } from "../errors.ts";

/** The same on every peer, and part of every snapshot. */
export interface Random {
  /** From 0 up to, but not including, 1. */
  next(): number;
  /** From `min` up to, but not including, `max`. */
  between(min: number, max: number): number;
  /** A whole number from 0 to `count - 1`. */
  below(count: number): number;
}

export const MAX_SEED = 2 ** 32 - 1;

/** The small fast counting generator, sfc32. */
export class SeededRandom implements Random {
  words = new Int32Array(4);

  seed(seed: number): void {
    this.words = Int32Array.of(0, seed, 0x9e3779b9, 1);
    // Nearby seeds start out alike.
    for (let round = 0; round < 16; round++) this.next();
  }

  next(): number {
    const { words } = this;
    const b = words[1]!;
    const c = words[2]!;
    const result = (words[0]! + b + words[3]!++) | 0;
    words[0] = b ^ (b >>> 9);
    words[1] = c + (c << 3);
    words[2] = ((c << 21) | (c >>> 11)) + result;
    return (result >>> 0) / 2 ** 32;
  }

  between(min: number, max: number): number {
    return min + (max - min) * this.next();
  }

  below(count: number): number {
    return Math.floor(this.next() * checkInteger("random.below's count", count, 1, 2 ** 32));
  }
}
