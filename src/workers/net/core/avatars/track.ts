import type { Quat } from "../../../../shared/vectors.ts";

const KEPT = 4;
const STRIDE = 5;
/** After a longer silence, a value is taken to have rested until this long before its next sample. */
const LONGEST_SPAN_MS = 200;
/** Of the way to what was heard, in each tick. It softens the step that follows a lost record. */
const EASING = 0.75;

/** The recent samples of up to four numbers, and the smoothed value that is shown. */
export class Track implements Quat {
  x = 0;
  y = 0;
  z = 0;
  w = 0;
  /** Newest first: the time, and then the numbers. */
  private readonly samples = new Float64Array(KEPT * STRIDE);
  private count = 0;
  private isShown = false;

  get isEmpty(): boolean {
    return this.count === 0;
  }

  get newestTime(): number {
    return this.count === 0 ? -Infinity : this.samples[0]!;
  }

  /** A sample that is older than the newest is dropped. */
  add(at: { readonly time: number }, { x, y, z, w }: Quat): void {
    const { samples } = this;
    const gap = at.time - this.newestTime;
    if (gap < 0) return;
    if (gap > 0) {
      for (let to = samples.length - 1; to >= STRIDE; to--) samples[to] = samples[to - STRIDE]!;
      this.count = Math.min(KEPT, this.count + 1);
    }
    samples[0] = at.time;
    samples[1] = x;
    samples[2] = y;
    samples[3] = z;
    samples[4] = w;
  }

  /** How far the first three numbers are from the newest sample's. */
  distanceTo({ x, y, z }: Quat): number {
    const { samples } = this;
    return Math.hypot(x - samples[1]!, y - samples[2]!, z - samples[3]!);
  }

  /** Negative if a rotation should be negated, to go the short way round from the newest sample. */
  dot({ x, y, z, w }: Quat): number {
    const { samples } = this;
    return x * samples[1]! + y * samples[2]! + z * samples[3]! + w * samples[4]!;
  }

  /** The next sample is then shown at once. */
  clear(): void {
    this.count = 0;
    this.isShown = false;
  }

  /** Once a tick. It interpolates, and never guesses: past the newest sample, the value rests. */
  follow({ time }: { readonly time: number }): void {
    const { samples } = this;
    const last = (this.count - 1) * STRIDE;
    let later = 0;
    while (later < last && samples[later + STRIDE]! > time) later += STRIDE;
    const earlier = Math.min(last, later + STRIDE);
    const span = Math.min(LONGEST_SPAN_MS, samples[later]! - samples[earlier]!);
    const back = span === 0 ? 0 : Math.max(0, Math.min(1, (samples[later]! - time) / span));
    const easing = this.isShown ? EASING : 1;
    const ofEarlier = easing * back;
    const ofLater = easing - ofEarlier;
    const kept = 1 - easing;
    this.x = kept * this.x + ofEarlier * samples[earlier + 1]! + ofLater * samples[later + 1]!;
    this.y = kept * this.y + ofEarlier * samples[earlier + 2]! + ofLater * samples[later + 2]!;
    this.z = kept * this.z + ofEarlier * samples[earlier + 3]! + ofLater * samples[later + 3]!;
    this.w = kept * this.w + ofEarlier * samples[earlier + 4]! + ofLater * samples[later + 4]!;
    this.isShown = true;
  }
}
