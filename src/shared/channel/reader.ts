import { TAKE } from "../trace/pose-marks.ts";
import { Mark, tracer } from "../trace/tracer.ts";
import { type ChannelBuffer, type Header, NO_KIND } from "./header.ts";
import { Ring } from "./ring.ts";
import { PAGE_RECORDS, PAGE_WORDS } from "./segment.ts";
import { PoseTable } from "./table.ts";

/**
 * 8 MB: Chromium uploads less than 4 MB by a path that is several times slower for each byte. It is also a
 * frame's share of a catch-up, since copying a huge table at once would let the ring overflow again.
 */
const PAGES_PER_UPLOAD = 512;
const TAKEN = new Mark(TAKE);
let channelsRead = 0;

/** Where a reader delivers: the GPU's copy of the table. */
export interface PoseSink {
  /** Comes before any record of the page. `kind` is `NO_KIND` when the page has emptied. */
  setPageKind(page: number, kind: number): void;
  /**
   * `count` records from record `first` of `words`, which are only good during the call. A later record
   * of a slot replaces an earlier one, and a look record may open the call after its motion record's.
   * With `snap`, they come from a catch-up and must not be blended.
   */
  write(words: Int32Array, first: number, count: number, snap: boolean): void;
}

/** The reading end of a pose channel. There is one; further threads can read a `PoseTable`. */
export class PoseReader {
  readonly table = new PoseTable();
  /** How often the ring filled up, and the table had to stand in for it. */
  overflows = 0;

  /** Oldest first. The writer has finished with all but the last. */
  private readonly rings: Ring[] = [];
  private received = 0;
  private pageKinds: number[] = [];
  private directoryVersion: number | undefined;
  /** Every page is stale, those whose buffers are still on their way too. */
  private isAllStale = false;
  /** Pages have been copied, and older records in the ring are still to pass over them. */
  private owesReplay = false;
  private stalePages: number[] = [];

  attach(announced: ChannelBuffer): void {
    this.received++;
    this.directoryVersion = undefined;
    if (announced.role === "ring") this.rings.push(new Ring(announced.buffer));
    else this.table.attach(announced);
    if (announced.role === "header") this.table.header!.number = ++channelsRead;
  }

  /** Whether the sink shows one whole batch: no catch-up is unfinished or due. */
  get isCurrent(): boolean {
    const { header } = this.table;
    return (
      header?.overflowed === false &&
      header.announced <= this.received &&
      !this.isAllStale &&
      !this.owesReplay &&
      this.stalePages.length === 0
    );
  }

  /** Starts over for a sink that holds nothing, as after a lost GPU. */
  refill(): void {
    this.pageKinds = [];
    this.directoryVersion = undefined;
    this.isAllStale = true;
  }

  /** Delivers what changed. The work follows the bytes that changed; only a catch-up allocates. */
  drain(sink: PoseSink): void {
    const { header } = this.table;
    // A new writer may be between announcing its header and its ring.
    if (header === undefined || this.rings.length === 0) return;
    // Each value is read before this check, so that it cannot refer to a buffer that is still on its way.
    const overflowed = header.overflowed;
    if (header.announced > this.received) return;

    if (overflowed) this.skipBacklog(header);
    // Where frames are so slow that a catch-up is overtaken, sharing it out would never reach the last pages.
    const share = this.isAllStale && this.stalePages.length > 0 ? Infinity : PAGES_PER_UPLOAD;
    if (this.isAllStale) {
      // Until the ring reopened, the writer could fill a new segment that only the table tells of.
      if (header.announced > this.received) return;
      this.stalePages = Array.from({ length: this.table.pageCount }, (_, page) => page);
      this.isAllStale = false;
    }
    if (this.stalePages.length > 0 && !this.rings[0]!.isAheadOfTable) {
      this.copyStalePages(header, sink, share);
      this.owesReplay = true;
    }

    // The pages may be of different batches. The ring, replayed over them, brings all to the same one.
    const newest = this.rings[this.rings.length - 1]!;
    const head = newest.head;
    if (header.announced > this.received) return;
    if (tracer.writer !== undefined)
      TAKEN.set(header.number, overflowed ? 1 : newest.backlog(head) / newest.capacity);
    this.readDirectory(header, sink);
    const snap = this.owesReplay;
    this.owesReplay = false;
    while (this.rings.length > 1) {
      const finished = this.rings.shift()!;
      deliver(finished, finished.head, sink, snap);
    }
    deliver(newest, head, sink, snap);
  }

  private skipBacklog(header: Header): void {
    this.rings.splice(0, this.rings.length - 1);
    // The head stands still until the ring reopens, so the table holds all that is skipped.
    const ring = this.rings[0]!;
    ring.release(ring.head);
    if (!header.tryReopenRing()) return;
    this.overflows++;
    this.isAllStale = true;
  }

  private copyStalePages(header: Header, sink: PoseSink, share: number): void {
    this.readDirectory(header, sink);
    const scratch = new Int32Array(Math.min(PAGES_PER_UPLOAD, this.stalePages.length) * PAGE_WORDS);
    let copied = 0;
    for (const page of this.stalePages.splice(0, share)) {
      if (!this.table.tryCopyPage(page, scratch, copied * PAGE_WORDS)) this.stalePages.push(page);
      else if (++copied === PAGES_PER_UPLOAD) {
        sink.write(scratch, 0, copied * PAGE_RECORDS, true);
        copied = 0;
      }
    }
    if (copied > 0) sink.write(scratch, 0, copied * PAGE_RECORDS, true);
  }

  private readDirectory(header: Header, sink: PoseSink): void {
    const version = header.directoryVersion;
    if (version === this.directoryVersion) return;
    this.directoryVersion = version;
    for (let page = 0; page < this.table.pageCount; page++) {
      const kind = header.kindOf(page);
      if (kind !== (this.pageKinds[page] ?? NO_KIND)) sink.setPageKind(page, kind);
      this.pageKinds[page] = kind;
    }
  }
}

function deliver(ring: Ring, head: number, sink: PoseSink, snap: boolean): void {
  const count = ring.backlog(head);
  if (count === 0) return;
  const first = ring.tail & (ring.capacity - 1);
  const beforeWrap = Math.min(count, ring.capacity - first);
  sink.write(ring.words, first, beforeWrap, snap);
  if (count > beforeWrap) sink.write(ring.words, 0, count - beforeWrap, snap);
  ring.release(head);
}
