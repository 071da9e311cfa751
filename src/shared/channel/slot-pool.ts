import { type Header, NO_KIND } from "./header.ts";
import { KIND_COUNT } from "./record.ts";
import { PAGE_SHIFT, PAGE_SLOTS } from "./segment.ts";

/** Hands out slots so that a page holds one kind. A page that empties is free for any kind again. */
export class SlotPool {
  /** One more than the highest page that was ever used. */
  pageCount = 0;
  private readonly pagesWithRoom: number[][] = Array.from({ length: KIND_COUNT }, () => []);
  private readonly emptyPages: number[] = [];
  private readonly used: Uint16Array;
  /** For each page, a stack of the indices below its top that are free again. */
  private readonly holes: Uint8Array;

  constructor(private readonly header: Header) {
    this.used = new Uint16Array(header.pageLimit);
    this.holes = new Uint8Array(header.pageLimit * PAGE_SLOTS);
  }

  hasRoomFor(kind: number): boolean {
    return (
      this.pageCount < this.header.pageLimit ||
      this.emptyPages.length > 0 ||
      this.pagesWithRoom[kind]!.length > 0
    );
  }

  /** The caller has checked `hasRoomFor`. */
  take(kind: number): number {
    const open = this.pagesWithRoom[kind]!;
    if (open.length === 0) {
      const fresh = this.emptyPages.pop() ?? this.pageCount++;
      this.header.setKind(fresh, kind);
      open.push(fresh);
    }
    const page = open[open.length - 1]!;
    const first = page << PAGE_SHIFT;
    const holeCount = this.holeCount(page);
    const index = holeCount > 0 ? this.holes[first + holeCount - 1]! : this.header.pageTops[page]!++;
    if (++this.used[page]! === PAGE_SLOTS) open.pop();
    return first + index;
  }

  give(slot: number): void {
    const page = slot >> PAGE_SHIFT;
    const open = this.pagesWithRoom[this.header.kindOf(page)]!;
    this.holes[(page << PAGE_SHIFT) + this.holeCount(page)] = slot % PAGE_SLOTS;
    if (this.used[page]!-- === PAGE_SLOTS) open.push(page);
    if (this.used[page] === 0) {
      open.splice(open.lastIndexOf(page), 1);
      this.emptyPages.push(page);
      this.header.setKind(page, NO_KIND);
    }
  }

  /** The lowest empty page is the next to be used. */
  rewind(): void {
    this.emptyPages.sort((a, b) => b - a);
  }

  private holeCount(page: number): number {
    return this.header.pageTops[page]! - this.used[page]!;
  }
}
