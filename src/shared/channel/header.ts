// The channel's one small buffer that never grows: counters, and which kind each page holds.

const ANNOUNCED = 0;
const LIVE = 1;
const DIRECTORY_VERSION = 2;
const NUMBER = 3;
const RING_STATE = 32;
const CONTROL_WORDS = 64;

const OPEN = 0;
const SHUT = 1;
const BYPASSING = 2;

export const NO_KIND = -1;

/** A buffer that the writer hands to its readers. Send them in order, as a port does. */
export interface ChannelBuffer {
  role: "header" | "segment" | "index" | "ring";
  buffer: SharedArrayBuffer;
}

export class Header {
  readonly pageLimit: number;
  /** For each page, one more than the highest index that it has used. */
  readonly pageTops: Int32Array;
  private readonly pageKinds: Int32Array;
  private readonly control: Int32Array;

  static allocate(pageLimit: number): Header {
    const header = new Header(new SharedArrayBuffer(4 * (CONTROL_WORDS + 2 * pageLimit)));
    header.pageKinds.fill(NO_KIND);
    return header;
  }

  constructor(readonly buffer: SharedArrayBuffer) {
    this.pageLimit = (buffer.byteLength / 4 - CONTROL_WORDS) / 2;
    this.control = new Int32Array(buffer, 0, CONTROL_WORDS);
    this.pageKinds = new Int32Array(buffer, 4 * CONTROL_WORDS, this.pageLimit);
    this.pageTops = new Int32Array(buffer, 4 * (CONTROL_WORDS + this.pageLimit), this.pageLimit);
  }

  /** How many buffers the writer has sent. A reader that holds fewer waits for the rest. */
  get announced(): number {
    return Atomics.load(this.control, ANNOUNCED);
  }

  countAnnouncement(): void {
    Atomics.add(this.control, ANNOUNCED, 1);
  }

  /** Tells the page's channels apart in a trace. The reader gives it, so it is 0 while there is none. */
  get number(): number {
    return this.control[NUMBER]!;
  }

  set number(number: number) {
    this.control[NUMBER] = number;
  }

  get live(): number {
    return Atomics.load(this.control, LIVE);
  }

  set live(count: number) {
    Atomics.store(this.control, LIVE, count);
  }

  /** True from a batch that missed the ring until the reader turns to the table. */
  get overflowed(): boolean {
    return Atomics.load(this.control, RING_STATE) !== OPEN;
  }

  /** Writer only: whether the next batch goes past the ring. If so, call `endBypass` once the table has it. */
  beginBypass(isRingFull: boolean): boolean {
    if (!isRingFull) return Atomics.compareExchange(this.control, RING_STATE, SHUT, BYPASSING) === SHUT;
    Atomics.store(this.control, RING_STATE, BYPASSING);
    return true;
  }

  endBypass(): void {
    Atomics.store(this.control, RING_STATE, SHUT);
  }

  /** Reader only. False in the moment when a batch is half in the table. */
  tryReopenRing(): boolean {
    return Atomics.compareExchange(this.control, RING_STATE, SHUT, OPEN) === SHUT;
  }

  get directoryVersion(): number {
    return Atomics.load(this.control, DIRECTORY_VERSION);
  }

  kindOf(page: number): number {
    return this.pageKinds[page]!;
  }

  setKind(page: number, kind: number): void {
    this.pageKinds[page] = kind;
    this.pageTops[page] = 0;
    Atomics.add(this.control, DIRECTORY_VERSION, 1);
  }
}
