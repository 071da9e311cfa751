import { MAX_RUNS } from "../../../../shared/wire/packed/report.ts";

/** How far back packets are remembered: a few reports' worth at the highest rate. A power of two. */
const WINDOW = 8192;

/** Which state packets have arrived. */
export class Arrivals {
  newest = 0;
  newestAt = 0;
  private readonly hasArrived = new Uint8Array(WINDOW);

  add(sequence: number, now: number): void {
    const ahead = (sequence - this.newest) | 0;
    if (ahead <= -WINDOW) return;
    for (let back = Math.min(ahead, WINDOW) - 1; back > 0; back--) {
      this.hasArrived[(sequence - back) & (WINDOW - 1)] = 0;
    }
    this.hasArrived[sequence & (WINDOW - 1)] = 1;
    if (ahead <= 0) return;
    this.newest = sequence;
    this.newestAt = now;
  }

  /** Counts of packets, back from the newest: arrived, missing, arrived, and so on. */
  runs(): number[] {
    const runs: number[] = [];
    const span = Math.min(WINDOW, this.newest);
    for (let back = 0; back < span && runs.length < MAX_RUNS; ) {
      const start = back;
      const wanted = 1 - (runs.length % 2);
      while (back < span && this.hasArrived[(this.newest - back) & (WINDOW - 1)] === wanted) back++;
      runs.push(back - start);
    }
    return runs;
  }
}
