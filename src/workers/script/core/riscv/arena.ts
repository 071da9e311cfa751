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
    const reused = this.freeBySize.get(size)?.pop();
    if (reused !== undefined) {
      this.bytes.fill(0, reused, reused + size);
      return reused;
    }
    const address = this.top;
    const end = address + roundUp(size, PAGE);
    if (end > this.bytes.length) this.grow(end);
    this.top = end;
    return address;
  }

  free(address: number, size: number): void {
    const list = this.freeBySize.get(size);
    if (list) list.push(address);
    else this.freeBySize.set(size, [address]);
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
