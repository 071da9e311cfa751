import { TICKS_PER_SECOND } from "../../shared/zone-terms.ts";
import { BATCH_RECORDS, type Batch, type Feed } from "./feed.ts";

/** Chooses what to send within a budget. Where not everything fits, each tick goes on where the last ended. */
export class Rotation {
  private readonly batchesPerTick: number;
  private next = 0;

  constructor(recordsPerSecond: number) {
    this.batchesPerTick = Math.max(1, Math.floor(recordsPerSecond / TICKS_PER_SECOND / BATCH_RECORDS));
  }

  take(feed: Feed): Batch[] {
    const { batchCount } = feed;
    const taken: Batch[] = [];
    for (let left = Math.min(this.batchesPerTick, batchCount); left > 0; left--) {
      if (this.next >= batchCount) this.next = 0;
      const batch = feed.batch(this.next++);
      if (batch.records.length > 0) taken.push(batch);
    }
    return taken;
  }
}
