// Where a machine's state lies in its block of the arena. The host and generated code both go by this.

export const PAGE = 4096;
export const PAGE_SHIFT = 12;

/** Registers are numbered in one row of 8-byte cells: x0 to x31, f0 to f31, then a sink for writes to x0. */
export const FIRST_FLOAT = 32;
export const SINK = 64;

export const PC = 520;
export const FCSR = 528;
/** The address of the last `lr`, or 0. */
export const RESERVATION = 536;
/** Where `mret` goes, in a bare program. */
export const MEPC = 544;
/** All before this is the processor's own state. All after it can be worked out again. */
export const REGISTER_BYTES = 552;

/** How many more instructions may run before the host has its turn. */
export const FUEL = 552;
/** How many jumps to an instruction have it translated. */
export const HOT_AFTER = 556;
/** The lowest guest address, and the bits that no offset into the window that starts there has. */
export const ORIGIN = 560;
export const OUTSIDE = 568;
/** The guest addresses whose slots hold for this guest, and where the slots are. */
export const CODE_START = 576;
export const CODE_BYTES = 584;
export const SLOTS = 592;
/** The slot for an instruction that has none of its own. */
export const LOOSE_SLOT = 608;

/**
 * Two words for each page of the window, one for reading and one for writing. A word is 0 until the host has
 * allowed the access. Then it is the page's arena address, less its place in the window, less 1.
 */
export const PAGE_TABLE = 1024;
export const READ = 0;
export const WRITE = 4;

/** Numbers of the integer registers that calls use. `a1` is `A0 + 1`, and so on; `fa0` is float register `A0`. */
export const RA = 1;
export const SP = 2;
export const A0 = 10;
export const A7 = 17;

export function roundUp(value: number, unit: number): number {
  return Math.ceil(value / unit) * unit;
}

export function roundDown(value: number, unit: number): number {
  return Math.floor(value / unit) * unit;
}
