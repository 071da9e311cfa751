import { copyRecord, HAS_LOOK, IDENTITY, IS_LOOK, PLACE_HIGH, RECORD_WORDS } from "./record.ts";

export const PAGE_SHIFT = 8;
export const PAGE_SLOTS = 1 << PAGE_SHIFT;
/** A page as the ring would carry it: each motion record, then its look record. */
export const PAGE_RECORDS = 2 * PAGE_SLOTS;
export const PAGE_WORDS = PAGE_RECORDS * RECORD_WORDS;
export const SEGMENT_SHIFT = 14;
export const SEGMENT_SLOTS = 1 << SEGMENT_SHIFT;
export const SEGMENT_PAGES = SEGMENT_SLOTS / PAGE_SLOTS;
/** Masks a slot down to its index within its segment. */
export const IN_SEGMENT = SEGMENT_SLOTS - 1;

/** How many words after a motion record its look record lies. Kept apart, a run of motion is one copy. */
export const LOOKS = SEGMENT_SLOTS * RECORD_WORDS;
const COPY_WORDS = 2 * LOOKS;
/** How many words after a draft record its published twin lies. */
export const PUBLISHED = COPY_WORDS;

/**
 * A fixed-size piece of the table. It holds each record twice. The writer edits the draft while a
 * page's sequence number is even, and copies the draft to the published twin while it is odd. Readers
 * take whichever copy is at rest, so even a writer that is suspended in mid-commit never holds them up.
 */
export class Segment {
  readonly words: Int32Array;
  readonly floats: Float32Array;
  /** Ids and generations change only while both copies of the slot are dead to readers. */
  readonly ids: Int32Array;
  readonly generations: Int32Array;
  private readonly sequences: Int32Array;

  /** Each page must be named before it is used or read. */
  static allocate(): Segment {
    return new Segment(new SharedArrayBuffer(4 * (2 * COPY_WORDS + 2 * SEGMENT_SLOTS + SEGMENT_PAGES)));
  }

  constructor(readonly buffer: SharedArrayBuffer) {
    this.words = new Int32Array(buffer, 0, 2 * COPY_WORDS);
    this.floats = new Float32Array(buffer, 0, 2 * COPY_WORDS);
    this.ids = new Int32Array(buffer, 4 * 2 * COPY_WORDS, SEGMENT_SLOTS);
    this.generations = new Int32Array(buffer, 4 * (2 * COPY_WORDS + SEGMENT_SLOTS), SEGMENT_SLOTS);
    this.sequences = new Int32Array(buffer, 4 * (2 * COPY_WORDS + 2 * SEGMENT_SLOTS), SEGMENT_PAGES);
  }

  /** Writer only. Even an unused record names its slot, so that a whole page can be sent to the GPU as changes. */
  namePage(page: number): void {
    const { words } = this;
    for (let slot = page << PAGE_SHIFT; slot < (page + 1) << PAGE_SHIFT; slot++) {
      const at = (slot & IN_SEGMENT) * RECORD_WORDS;
      words[at + IDENTITY] = words[at + IDENTITY + PUBLISHED] = slot;
      words[at + LOOKS + PLACE_HIGH] = words[at + LOOKS + PLACE_HIGH + PUBLISHED] = IS_LOOK;
    }
  }

  /** Writer only: turns readers of `page` to its other copy. */
  flip(page: number): void {
    Atomics.add(this.sequences, page % SEGMENT_PAGES, 1);
  }

  /** Starts a read. Give the result to `copyAtRest` and `isUnchanged`. */
  beginRead(page: number): number {
    return Atomics.load(this.sequences, page % SEGMENT_PAGES);
  }

  /** The word offset of the copy to read. */
  copyAtRest(sequence: number): number {
    return sequence & 1 ? 0 : PUBLISHED;
  }

  isUnchanged(page: number, sequence: number): boolean {
    // An add, not a load: on weakly ordered processors only a write keeps the earlier reads before it.
    return Atomics.add(this.sequences, page % SEGMENT_PAGES, 0) === sequence;
  }

  /** Copies the motion record at word `from`, with its look record after it. */
  copyEntity(from: number, out: Int32Array, outAt: number): void {
    copyRecord(this.words, from, out, outAt);
    copyRecord(this.words, from + LOOKS, out, outAt + RECORD_WORDS);
    out[outAt + IDENTITY]! |= HAS_LOOK;
  }

  /** Copies one page to `out` at word `outAt`. False if a commit overlapped, and the copy may be torn. */
  tryCopyPage(page: number, out: Int32Array, outAt: number): boolean {
    const sequence = this.beginRead(page);
    let from = this.copyAtRest(sequence) + (page % SEGMENT_PAGES) * PAGE_SLOTS * RECORD_WORDS;
    for (let to = outAt; to < outAt + PAGE_WORDS; to += 2 * RECORD_WORDS, from += RECORD_WORDS) {
      this.copyEntity(from, out, to);
    }
    return this.isUnchanged(page, sequence);
  }
}
