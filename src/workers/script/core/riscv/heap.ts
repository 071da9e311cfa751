import { hex, Trap } from "./fault.ts";
import type { Layout } from "./layout.ts";
import { PAGE, roundUp } from "./state.ts";

const ALIGNMENT = 16;
/** Each block costs the host memory that the guest's limit does not count. */
const MOST_BLOCKS = 65536;

export interface HeapState {
  readonly top: number;
  readonly programBreak: number;
  readonly holes: readonly number[];
  readonly blocks: readonly (readonly [address: number, size: number])[];
}

/** Shares out a guest's addresses, for the host's blocks and the guest's own `mmap`. The guest cannot reach these books. */
export class Heap {
  /** The end of the highest page ever given out. Nothing above it may be touched. */
  top: number;
  programBreak: number;
  /** The start and end of each free range, in order. */
  private holes: number[];
  private blocks = new Map<number, number>();

  constructor(private readonly layout: Layout) {
    this.top = layout.heapStart;
    this.programBreak = layout.breakStart;
    this.holes = [layout.heapStart, layout.heapEnd];
  }

  /** A block aligned to 16 bytes, which may hold old data. Traps with `out-of-memory`. */
  allocate(size: number): number {
    if (this.blocks.size === MOST_BLOCKS) throw new Trap("out-of-memory", `holds over ${MOST_BLOCKS} blocks`);
    const address = this.take(Math.max(size, 1), ALIGNMENT);
    this.blocks.set(address, roundUp(Math.max(size, 1), ALIGNMENT));
    return address;
  }

  /** Traps with `wild-pointer` unless `address` is a block's. */
  sizeOf(address: number): number {
    const size = this.blocks.get(address);
    if (size !== undefined) return size;
    throw new Trap("wild-pointer", `gave back ${hex(address)}, which is not an allocated block`, address);
  }

  free(address: number): void {
    this.give(address, address + this.sizeOf(address));
    this.blocks.delete(address);
  }

  /** What a search for room may have to go through. */
  get holeCount(): number {
    return this.holes.length / 2;
  }

  get usage(): { freeBytes: number; usedBytes: number; blocks: number } {
    const freeBytes = this.holes.reduce((sum, edge, index) => sum + (index % 2 ? edge : -edge), 0);
    const usedBytes = this.layout.heapEnd - this.layout.heapStart - freeBytes;
    return { freeBytes, usedBytes, blocks: this.blocks.size };
  }

  /** Takes the lowest free range that fits, in whole units. */
  take(size: number, unit: number): number {
    const { holes } = this;
    for (let index = 0; index < holes.length; index += 2) {
      const start = roundUp(holes[index]!, unit);
      const end = start + roundUp(size, unit);
      if (!(end <= holes[index + 1]!)) continue;
      const before = start > holes[index]! ? [holes[index]!, start] : [];
      const after = end < holes[index + 1]! ? [end, holes[index + 1]!] : [];
      holes.splice(index, 2, ...before, ...after);
      this.top = Math.max(this.top, roundUp(end, PAGE));
      return start;
    }
    throw new Trap(
      "out-of-memory",
      `asked for ${size} bytes, past its memory limit of ${this.layout.memoryBytes}`,
    );
  }

  /** Frees a range, of which any part may be free already. */
  give(start: number, end: number): void {
    const first = this.edgesBelow(start);
    const last = this.edgesBelow(end + 1);
    this.holes.splice(first, last - first, ...(first % 2 ? [] : [start]), ...(last % 2 ? [] : [end]));
  }

  save(): HeapState {
    return { top: this.top, programBreak: this.programBreak, holes: this.holes, blocks: [...this.blocks] };
  }

  load({ top, programBreak, holes, blocks }: HeapState): void {
    this.top = top;
    this.programBreak = programBreak;
    this.holes = [...holes];
    this.blocks = new Map(blocks);
  }

  private edgesBelow(address: number): number {
    let [low, high] = [0, this.holes.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.holes[middle]! < address) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
