import { Trap } from "./fault.ts";
import { PAGE, roundUp } from "./state.ts";

// Every host has it, but no library of types that this folder may use declares it.
declare const WebAssembly: {
  Memory: new (limits: { initial: number }) => { buffer: ArrayBuffer; grow(pages: number): void };
  Table: new (limits: {
    element: "anyfunc";
    initial: number;
  }) => { length: number; grow(by: number): number; set(index: number, value: unknown): void };
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: { run: Compiled } };
};

export type Compiled = (state: number, argument: number) => number;

const WASM_PAGE = 65536;
/** Arena addresses stay positive as 32-bit integers. */
const MOST_BYTES = 2 ** 31;

/** Eight sizes for each doubling, so that one program's block serves a later one that is only about as large. */
const roomFor = (size: number) => roundUp(size, Math.max(PAGE, 2 ** (28 - Math.clz32(size))));

/**
 * The one WebAssembly memory that all guests of a thread live in: a browser allows only about a hundred.
 * Growing replaces the views, so read them from here each time.
 */
class Arena {
  private readonly memory = new WebAssembly.Memory({ initial: 16 });
  /** Index 0 is never used, so that it can mean "none". */
  private readonly table = new WebAssembly.Table({ element: "anyfunc", initial: 1 });
  private readonly freeIndices: number[] = [];
  private readonly freeBySize = new Map<number, number[]>();
  /** Stands in for every page that a guest has read but never written. */
  readonly zeroPage = PAGE;
  private top = 2 * PAGE;
  bytes = new Uint8Array(this.memory.buffer);
  view = new DataView(this.memory.buffer);

  /** Zeroed, and aligned to a page. */
  allocate(size: number): number {
    const room = roomFor(size);
    const reused =
      this.freeBySize.get(room)?.pop() ?? (this.top + room > MOST_BYTES ? this.salvage(room) : undefined);
    if (reused !== undefined) {
      this.bytes.fill(0, reused, reused + size);
      return reused;
    }
    const address = this.top;
    const end = address + room;
    if (end > this.bytes.length) this.grow(end);
    this.top = end;
    return address;
  }

  free(address: number, size: number): void {
    this.shelve(address, roomFor(size));
  }

  /** Compiles a module that imports the memory and the table, and gives its one function. */
  compile(module: Uint8Array): Compiled {
    const { memory, table } = this;
    return new WebAssembly.Instance(new WebAssembly.Module(module), { arena: { memory, table } }).exports.run;
  }

  /** Puts a compiled function where the interpreter can call it by the index returned. */
  install(run: unknown): number {
    if (this.freeIndices.length === 0) {
      const first = this.table.grow(this.table.length);
      for (let index = this.table.length - 1; index >= first; index--) this.freeIndices.push(index);
    }
    const index = this.freeIndices.pop()!;
    this.table.set(index, run);
    return index;
  }

  uninstall(index: number): void {
    this.table.set(index, null);
    this.freeIndices.push(index);
  }

  private shelve(address: number, room: number): void {
    const list = this.freeBySize.get(room);
    if (list) list.push(address);
    else this.freeBySize.set(room, [address]);
  }

  /** Once the arena is full: cuts a block from a larger free one, or from neighbours that are joined for it. */
  private salvage(room: number): number | undefined {
    const larger = () => [...this.freeBySize].find(([size, list]) => size >= room && list.length > 0);
    if (!larger()) this.joinFreeBlocks();
    const [size, list] = larger() ?? [];
    const address = list?.pop();
    if (list?.length === 0) this.freeBySize.delete(size!);
    if (address !== undefined && size! > room) this.shelve(address + room, size! - room);
    return address;
  }

  private joinFreeBlocks(): void {
    const blocks = [...this.freeBySize].flatMap(([size, list]) => list.map((address) => ({ address, size })));
    blocks.sort((a, b) => a.address - b.address);
    this.freeBySize.clear();
    for (const [index, block] of blocks.entries()) {
      const next = blocks[index + 1];
      if (next?.address === block.address + block.size)
        blocks[index + 1] = { address: block.address, size: block.size + next.size };
      else this.shelve(block.address, block.size);
    }
  }

  private grow(needed: number): void {
    const size = roundUp(Math.max(needed, Math.min(1.5 * this.bytes.length, MOST_BYTES)), WASM_PAGE);
    const refusal = new Trap("out-of-memory", "needs more memory than this thread has left for guests");
    if (size > MOST_BYTES) throw refusal;
    try {
      this.memory.grow((size - this.bytes.length) / WASM_PAGE);
    } catch {
      throw refusal;
    }
    this.bytes = new Uint8Array(this.memory.buffer);
    this.view = new DataView(this.memory.buffer);
  }
}

export type { Arena };

let arena: Arena | undefined;

/** Made on first use, so that a thread without guests pays nothing. */
export function theArena(): Arena {
  arena ??= new Arena();
  return arena;
}
