// One thread's recent spans, counters and marks, in shared memory. The writer never waits: it overwrites the
// oldest. The names lie in the same buffer, so a reader on any thread needs nothing else.

import { fromUtf8, toUtf8 } from "../parts.ts";

/** A span's `a` is its duration, a counter's its value. A mark's `a` and `b` are up to whoever names it. */
export const Kind = { span: 0, counter: 1, mark: 2 } as const;
export type Kind = (typeof Kind)[keyof typeof Kind];

const HEAD = 0;
const NAMES_LENGTH = 1;
const ID = 2;
const CONTROL_BYTES = 64;
const NAME_BYTES = 32_768;
/** The name's number with the kind below it, the time, `a` and `b`. */
const ENTRY_NUMBERS = 4;
const KIND_BITS = 2;
/** What every name becomes once the table is full. */
const OVERFLOW_NAME = "(too many names)";

class Layout {
  readonly capacity: number;
  protected readonly control: Int32Array;
  protected readonly names: Uint8Array;
  protected readonly entries: Float64Array;

  constructor(readonly buffer: SharedArrayBuffer) {
    this.control = new Int32Array(buffer, 0, CONTROL_BYTES / 4);
    this.names = new Uint8Array(buffer, CONTROL_BYTES, NAME_BYTES);
    this.entries = new Float64Array(buffer, CONTROL_BYTES + NAME_BYTES);
    this.capacity = this.entries.length / ENTRY_NUMBERS;
  }

  /** By this, a debugger that looks into a worker knows which thread it is. */
  get id(): number {
    return this.control[ID]!;
  }
}

/** `capacity`, in entries, is a power of two. */
export function allocateTraceRing(capacity: number, id = 0): SharedArrayBuffer {
  const buffer = new SharedArrayBuffer(CONTROL_BYTES + NAME_BYTES + 8 * ENTRY_NUMBERS * capacity);
  new Int32Array(buffer)[ID] = id;
  return buffer;
}

export class TraceWriter extends Layout {
  /** Tells it from any other. */
  readonly token = Symbol();
  private readonly numbers = new Map<string, number>();

  constructor(buffer: SharedArrayBuffer) {
    super(buffer);
    this.numberOf(OVERFLOW_NAME);
  }

  /** The first word of an entry of this name and kind. */
  codeOf(name: string, kind: Kind): number {
    return (this.numberOf(name) << KIND_BITS) | kind;
  }

  write(code: number, time: number, a: number, b: number): void {
    const { control, entries } = this;
    const head = control[HEAD]!;
    const at = (head & (this.capacity - 1)) * ENTRY_NUMBERS;
    entries[at] = code;
    entries[at + 1] = time;
    entries[at + 2] = a;
    entries[at + 3] = b;
    Atomics.store(control, HEAD, head + 1);
  }

  private numberOf(name: string): number {
    const known = this.numbers.get(name);
    if (known !== undefined) return known;
    const line = toUtf8(`${JSON.stringify(name)}\n`);
    const length = this.control[NAMES_LENGTH]!;
    if (length + line.length > NAME_BYTES) return 0;
    this.names.set(line, length);
    Atomics.store(this.control, NAMES_LENGTH, length + line.length);
    return this.numbers.set(name, this.numbers.size).size - 1;
  }
}

/** A span is written when it ends, so inner ones come first. Times are milliseconds on the page's clock. */
type TraceVisitor = (kind: Kind, name: string, time: number, a: number, b: number) => void;

/** Any number may read one ring, each at its own pace. */
export class TraceReader extends Layout {
  /** Entries that were overwritten before this reader came to them. */
  lost = 0;
  private next = 0;
  private known: string[] = [];

  /** Visits what is new since the last call. */
  read(visit: TraceVisitor): void {
    const { control, entries, capacity } = this;
    for (
      const head = Atomics.load(control, HEAD);
      ((head - this.next) | 0) > 0;
      this.next = (this.next + 1) | 0
    ) {
      const at = (this.next & (capacity - 1)) * ENTRY_NUMBERS;
      const [code, time, a, b] = [entries[at]!, entries[at + 1]!, entries[at + 2]!, entries[at + 3]!];
      // The entry at the head may be half written, so one less than the capacity is safe. An add, not a load:
      // only a write keeps the reads above before it on weakly ordered processors.
      const overrun = ((Atomics.add(control, HEAD, 0) - this.next) | 0) - (capacity - 1);
      if (overrun <= 0)
        visit((code & ((1 << KIND_BITS) - 1)) as Kind, this.nameOf(code >> KIND_BITS), time, a, b);
      else {
        this.lost += overrun;
        this.next = (this.next + overrun - 1) | 0;
      }
    }
  }

  private nameOf(number: number): string {
    if (number >= this.known.length) {
      // A copy, since a decoder refuses shared memory.
      const text = fromUtf8(new Uint8Array(this.names.subarray(0, Atomics.load(this.control, NAMES_LENGTH))));
      this.known = text
        .trimEnd()
        .split("\n")
        .map((line) => JSON.parse(line));
    }
    return this.known[number]!;
  }
}
