import { type ChannelBuffer, Header } from "./header.ts";
import { IdIndex } from "./id-index.ts";
import { RECORD_WORDS, SLOT_BITS } from "./record.ts";
import { PoseRow } from "./row.ts";
import { IN_SEGMENT, PAGE_SHIFT, SEGMENT_PAGES, SEGMENT_SHIFT, Segment } from "./segment.ts";

/** Names one life of one entity: a slot and its generation. It never matches the slot's next tenant. */
export type Handle = number & { readonly isHandle: true };

const SLOT_LIMIT = 2 ** SLOT_BITS;

/** Every entity's latest committed state. Any number of threads may each read through their own. */
export class PoseTable {
  header: Header | undefined;
  readonly segments: Segment[] = [];
  /** A private copy of the record that the last successful read found. */
  readonly row = new PoseRow(new Int32Array(2 * RECORD_WORDS));
  /** That entity's id, as a signed 32-bit integer. */
  id = 0;
  private generation = 0;
  private index: IdIndex | undefined;

  attach({ role, buffer }: ChannelBuffer): void {
    if (role === "header") this.header = new Header(buffer);
    else if (role === "segment") this.segments.push(new Segment(buffer));
    else if (role === "index") this.index = new IdIndex(buffer, this.segments);
  }

  get count(): number {
    return this.header?.live ?? 0;
  }

  get pageCount(): number {
    return Math.min(this.segments.length * SEGMENT_PAGES, this.header?.pageLimit ?? 0);
  }

  /** That entity's handle. */
  get handle(): Handle {
    return ((this.generation & 0x7fffffff) * SLOT_LIMIT + this.row.slot) as Handle;
  }

  readId(id: number): boolean {
    return this.index?.read(id | 0, this) ?? false;
  }

  /** False if the slot is empty. It reads again only when a commit overlapped, and never waits for one. */
  readSlot(slot: number): boolean {
    const segment = this.segments[slot >> SEGMENT_SHIFT];
    if (segment === undefined) return false;
    const page = slot >> PAGE_SHIFT;
    const index = slot & IN_SEGMENT;
    for (;;) {
      const sequence = segment.beginRead(page);
      segment.copyEntity(segment.copyAtRest(sequence) + index * RECORD_WORDS, this.row.words, 0);
      this.id = segment.ids[index]!;
      this.generation = segment.generations[index]!;
      if (segment.isUnchanged(page, sequence)) return this.row.alive;
    }
  }

  /** Copies a page to `out` at word `outAt`. False if commits overlapped each of a few tries. */
  tryCopyPage(page: number, out: Int32Array, outAt: number): boolean {
    const segment = this.segments[Math.floor(page / SEGMENT_PAGES)]!;
    for (let tries = 0; tries < 3; tries++) if (segment.tryCopyPage(page, out, outAt)) return true;
    return false;
  }
}
