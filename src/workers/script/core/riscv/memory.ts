import type { Arena } from "./arena.ts";
import { hex, Trap } from "./fault.ts";
import type { Pages } from "./pages.ts";
import { PAGE, READ, WRITE } from "./state.ts";

const scratch = new DataView(new ArrayBuffer(8));
const scratchBytes = new Uint8Array(scratch.buffer);
const fitsPage = (at: number, size: number) => (at & (PAGE - 1)) + size <= PAGE;

/**
 * A guest's memory as the host sees it. Every access is checked as the guest's own would be, and throws a `Trap`
 * if it is not allowed. Nothing returned is a view: it stays valid whatever the guest does next.
 */
export class GuestMemory {
  private at = 0;

  constructor(
    private readonly arena: Arena,
    private readonly pages: Pages,
  ) {}

  allows(address: number, access: number): boolean {
    return this.pages.locate(address, access) !== 0;
  }

  /**
   * Traps unless the guest may read, or write, all of a range. A huge length is refused at the first gap. `exact` is
   * the address for the message, if it is too large for a number.
   */
  check(address: number, length: number, access: number = READ, exact?: bigint): void {
    if (exact !== undefined && !this.allows(address, access)) throw wildPointer(exact, access);
    if (!(length >= 0)) throw new Trap("wild-pointer", `gave a length of ${length}`, address);
    for (let done = 0; done < length; done += PAGE - ((address + done) % PAGE))
      this.locate(address + done, access);
  }

  read(address: number, length: number): Uint8Array {
    this.check(address, length);
    const bytes = new Uint8Array(length);
    this.eachRun(address, length, READ, (at, done, run) =>
      bytes.set(this.arena.bytes.subarray(at, at + run), done),
    );
    return bytes;
  }

  write(address: number, bytes: Uint8Array): void {
    this.eachRun(address, bytes.length, WRITE, (at, done, run) =>
      this.arena.bytes.set(run === bytes.length ? bytes : bytes.subarray(done, done + run), at),
    );
  }

  fill(address: number, length: number, byte: number): void {
    this.eachRun(address, length, WRITE, (at, _, run) => this.arena.bytes.fill(byte, at, at + run));
  }

  /** The ranges may overlap. */
  copy(to: number, from: number, length: number): void {
    if (length > 0 && Math.max(to % PAGE, from % PAGE) + length <= PAGE) {
      const target = this.locate(to, WRITE);
      const source = this.locate(from, READ);
      this.arena.bytes.copyWithin(target, source, source + length);
    } else this.write(to, this.read(from, length));
  }

  /** The number of bytes before the first NUL, or `most` if there is none that soon. */
  stringLength(address: number, most = Number.POSITIVE_INFINITY): number {
    for (let done = 0; done < most; ) {
      const at = this.locate(address + done, READ);
      const run = Math.min(PAGE - (at % PAGE), most - done);
      const found = this.arena.bytes.subarray(at, at + run).indexOf(0);
      if (found >= 0) return done + found;
      done += run;
    }
    return most;
  }

  getUint8(address: number): number {
    const at = this.locate(address, READ);
    return this.arena.bytes[at]!;
  }

  getUint16(address: number): number {
    return this.load(address, 2).getUint16(this.at, true);
  }

  getInt32(address: number): number {
    return this.load(address, 4).getInt32(this.at, true);
  }

  getBigInt64(address: number): bigint {
    return this.load(address, 8).getBigInt64(this.at, true);
  }

  /** A pointer or a length: 64 bits without a sign. Too large a value is rounded, and is still out of range. */
  getAddress(address: number): number {
    const view = this.load(address, 8);
    return view.getUint32(this.at, true) + view.getUint32(this.at + 4, true) * 2 ** 32;
  }

  getFloat32(address: number): number {
    return this.load(address, 4).getFloat32(this.at, true);
  }

  getFloat64(address: number): number {
    return this.load(address, 8).getFloat64(this.at, true);
  }

  setUint8(address: number, value: number): void {
    scratch.setUint8(0, value);
    this.store(address, 1);
  }

  setInt32(address: number, value: number): void {
    scratch.setInt32(0, value, true);
    this.store(address, 4);
  }

  setBigInt64(address: number, value: bigint): void {
    scratch.setBigInt64(0, value, true);
    this.store(address, 8);
  }

  /** Any whole number, of either sign, as 64 bits. */
  setAddress(address: number, value: number): void {
    putInteger(scratch, 0, value);
    this.store(address, 8);
  }

  setFloat32(address: number, value: number): void {
    putFloat32(scratch, 0, value);
    this.store(address, 4);
  }

  setFloat64(address: number, value: number): void {
    putFloat64(scratch, 0, value);
    this.store(address, 8);
  }

  /** A view that has the bytes at `this.at`. */
  private load(address: number, size: number): DataView {
    this.at = this.locate(address, READ);
    if (fitsPage(this.at, size)) return this.arena.view;
    scratchBytes.set(this.read(address, size));
    this.at = 0;
    return scratch;
  }

  private store(address: number, size: number): void {
    const at = this.locate(address, WRITE);
    if (size >= 4 && fitsPage(at, size))
      for (let done = 0; done < size; done += 4) this.arena.view.setInt32(at + done, scratch.getInt32(done));
    else this.write(address, scratchBytes.subarray(0, size));
  }

  private eachRun(
    address: number,
    length: number,
    access: number,
    use: (at: number, done: number, run: number) => void,
  ): void {
    for (let done = 0; done < length; ) {
      const at = this.locate(address + done, access);
      const run = Math.min(PAGE - (at % PAGE), length - done);
      use(at, done, run);
      done += run;
    }
  }

  private locate(address: number, access: number): number {
    const at = this.pages.locate(address, access);
    if (at === 0) throw wildPointer(address, access);
    return at;
  }
}

function wildPointer(address: number | bigint, access: number): Trap {
  const problem =
    access === READ
      ? `read ${hex(address)}, which it may not read`
      : `wrote to ${hex(address)}, which it may not write`;
  return new Trap("wild-pointer", problem, address);
}

export function putInteger(view: DataView, at: number, value: number): void {
  view.setInt32(at, value, true);
  view.setInt32(at + 4, Math.floor(value / 2 ** 32), true);
}

// Hosts differ in the bits that they give a NaN, so a guest only ever gets RISC-V's own.

export function putFloat32(view: DataView, at: number, value: number): void {
  if (Number.isNaN(value)) view.setInt32(at, 0x7fc00000, true);
  else view.setFloat32(at, value, true);
}

export function putFloat64(view: DataView, at: number, value: number): void {
  if (Number.isNaN(value)) view.setBigInt64(at, 0x7ff8n << 48n, true);
  else view.setFloat64(at, value, true);
}
