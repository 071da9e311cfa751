import { tapping } from "../capture/tap.ts";
import { checkInteger, SkeinError } from "../errors.ts";
import { COMMIT } from "../trace/pose-marks.ts";
import { Mark } from "../trace/tracer.ts";
import { copyToRing, flipPages, publishDrafts } from "./commit-steps.ts";
import { DirtySlots } from "./dirty-slots.ts";
import { type ChannelBuffer, Header } from "./header.ts";
import { IdIndex, NO_SLOT } from "./id-index.ts";
import { DEFAULT_ENTITY_LIMIT, MAX_ENTITY_LIMIT } from "./limits.ts";
import { ALIVE, IDENTITY, JUMP_MASK, KIND_COUNT, RECORD_WORDS, TENANT_MASK, toStamp } from "./record.ts";
import { Ring } from "./ring.ts";
import { MOTION_FLOATS, type Motion, PoseRow } from "./row.ts";
import {
  IN_SEGMENT,
  LOOKS,
  PAGE_SHIFT,
  PAGE_SLOTS,
  SEGMENT_PAGES,
  SEGMENT_SHIFT,
  SEGMENT_SLOTS,
  Segment,
} from "./segment.ts";
import { SlotPool } from "./slot-pool.ts";

const SMALLEST_RING = 2 ** 15;
/** The ring holds one whole change of every slot. Up to this size, it also grows to hold a few large batches. */
const ROOMY_RING = 2 ** 21;
const BATCHES_HELD = 3;
const COMMITTED = new Mark(COMMIT);

export interface WriterOptions {
  /** Sends a new buffer to the reader, in order. */
  announce(buffer: ChannelBuffer): void;
  maxEntities?: number;
  /** Fixes the ring's size, a power of two. By default it grows with the table. */
  ringRecords?: number;
  /** No one will drain it, as in a bot. It then has no ring to speak of, and touches only the pages in use. */
  isUnread?: boolean;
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
  private readonly row = new PoseRow(new Int32Array(0), LOOKS);
  private readonly removed: number[] = [];
  private index: IdIndex;
  private ring: Ring;
  private namedPages = 0;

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
    this.ring = Ring.allocate(options.isUnread ? 1 : (options.ringRecords ?? SMALLEST_RING));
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
    checkInteger("The id", id, -(2 ** 31), 2 ** 32 - 1);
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
    const at = (slot & IN_SEGMENT) * RECORD_WORDS + IDENTITY;
    segment.words[at] = advanced(segment.words[at]!, TENANT_MASK) | ALIVE;
    this.index.insert(slot);
    this.edit(slot).reset(kind);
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
    row.words[row.at + IDENTITY] = advanced(row.words[row.at + IDENTITY]!, JUMP_MASK);
    return row;
  }

  /**
   * `setMotion` for many entities, in less time. `motions` holds nine floats for each of `slots`:
   * position, velocity and acceleration. Slots that follow each other, as one class's spawns do, are fastest.
   */
  setMotions(slots: Int32Array, motions: Float32Array): void {
    if (!(motions instanceof Float32Array) || motions.length < MOTION_FLOATS * slots.length) {
      throw new SkeinError(
        "bad-argument",
        `setMotions was given too little for ${slots.length} slots.`,
        "Give a Float32Array with nine floats for each.",
      );
    }
    const bits = new Int32Array(motions.buffer, motions.byteOffset, motions.length);
    for (let first = 0; first < slots.length; ) {
      const slot = slots[first]!;
      const most = Math.min(slots.length - first, SEGMENT_SLOTS - (slot & IN_SEGMENT));
      let length = 1;
      while (length < most && slots[first + length] === slot + length) length++;
      const written = this.peek(slot).setNearMotions(motions, bits, first, length);
      this.dirty.addRange(slot, written);
      first += written;
      // What stopped it is far out or faulty, and its neighbours probably are too.
      for (let left = length - written; left > 0; left--, first++) {
        this.edit(slots[first]!).setMotion(motionAt(motions, MOTION_FLOATS * first));
      }
    }
  }

  /** Like `edit`, for reading only. */
  peek(slot: number): PoseRow {
    const { row } = this;
    const segment = this.segments[slot >> SEGMENT_SHIFT];
    if (segment === undefined || (slot | 0) !== slot) throw emptySlot(slot);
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
    this.removed.push(slot);
    this.count--;
  }

  commit(): void {
    const { header, dirty, segments, removed } = this;
    if (dirty.count === 0) return;
    tapping.tap?.commit(dirty, segments);
    const hasLooks = this.row.changedLooks > 0;
    const records = dirty.count + this.row.changedLooks;
    // Spawns come once, and say nothing of the batches to follow.
    const spawns = Math.max(0, this.count - header.live);
    this.growRing(Math.min(ROOMY_RING, BATCHES_HELD * (records - 2 * spawns)));
    const { ring } = this;
    const head = ring.head;
    // After one miss the ring stays shut until the reader has turned to the table.
    const fits = !header.beginBypass(ring.backlog(head) + records > ring.capacity);
    if (fits) {
      copyToRing(dirty, segments, hasLooks, ring, head);
      ring.publish(head + records);
    }
    COMMITTED.set(header.number, records);
    flipPages(dirty, segments);
    if (fits) ring.settle(head + records);
    else header.endBypass();
    header.live = this.count;
    if (tapping.tap?.isRerun) ring.release(ring.head);

    publishDrafts(dirty, segments, hasLooks);
    flipPages(dirty, segments);
    dirty.clear();
    this.row.changedLooks = 0;
    // Only now are these slots free: until readers see an entity dead, its slot must keep its id.
    for (let slot = removed.pop(); slot !== undefined; slot = removed.pop()) {
      this.index.remove(slot);
      this.pool.give(slot);
    }
  }

  /** For a writer with no entity left: it then gives out the same slots as a new one would. */
  rewind(): void {
    this.pool.rewind();
  }

  private grow(): void {
    const { segments, slotCount } = this;
    if (this.pool.pageCount > segments.length * SEGMENT_PAGES) {
      const segment = Segment.allocate();
      segments.push(segment);
      if (!this.options.isUnread) this.namePagesBelow(segments.length * SEGMENT_PAGES);
      this.dirty.reserve(segments.length << SEGMENT_SHIFT);
      this.announce("segment", segment);
    }
    this.namePagesBelow(this.pool.pageCount);
    if (2 * (this.count + this.removed.length) > this.index.size) {
      this.index = this.index.doubled();
      this.announce("index", this.index);
    }
    this.growRing(2 * slotCount);
  }

  private namePagesBelow(end: number): void {
    while (this.namedPages < end) this.segments.at(-1)!.namePage(this.namedPages++);
  }

  private growRing(records: number): void {
    const { ringRecords, isUnread } = this.options;
    if (records <= this.ring.capacity || ringRecords !== undefined || isUnread) return;
    this.ring = Ring.allocate(2 ** Math.ceil(Math.log2(records)));
    this.announce("ring", this.ring);
  }

  private announce(role: ChannelBuffer["role"], { buffer }: { buffer: SharedArrayBuffer }): void {
    this.header.countAnnouncement();
    this.options.announce({ role, buffer });
  }
}

const motion: Motion = { x: 0, y: 0, z: 0, vx: 0, vy: 0, vz: 0, ax: 0, ay: 0, az: 0 };

function motionAt(motions: Float32Array, at: number): Motion {
  motion.x = motions[at]!;
  motion.y = motions[at + 1]!;
  motion.z = motions[at + 2]!;
  motion.vx = motions[at + 3]!;
  motion.vy = motions[at + 4]!;
  motion.vz = motions[at + 5]!;
  motion.ax = motions[at + 6]!;
  motion.ay = motions[at + 7]!;
  motion.az = motions[at + 8]!;
  return motion;
}

/** Adds one to the counter that `mask` covers, wrapping within it. */
function advanced(word: number, mask: number): number {
  return (word & ~mask) | ((word + (mask & -mask)) & mask);
}

function emptySlot(slot: number): SkeinError {
  return new SkeinError(
    "stale-handle",
    `Slot ${slot} holds no entity.`,
    "Look the entity up by its id first.",
  );
}
