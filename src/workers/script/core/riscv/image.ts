import type { Arena } from "./arena.ts";
import type { Segment } from "./elf.ts";
import type { Program } from "./program.ts";
import { PAGE, READ } from "./state.ts";

/** A program's pages as they are before it runs, copied to the arena when the first guest touches each. */
export class Image {
  private readonly segments: readonly Segment[];
  private readonly isBare: boolean;
  private readonly pages = new Map<number, number>();

  constructor(
    private readonly arena: Arena,
    program: Program,
  ) {
    this.segments = program.elf.segments;
    this.isBare = program.isBare;
  }

  allows(page: number, access: number): boolean {
    // Page 0 is left out, whatever the file says, so that a null pointer always faults.
    return (
      page > 0 &&
      this.segments.some(
        ({ address, size, isWritable }) =>
          address < page + PAGE && page < address + size && (access === READ || isWritable || this.isBare),
      )
    );
  }

  /** The arena address of what a guest first finds at `page`. */
  pageAt(page: number): number {
    let copy = this.pages.get(page);
    if (copy !== undefined) return copy;
    for (const { address, data } of this.segments) {
      if (address >= page + PAGE || address + data.length <= page) continue;
      copy ??= this.arena.allocate(PAGE);
      this.pages.set(page, copy);
      const part = data.subarray(Math.max(0, page - address), page + PAGE - address);
      this.arena.bytes.set(part, copy + Math.max(0, address - page));
    }
    return copy ?? this.arena.zeroPage;
  }

  dispose(): void {
    for (const copy of this.pages.values()) this.arena.free(copy, PAGE);
  }
}
