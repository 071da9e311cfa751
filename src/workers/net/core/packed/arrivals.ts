import { MAX_RUNS } from "../../../../shared/wire/packed/report.ts";

/** How far back packets are remembered: a few reports' worth at the highest rate. A power of two. */
const WINDOW = 8192;

/** Which state packets have arrived. */
export class Arrivals {
  newest = 0;
  newestAt = 0;
  /** At least this many have arrived in a row, back from the newest. */
  private unbroken = 0;
  private readonly hasArrived = new Uint8Array(WINDOW);

  /** Returns by how many the missing packets grew: -1 for one that had been overtaken. */
  add(sequence: number, now: number): number {
    const ahead = (sequence - this.newest) | 0;
    if (ahead <= -WINDOW) return 0;
    const wasMissing = ahead <= 0 && this.hasArrived[sequence & (WINDOW - 1)] === 0;
    for (let back = Math.min(ahead, WINDOW) - 1; back > 0; back--) {
      this.hasArrived[(sequence - back) & (WINDOW - 1)] = 0;
    }
    this.hasArrived[sequence & (WINDOW - 1)] = 1;
    if (ahead <= 0) return wasMissing ? -1 : 0;
    this.unbroken = ahead === 1 ? this.unbroken + 1 : 1;
    this.newest = sequence;
    this.newestAt = now;
    return ahead - 1;
  }

  /** Counts of packets, back from the newest: arrived, missing, arrived, and so on. */
  runs(): number[] {
    const runs: number[] = [];
    const span = Math.min(WINDOW, this.newest);
    for (let back = 0; back < span && runs.length < MAX_RUNS; ) {
      const start = back;
      if (back === 0) back = Math.min(span, this.unbroken);
      const wanted = 1 - (runs.length % 2);
      while (back < span && this.hasArrived[(this.newest - back) & (WINDOW - 1)] === wanted) back++;
      runs.push(back - start);
    }
    return runs;
  }
}
