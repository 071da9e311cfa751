import { meanAndP99 } from "../shared/summarise.ts";

/** How fast the page is running. */
export interface RuntimeStats {
  fps: number;
  /** Time in the frame callback, listeners and three.js included. */
  mainThreadMs: { mean: number; p99: number };
  /** `main` first, then each worker. Busy is time in Skein's and your code, not in the browser's. */
  threads: { name: string; busyPercent: number }[];
}

export interface MeteredThread {
  readonly name: string;
  readonly busyMicroseconds: Int32Array;
}

const KEPT_FRAMES = 240;
const WINDOW_MS = 2000;
/** Asked more often than this, a worker's share would be mostly noise. */
const SHORTEST_SPAN_MS = 200;

/** Figures for the last two seconds. Recording allocates nothing; `read` does. */
export class FrameMeter {
  private readonly starts = new Float64Array(KEPT_FRAMES).fill(Number.NEGATIVE_INFINITY);
  private readonly costs = new Float64Array(KEPT_FRAMES);
  private next = 0;
  private readonly threads = new Map<
    MeteredThread,
    { at: number; microseconds: number; busyPercent: number; watchers: number }
  >();

  record(frame: { readonly time: number; readonly lastMainThreadMs: number }): void {
    this.starts[this.next] = frame.time;
    this.costs[this.next] = frame.lastMainThreadMs;
    this.next = (this.next + 1) % KEPT_FRAMES;
  }

  /** Returns a function that stops watching. */
  watch(thread: MeteredThread): () => void {
    const fresh = {
      at: performance.now(),
      microseconds: thread.busyMicroseconds[0]!,
      busyPercent: 0,
      watchers: 0,
    };
    // Worlds of one pool share their threads.
    const entry = this.threads.get(thread) ?? fresh;
    entry.watchers++;
    this.threads.set(thread, entry);
    return () => --entry.watchers === 0 && this.threads.delete(thread);
  }

  read(): RuntimeStats {
    const now = performance.now();
    // Where frames are very slow, the window stretches to hold a few.
    const fourthLast = this.starts[(this.next + KEPT_FRAMES - 4) % KEPT_FRAMES]!;
    const since = Math.max(now - 5 * WINDOW_MS, Math.min(now - WINDOW_MS, fourthLast));
    const isRecent = (_: number, frame: number) => this.starts[frame]! >= since;
    const starts = this.starts.filter(isRecent).sort();
    const mainThreadMs = meanAndP99(this.costs.filter(isRecent));
    const span = (starts.at(-1) ?? 0) - (starts[0] ?? 0);
    const fps = span > 0 ? (1000 * (starts.length - 1)) / span : 0;

    const threads = [{ name: "main", busyPercent: Math.min(100, (fps * mainThreadMs.mean) / 10) }];
    for (const [thread, last] of this.threads) {
      if (now - last.at >= SHORTEST_SPAN_MS) {
        const microseconds = thread.busyMicroseconds[0]!;
        last.busyPercent = Math.min(100, ((microseconds - last.microseconds) >>> 0) / (10 * (now - last.at)));
        last.at = now;
        last.microseconds = microseconds;
      }
      threads.push({ name: thread.name, busyPercent: last.busyPercent });
    }
    return { fps, mainThreadMs, threads };
  }
}
