import { checkInteger, SkeinError } from "../errors.ts";
import { DirtySlots } from "./dirty-slots.ts";
import { type ChannelBuffer, Header } from "./header.ts";
import { IdIndex, NO_SLOT } from "./id-index.ts";
import { DEFAULT_ENTITY_LIMIT, MAX_ENTITY_LIMIT } from "./limits.ts";
import {
  ALIVE,
  copyRecords,
  EPOCH_MASK,
  EPOCH_STEP,
  IDENTITY,
  KIND_COUNT,
  RECORD_WORDS,
  toStamp,
} from "./record.ts";
import { Ring } from "./ring.ts";
import { PoseRow } from "./row.ts";
import {
  IN_SEGMENT,
  PAGE_SHIFT,
  PAGE_SLOTS,
  PUBLISHED,
  SEGMENT_PAGES,
  SEGMENT_SHIFT,
  Segment,
} from "./segment.ts";
import { SlotPool } from "./slot-pool.ts";

const SMALLEST_RING = 2 ** 14;
/** Up to here the ring holds two changes of every slot; beyond, one, which bounds memory per entity. */
const ROOMY_RING = 2 ** 20;

export interface WriterOptions {
  /** Sends a new buffer to the reader, in order. */
  announce(buffer: ChannelBuffer): void;
  maxEntities?: number;
  /** Fixes the ring's size, a power of two. By default it grows with the table. */
  ringRecords?: number;
}

/**
 * The writing end of a pose channel, for one thread. Spawn, edit and remove, then `commit`: the reader
 * sees the batch whole or not at all. It never blocks, and allocates only to grow.
 */
export class PoseWriter {
  readonly maxEntities: number;
  /** Live entities, counting the uncommitted batch. */
  count = 0;

  private readonly header: Header;
  private readonly pool: SlotPool;
  private readonly segments: Segment[] = [];
  private readonly row = new PoseRow(new Int32Array(RECORD_WORDS));
  private readonly removed: number[] = [];
  private index: IdIndex;
  private ring: Ring;

  private readonly dirty: DirtySlots;

  constructor(private readonly options: WriterOptions) {
    const { maxEntities = DEFAULT_ENTITY_LIMIT } = options;
    this.maxEntities = checkInteger("maxEntities", maxEntities, 1, MAX_ENTITY_LIMIT);
    // Room for every entity to change kind in one batch, and for a part-filled page of each kind.
    const pageLimit = 2 * Math.ceil(maxEntities / PAGE_SLOTS) + KIND_COUNT;
    this.header = Header.allocate(pageLimit);
    this.pool = new SlotPool(this.header);
    this.dirty = new DirtySlots(pageLimit);
    this.index = IdIndex.allocate(4096, this.segments);
    this.ring = Ring.allocate(options.ringRecords ?? SMALLEST_RING);
    this.announce("header", this.header);
    this.announce("index", this.index);
    this.announce("ring", this.ring);
  }

  /** No slot is this high or higher. */
  get slotCount(): number {
    return this.pool.pageCount << PAGE_SHIFT;
  }

  /** Sets the moment, on the page's `performance.now()` clock, at which the next positions are true. */
  setTime(milliseconds: number): void {
    this.row.stamp = toStamp(milliseconds);
  }

  /** The slot of a live id, or -1. Ids are 32 bits, signed or not. */
  find(id: number): number {
    return this.index.find(id | 0);
  }

  hasRoomFor(kind: number): boolean {
    return this.count < this.maxEntities && this.pool.hasRoomFor(kind);
  }

  limitError(): SkeinError {
    return new SkeinError(
      "entity-limit",
      `There is no room for more entities: ${this.count} are live and the limit is ${this.maxEntities}, so new ones are refused.`,
      `Send fewer, or raise maxEntities (at most ${MAX_ENTITY_LIMIT}).`,
    );
  }

  /** Adds an entity at the origin, and returns the slot that is its own until `remove`. */
  spawn(id: number, kind: number): number {
    checkInteger("The kind", kind, 0, KIND_COUNT - 1);
    if (this.find(id) !== NO_SLOT) {
      throw new SkeinError(
        "bad-argument",
        `Entity ${id} exists already.`,
        "Remove it first, or use another id.",
      );
    }
    if (!this.hasRoomFor(kind)) throw this.limitError();

    const slot = this.pool.take(kind);
    this.count++;
    this.grow();
    const segment = this.segments[slot >> SEGMENT_SHIFT]!;
    segment.ids[slot & IN_SEGMENT] = id;
    segment.generations[slot & IN_SEGMENT]!++;
    segment.words[(slot & IN_SEGMENT) * RECORD_WORDS + IDENTITY]! |= ALIVE;
    this.index.insert(slot);
    this.teleport(slot).reset(kind);
    return slot;
  }

  /** A cursor on the entity's record, good until the next call to this writer. */
  edit(slot: number): PoseRow {
    const row = this.peek(slot);
    this.dirty.add(slot);
    return row;
  }

  /** Like `edit`, but the entity jumps to its new pose instead of blending. */
  teleport(slot: number): PoseRow {
    const row = this.edit(slot);
    const identity = row.words[row.at + IDENTITY]!;
    row.words[row.at + IDENTITY] = (identity & ~EPOCH_MASK) | ((identity + EPOCH_STEP) & EPOCH_MASK);
    return row;
  }

  /** Like `edit`, for reading only. */
  peek(slot: number): PoseRow {
    const { row } = this;
    const segment = this.segments[slot >> SEGMENT_SHIFT];
    if (segment === undefined) throw emptySlot(slot);
    if (row.words !== segment.words) {
      row.words = segment.words;
      row.floats = segment.floats;
    }
    row.at = (slot & IN_SEGMENT) * RECORD_WORDS;
    if (!row.alive) throw emptySlot(slot);
    return row;
  }

  remove(slot: number): void {
    const row = this.edit(slot);
    row.words[row.at + IDENTITY]! &= ~ALIVE;
    this.index.remove(slot);
    this.removed.push(slot);
    this.count--;
  }

  commit(): void {
    const { ring, header, dirty, removed } = this;
    if (dirty.count === 0) return;
    const head = ring.head;
    // After one miss the ring stays shut until the reader has turned to the table.
    const fits = !header.beginBypass(ring.backlog(head) + dirty.count > ring.capacity);
    if (fits) {
      this.copyToRing(head);
      ring.publish(head + dirty.count);
    }
    this.flipDirtyPages();
    if (fits) ring.settle(head + dirty.count);
    else header.endBypass();
    header.live = this.count;

    this.publishDrafts();
    this.flipDirtyPages();
    dirty.clear();
    // Only now are these slots free: until readers see an entity dead, its slot must keep its id.
    while (removed.length > 0) this.pool.give(removed.pop()!);
  }

  private copyToRing(head: number): void {
    const { runs, runCount } = this.dirty;
    const { words, capacity } = this.ring;
    let to = head & (capacity - 1);
    for (let run = 0; run < runCount; run++) {
      const slot = runs[2 * run]!;
      const length = runs[2 * run + 1]!;
      const drafts = this.segments[slot >> SEGMENT_SHIFT]!.words;
      const beforeWrap = Math.min(length, capacity - to);
      copyRecords(drafts, slot & IN_SEGMENT, words, to, beforeWrap);
      if (length > beforeWrap)
        copyRecords(drafts, (slot & IN_SEGMENT) + beforeWrap, words, 0, length - beforeWrap);
      to = (to + length) & (capacity - 1);
    }
  }

  private publishDrafts(): void {
    const { runs, runCount } = this.dirty;
    for (let run = 0; run < runCount; run++) {
      const slot = runs[2 * run]!;
      const { words } = this.segments[slot >> SEGMENT_SHIFT]!;
      const draft = slot & IN_SEGMENT;
      copyRecords(words, draft, words, draft + PUBLISHED / RECORD_WORDS, runs[2 * run + 1]!);
    }
  }

  private flipDirtyPages(): void {
    const { pages, pageCount } = this.dirty;
    for (let i = 0; i < pageCount; i++) this.segments[Math.floor(pages[i]! / SEGMENT_PAGES)]!.flip(pages[i]!);
  }

  private grow(): void {
    const { segments, slotCount } = this;
    if (this.pool.pageCount > segments.length * SEGMENT_PAGES) {
      const segment = Segment.allocate(segments.length << SEGMENT_SHIFT);
      segments.push(segment);
      this.dirty.reserve(segments.length << SEGMENT_SHIFT);
      this.announce("segment", segment);
    }
    if (2 * this.count > this.index.size) {
      this.index = this.index.doubled();
      this.announce("index", this.index);
    }
    const wanted = Math.max(slotCount, Math.min(2 * slotCount, ROOMY_RING));
    if (wanted > this.ring.capacity && this.options.ringRecords === undefined) {
      this.ring = Ring.allocate(2 * this.ring.capacity);
      this.announce("ring", this.ring);
    }
  }

  private announce(role: ChannelBuffer["role"], { buffer }: { buffer: SharedArrayBuffer }): void {
    this.header.countAnnouncement();
    this.options.announce({ role, buffer });
  }
}

function emptySlot(slot: number): SkeinError {
  return new SkeinError(
    "stale-handle",
    `Slot ${slot} holds no entity.`,
    "Look the entity up by its id first.",
  );
}
