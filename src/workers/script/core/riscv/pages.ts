import type { Arena } from "./arena.ts";
import type { Heap } from "./heap.ts";
import type { Layout } from "./layout.ts";
import type { SharedCode } from "./shared-code.ts";
import { CODE_BYTES, PAGE, PAGE_SHIFT, PAGE_TABLE, READ, WRITE } from "./state.ts";

/** A guest's page table. A page is the program's, or all zero, until the guest first writes to it. */
export class Pages {
  /** The arena address of each page that the guest has written, by its number in the window. */
  readonly owned = new Map<number, number>();

  constructor(
    private readonly arena: Arena,
    private readonly state: number,
    private readonly layout: Layout,
    private readonly code: SharedCode,
    private readonly heap: Heap,
  ) {
    this.limitCode(code.bytes);
  }

  /** The arena address of a guest's byte, or 0 if `access` to it is not allowed. May grow the arena. */
  locate(address: number, access: number): number {
    const offset = address - this.layout.origin;
    if (!(offset >= 0 && offset < this.layout.span)) return 0;
    const page = offset >> PAGE_SHIFT;
    const word = this.arena.view.getInt32(this.entryOf(page) + access, true);
    if (word !== 0) return (word + offset + 1) | 0;
    if (!this.allows(address, access)) return 0;
    const shared = this.code.image.pageAt(this.layout.origin + page * PAGE);
    return (access === WRITE ? this.own(page, shared) : this.map(page, READ, shared)) + (offset % PAGE);
  }

  /** Gives the guest a page of its own, which starts as a copy of the arena's at `source`. */
  own(page: number, source = this.arena.zeroPage): number {
    const copy = this.arena.allocate(PAGE);
    if (source !== this.arena.zeroPage) this.arena.bytes.copyWithin(copy, source, source + PAGE);
    this.owned.set(page, copy);
    // The shared slots no longer hold from here on, nor for an instruction that reaches into the page.
    const intact = this.layout.origin + page * PAGE - 2 - this.code.start;
    if (intact > -PAGE - 2 && intact < this.arena.view.getInt32(this.state + CODE_BYTES, true))
      this.limitCode(Math.max(0, intact));
    this.map(page, READ, copy);
    return this.map(page, WRITE, copy);
  }

  /** Forgets what was written to the whole pages from `start` to `end`. */
  discard(start: number, end: number): void {
    const { origin } = this.layout;
    for (let page = (start - origin) / PAGE; page < (end - origin) / PAGE; page++) {
      const copy = this.owned.get(page);
      if (copy === undefined) continue;
      this.arena.free(copy, PAGE);
      this.owned.delete(page);
      this.arena.view.setBigInt64(this.entryOf(page), 0n);
    }
  }

  clear(): void {
    for (const copy of this.owned.values()) this.arena.free(copy, PAGE);
    this.owned.clear();
    this.limitCode(this.code.bytes);
    // Only what can be mapped, so that the rest of the table never takes up real memory.
    const { origin, breakEnd, stackStart } = this.layout;
    const entryAt = (address: number) => this.entryOf((address - origin) / PAGE);
    this.arena.bytes
      .fill(0, entryAt(origin), entryAt(breakEnd))
      .fill(0, entryAt(stackStart), entryAt(this.heap.top));
  }

  allows(address: number, access: number): boolean {
    const page = address - (address % PAGE);
    if (page < this.layout.breakStart) return this.code.image.allows(page, access);
    return page < this.layout.breakEnd || (page >= this.layout.stackStart && page < this.heap.top);
  }

  private limitCode(bytes: number): void {
    this.arena.view.setInt32(this.state + CODE_BYTES, bytes, true);
  }

  private map(page: number, access: number, target: number): number {
    this.arena.view.setInt32(this.entryOf(page) + access, target - page * PAGE - 1, true);
    return target;
  }

  private entryOf(page: number): number {
    return this.state + PAGE_TABLE + 8 * page;
  }
}
