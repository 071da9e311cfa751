import { IDENTITY, RECORD_WORDS } from "./record.ts";
import { IN_SEGMENT, SEGMENT_SHIFT, type Segment } from "./segment.ts";

export const NO_SLOT = -1;

/**
 * Finds a slot by id, on any thread. An open-addressed hash table whose buckets hold only `slot + 1`:
 * the ids are in the segments, and a bucket changes in one store.
 */
export class IdIndex {
  private readonly buckets: Int32Array;
  /** Counts the times that a removal moved an entry, which a concurrent search might then pass. */
  private readonly moves: Int32Array;
  private readonly shift: number;
  private readonly mask: number;

  static allocate(buckets: number, segments: readonly Segment[]): IdIndex {
    return new IdIndex(new SharedArrayBuffer(4 * (buckets + 1)), segments);
  }

  constructor(
    readonly buffer: SharedArrayBuffer,
    private readonly segments: readonly Segment[],
  ) {
    this.moves = new Int32Array(buffer, 0, 1);
    this.buckets = new Int32Array(buffer, 4);
    this.mask = this.buckets.length - 1;
    this.shift = Math.clz32(this.mask);
  }

  get size(): number {
    return this.buckets.length;
  }

  /** Writer only: the id's slot, counting the open batch. Ids are signed 32-bit integers, here and below. */
  find(id: number): number {
    for (let bucket = this.home(id); ; bucket = (bucket + 1) & this.mask) {
      const slot = this.buckets[bucket]! - 1;
      if (slot === NO_SLOT) return NO_SLOT;
      const { ids, words } = this.segments[slot >> SEGMENT_SHIFT]!;
      const index = slot & IN_SEGMENT;
      if (ids[index] === id && words[index * RECORD_WORDS + IDENTITY]! < 0) return slot;
    }
  }

  /**
   * For other threads: has `reader` read the id's slots until one is live. An id that is being replaced has
   * two. It looks again only if the writer moved an entry or may have committed meanwhile.
   */
  read(id: number, reader: { readSlot(slot: number): boolean; readonly id: number }): boolean {
    for (let tries = 0; ; tries++) {
      const moves = Atomics.load(this.moves, 0);
      let sawId = false;
      for (let bucket = this.home(id); ; bucket = (bucket + 1) & this.mask) {
        const slot = this.buckets[bucket]! - 1;
        if (slot === NO_SLOT) break;
        if (this.segments[slot >> SEGMENT_SHIFT]?.ids[slot & IN_SEGMENT] !== id) continue;
        if (reader.readSlot(slot) && reader.id === id) return true;
        sawId = true;
      }
      if (Atomics.add(this.moves, 0, 0) === moves && (!sawId || tries > 0)) return false;
    }
  }

  insert(slot: number): void {
    let bucket = this.homeOfSlot(slot);
    while (this.buckets[bucket] !== 0) bucket = (bucket + 1) & this.mask;
    this.buckets[bucket] = slot + 1;
  }

  /** Closes the gap by moving later entries back, so that churn leaves no tombstones. */
  remove(slot: number): void {
    const { buckets, mask } = this;
    let gap = this.homeOfSlot(slot);
    while (buckets[gap] !== slot + 1) gap = (gap + 1) & mask;

    for (let next = (gap + 1) & mask; buckets[next] !== 0; next = (next + 1) & mask) {
      const home = this.homeOfSlot(buckets[next]! - 1);
      if (((next - home) & mask) < ((next - gap) & mask)) continue;
      buckets[gap] = buckets[next]!;
      Atomics.add(this.moves, 0, 1);
      gap = next;
    }
    buckets[gap] = 0;
  }

  doubled(): IdIndex {
    const larger = IdIndex.allocate(2 * this.size, this.segments);
    for (const entry of this.buckets) if (entry !== 0) larger.insert(entry - 1);
    return larger;
  }

  private homeOfSlot(slot: number): number {
    return this.home(this.segments[slot >> SEGMENT_SHIFT]!.ids[slot & IN_SEGMENT]!);
  }

  private home(id: number): number {
    return Math.imul(id, 0x9e3779b1) >>> this.shift;
  }
}
