import { withRoom } from "../grow.ts";
import type { Collision, Received } from "./contract.ts";
import type { Body } from "./descriptions.ts";

/** A game that never takes its collisions must not fill the memory with them. */
export const MAX_WAITING_COLLISIONS = 65_536;
const WORDS = 4;
const STARTED = 1;
const SENSOR = 2;
const QUIET: readonly Received[] = [false, true].map((pending) =>
  Object.freeze({ collisions: Object.freeze([]), dropped: 0, pending }),
);

export interface PackedCollisions {
  words: Int32Array;
  dropped: number;
}

/** Collisions that wait to be taken, as numbers, so that they cross threads without a clone for each. */
export class CollisionLog {
  private words = new Int32Array(64 * WORDS);
  private length = 0;
  private dropped = 0;
  /** How much of it was there at the last `age`. */
  private oldLength = 0;

  get isEmpty(): boolean {
    return this.length === 0 && this.dropped === 0;
  }

  add(a: number, b: number, sensor: boolean, started: boolean, step: number): void {
    if (this.length === MAX_WAITING_COLLISIONS * WORDS) this.dropped++;
    else {
      this.words = withRoom(this.words, this.length + WORDS);
      this.words[this.length++] = a;
      this.words[this.length++] = b;
      this.words[this.length++] = (started ? STARTED : 0) | (sensor ? SENSOR : 0);
      this.words[this.length++] = step;
    }
  }

  append({ words, dropped }: PackedCollisions): void {
    const kept = words.subarray(0, MAX_WAITING_COLLISIONS * WORDS - this.length);
    this.words = withRoom(this.words, this.length + kept.length);
    this.words.set(kept, this.length);
    this.length += kept.length;
    this.dropped += dropped + (words.length - kept.length) / WORDS;
  }

  peek(): PackedCollisions {
    return { words: this.words.slice(0, this.length), dropped: this.dropped };
  }

  clear(): void {
    this.length = this.oldLength = this.dropped = 0;
  }

  /** Marks all that waits as old. */
  age(): void {
    this.oldLength = this.length;
  }

  /** Forgets what is old, and keeps what has come since. */
  forgetOld(): void {
    this.words.copyWithin(0, this.oldLength, this.length);
    this.length -= this.oldLength;
    this.oldLength = this.dropped = 0;
  }

  take(world: { has(body: Body): boolean }, pending: boolean): Received {
    if (this.isEmpty) return QUIET[Number(pending)]!;
    const { words, length, dropped } = this;
    const collisions: Collision[] = [];
    for (let at = 0; at < length; at += WORDS) {
      const a = words[at] as Body;
      const b = words[at + 1] as Body;
      const flags = words[at + 2]!;
      const [started, sensor] = [(flags & STARTED) !== 0, (flags & SENSOR) !== 0];
      collisions.push({
        a,
        b,
        started,
        sensor,
        removed: !world.has(a) || !world.has(b),
        step: words[at + 3]!,
      });
    }
    this.clear();
    return { collisions, dropped, pending };
  }
}
