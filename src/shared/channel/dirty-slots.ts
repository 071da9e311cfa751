import { withRoom } from "../grow.ts";
import { IN_SEGMENT, PAGE_SHIFT } from "./segment.ts";

/** The slots of the open batch, each once. Neighbours join into runs, which are copied in bulk. */
export class DirtySlots {
  count = 0;
  /** Pairs of a first slot and a length. A run stays within one segment. */
  runs = new Int32Array(256);
  runCount = 0;
  readonly pages: Int32Array;
  pageCount = 0;

  /** One bit for each slot. */
  private marks = new Int32Array(0);
  private readonly pageMarks: Uint8Array;
  /** The slot that would lengthen the last run. */
  private next = -1;

  constructor(pageLimit: number) {
    this.pages = new Int32Array(pageLimit);
    this.pageMarks = new Uint8Array(pageLimit);
  }

  reserve(slotCount: number): void {
    this.marks = withRoom(this.marks, slotCount >> 5);
  }

  add(slot: number): void {
    const marks = this.marks[slot >> 5]!;
    if ((marks >> slot) & 1) return;
    this.marks[slot >> 5] = marks | (1 << slot);
    if (marks === 0) this.addPage(slot >> PAGE_SHIFT);
    if (slot === this.next && (slot & IN_SEGMENT) !== 0) this.runs[2 * this.runCount - 1]!++;
    else this.startRun(slot);
    this.next = slot + 1;
    this.count++;
  }

  /** `length` neighbours within one segment. */
  addRange(first: number, length: number): void {
    for (let slot = first; slot < first + length; ) {
      // The slots that share a word of marks with this one, if none is marked yet, go in together.
      const count = Math.min(32 - (slot & 31), first + length - slot);
      const mask = (-1 >>> (32 - count)) << slot;
      const isFresh = (this.marks[slot >> 5]! & mask) === 0;
      this.add(slot++);
      if (!isFresh) continue;
      this.marks[(slot - 1) >> 5]! |= mask;
      this.runs[2 * this.runCount - 1]! += count - 1;
      this.count += count - 1;
      slot += count - 1;
      this.next = slot;
    }
  }

  clear(): void {
    const wordsShift = PAGE_SHIFT - 5;
    for (let i = 0; i < this.pageCount; i++) {
      const page = this.pages[i]!;
      this.pageMarks[page] = 0;
      for (let word = page << wordsShift; word < (page + 1) << wordsShift; word++) this.marks[word] = 0;
    }
    this.count = this.runCount = this.pageCount = 0;
    this.next = -1;
  }

  private addPage(page: number): void {
    if (this.pageMarks[page] === 1) return;
    this.pageMarks[page] = 1;
    this.pages[this.pageCount++] = page;
  }

  private startRun(slot: number): void {
    const at = 2 * this.runCount++;
    if (at === this.runs.length) this.runs = withRoom(this.runs, 2 * at);
    this.runs[at] = slot;
    this.runs[at + 1] = 1;
  }
}
