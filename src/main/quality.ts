/** How much is drawn. It falls by itself when frames miss their budget, and rises when they allow. */
export interface Quality {
  /** Scales an entity's size on screen for the choice of its level of detail. */
  readonly detail: number;
  /** Entities that distance has made smaller than this many CSS pixels are left out. */
  readonly minPixels: number;
  /** Scales the canvas's pixels on each axis. */
  readonly resolution: number;
}

/** Best first. What is missed least goes first. */
export const QUALITIES: readonly Quality[] = [
  { detail: 1, minPixels: 0, resolution: 1 },
  { detail: 0.6, minPixels: 0, resolution: 1 },
  { detail: 0.4, minPixels: 1, resolution: 0.85 },
  { detail: 0.25, minPixels: 2, resolution: 0.7 },
  { detail: 0.15, minPixels: 3, resolution: 0.6 },
  { detail: 0.1, minPixels: 4, resolution: 0.5 },
];

const WINDOW_MS = 500;
const FEWEST_FRAMES = 4;
/** A frame this much over budget is late. */
const TOLERANCE = 1.25;
const FIRST_PROBE_WINDOWS = 6;
const SLOWEST_PROBE_WINDOWS = 240;
/** The lowest quality must be this much faster than the highest to be worth it. */
const LEAST_GAIN = 1.15;

/**
 * Chooses a quality from the times of frames. It lowers it while a quarter of them are late. A display
 * hides how much time is to spare, so it tries the next better one now and then, less often each time
 * that fails.
 */
export class QualityGovernor {
  private level = 0;
  private lastTime = 0;
  private elapsed = 0;
  private frames = 0;
  private lateFrames = 0;
  private longest = 0;
  /** The window after a change still has the old quality's frames in it, and new shaders. */
  private isSettling = true;
  private goodWindows = 0;
  private probeWindows = FIRST_PROBE_WINDOWS;
  private isProbing = false;
  private msAtBest = 0;
  /** Raised where drawing less was no help, as on a display that is held to 30 Hz. */
  private lateMs: number;

  constructor(private readonly budgetMs: number) {
    this.lateMs = TOLERANCE * budgetMs;
  }

  get quality(): Quality {
    return QUALITIES[this.level]!;
  }

  record({ time }: { readonly time: number }): void {
    const interval = time - this.lastTime;
    this.lastTime = time;
    this.elapsed += interval;
    this.longest = Math.max(this.longest, interval);
    this.frames++;
    if (interval > this.lateMs) this.lateFrames++;
    if (this.elapsed < WINDOW_MS || this.frames < FEWEST_FRAMES) return;

    if (this.isSettling) this.isSettling = false;
    else this.judge();
    this.elapsed = this.frames = this.lateFrames = this.longest = 0;
  }

  private judge(): void {
    // One long frame is a hidden tab or a shader being compiled, and says nothing of the GPU.
    const meanMs = (this.elapsed - this.longest) / (this.frames - 1);
    const isSlow = this.lateFrames > Math.max(1, this.frames / 4);
    if (this.level === 0) this.msAtBest = meanMs;
    if (meanMs < TOLERANCE * this.budgetMs) this.lateMs = TOLERANCE * this.budgetMs;
    if (this.isProbing) {
      this.probeWindows = isSlow
        ? Math.min(SLOWEST_PROBE_WINDOWS, 3 * this.probeWindows)
        : FIRST_PROBE_WINDOWS;
      this.isProbing = false;
    }

    this.goodWindows = isSlow ? 0 : this.goodWindows + 1;
    if (isSlow && this.level < QUALITIES.length - 1) this.moveTo(this.level + 1);
    else if (isSlow && meanMs * LEAST_GAIN > this.msAtBest) {
      this.lateMs = TOLERANCE * meanMs;
      this.moveTo(0);
    } else if (this.level > 0 && this.goodWindows >= this.probeWindows) {
      this.isProbing = true;
      this.moveTo(this.level - 1);
    }
  }

  private moveTo(level: number): void {
    this.level = level;
    this.goodWindows = 0;
    this.isSettling = true;
  }
}
