import { SkeinError } from "../../../../shared/errors.ts";
import { fromUtf8 } from "../../../../shared/parts.ts";

export interface Segment {
  readonly address: number;
  /** In memory. What `data` does not fill is zero. */
  readonly size: number;
  readonly data: Uint8Array;
  readonly isWritable: boolean;
  readonly isCode: boolean;
}

export interface ElfSymbol {
  readonly name: string;
  readonly address: number;
  readonly size: number;
  /** A function, or a label in code. */
  readonly isFunction: boolean;
  readonly isGlobal: boolean;
}

export interface Elf {
  readonly entry: number;
  readonly segments: readonly Segment[];
  readonly symbols: readonly ElfSymbol[];
  /** The program headers, which C start-up reads, and their address if a segment loads them. */
  readonly headers: Uint8Array;
  readonly headersAddress: number | undefined;
  /** What its tools wrote about themselves. */
  readonly comment: string;
}

export const HEADER_BYTES = 56;
const SECTION_BYTES = 64;
const SYMBOL_BYTES = 24;
const MOST_SEGMENTS = 64;
const MOST_SYMBOLS = 1_000_000;
const LONGEST_NAME = 1024;
/** Symbols may share the bytes of their names, so the size of the file does not bound them. */
const MOST_NAME_BYTES = 32 * 2 ** 20;
/** With the largest window above it, every guest address still fits 32 bits. */
const HIGHEST_ADDRESS = 0xa000_0000;
/** Where a position-independent file is put. */
const MOVABLE_BASE = 0x40000;

const RISCV = 243;
const PROCESSORS: Record<number, string> = {
  3: "x86",
  8: "MIPS",
  20: "PowerPC",
  21: "PowerPC",
  22: "s390",
  40: "ARM",
  62: "x86-64",
  183: "ARM64",
  258: "LoongArch",
};
const [EXECUTABLE, MOVABLE] = [2, 3];
const [LOAD, DYNAMIC, INTERPRETER] = [1, 2, 3];
const SYMBOL_TABLE = 2;
const REBUILD = "Build it with riscv64-linux-gnu-gcc -static, or another compiler for 64-bit RISC-V.";
const COPY_AGAIN = "Copy or build it again.";

/** Reads a static RV64 executable. `name` is for messages. */
export function readElf(bytes: Uint8Array, name: string): Elf {
  const file = new ElfFile(bytes, name);
  const header = file.identify();
  const base = header.getUint16(16, true) === MOVABLE ? MOVABLE_BASE : 0;
  const headersAt = u64(header, 32);
  const count = header.getUint16(56, true);
  if (count > MOST_SEGMENTS || header.getUint16(54, true) !== HEADER_BYTES)
    throw file.damaged("its program headers make no sense");

  const segments: Segment[] = [];
  let wantsLinker = false;
  let headersAddress: number | undefined;
  for (const row of file.rows(headersAt, count, HEADER_BYTES, "program headers")) {
    const type = row.getUint32(0, true);
    const [offset, address, stored, size] = [u64(row, 8), base + u64(row, 16), u64(row, 32), u64(row, 40)];
    // A file that names a dynamic linker and asks nothing of it runs as it is.
    wantsLinker ||= type === INTERPRETER;
    if (type === DYNAMIC && file.needsLinking(offset, stored, wantsLinker))
      throw file.refusal("is dynamically linked", "Link it with -static.");
    if (type !== LOAD || size === 0) continue;
    if (stored > size) throw file.damaged("a segment is larger in the file than in memory");
    if (address + size > HIGHEST_ADDRESS)
      throw file.refusal("is linked at too high an address", "Link it below 0xa0000000.");
    const flags = row.getUint32(4, true);
    const data = file.part(stored ? offset : 0, stored, "segments");
    segments.push({ address, size, data, isWritable: (flags & 2) !== 0, isCode: (flags & 1) !== 0 });
    if (headersAt >= offset && headersAt + count * HEADER_BYTES <= offset + stored)
      headersAddress = address + headersAt - offset;
  }

  const entry = base + u64(header, 24);
  if (
    entry % 2 ||
    !segments.some(({ address, size, isCode }) => isCode && entry >= address && entry < address + size)
  )
    throw file.damaged("its entry point is not in its code");
  const headers = file.part(headersAt, count * HEADER_BYTES, "program headers");
  const sections = [
    ...file.rows(u64(header, 40), header.getUint16(60, true), SECTION_BYTES, "section headers"),
  ];
  return {
    entry,
    segments,
    symbols: file.symbols(sections, base),
    headers,
    headersAddress,
    comment: file.comment(sections),
  };
}

function u64(view: DataView, at: number): number {
  return view.getUint32(at, true) + view.getUint32(at + 4, true) * 2 ** 32;
}

class ElfFile {
  constructor(
    private readonly bytes: Uint8Array,
    private readonly name: string,
  ) {}

  refusal(problem: string, fix: string): SkeinError {
    return new SkeinError("bad-file", `${this.name} ${problem}.`, fix);
  }

  damaged(how: string): SkeinError {
    return this.refusal(`is damaged: ${how}`, COPY_AGAIN);
  }

  part(offset: number, length: number, what: string): Uint8Array {
    if (offset + length <= this.bytes.length) return this.bytes.subarray(offset, offset + length);
    throw this.refusal(
      `is cut short: it ends after ${this.bytes.length} bytes, before the end of its ${what}`,
      COPY_AGAIN,
    );
  }

  *rows(offset: number, count: number, size: number, what: string): Generator<DataView> {
    const { buffer, byteOffset } = this.part(offset, count * size, what);
    for (let row = 0; row < count; row++) yield new DataView(buffer, byteOffset + row * size, size);
  }

  /** Gives the file header, once it is known to be of the right kind. */
  identify(): DataView {
    const { bytes } = this;
    if (bytes.length === 0) throw this.refusal("is empty", COPY_AGAIN);
    if (!"\x7fELF".startsWith(String.fromCharCode(...bytes.subarray(0, 4))))
      throw this.refusal("is not an ELF file", REBUILD);
    const [header] = this.rows(0, 1, 64, "header");
    const isLittle = bytes[5] !== 2;
    const processor = header!.getUint16(18, isLittle);
    const other =
      processor !== RISCV
        ? (PROCESSORS[processor] ?? `machine ${processor}`)
        : bytes[4] !== 2
          ? "32-bit RISC-V"
          : !isLittle && "big-endian RISC-V";
    if (other) throw this.refusal(`is for another processor (${other})`, REBUILD);
    if (![EXECUTABLE, MOVABLE].includes(header!.getUint16(16, true)))
      throw this.refusal("is not a linked program", REBUILD);
    return header!;
  }

  /** A static file that can be moved does its own relocations. */
  needsLinking(offset: number, length: number, wantsLinker: boolean): boolean {
    const [NEEDED, CALL_RELOCATION_BYTES, RELOCATION_BYTES] = [1, 2, 8];
    return [...this.rows(offset, Math.min(1024, Math.floor(length / 16)), 16, "dynamic section")].some(
      (row) => {
        const isRelocation =
          [CALL_RELOCATION_BYTES, RELOCATION_BYTES].includes(u64(row, 0)) && u64(row, 8) > 0;
        return u64(row, 0) === NEEDED || (wantsLinker && isRelocation);
      },
    );
  }

  comment(sections: DataView[]): string {
    const [TEXT_ONLY_IN_THE_FILE, LONGEST, MOST] = [0x30, 4096, 16];
    return sections
      .filter((section) => (u64(section, 8) & ~1) === TEXT_ONLY_IN_THE_FILE && u64(section, 32) <= LONGEST)
      .slice(0, MOST)
      .map((section) => fromUtf8(this.bytes.subarray(u64(section, 24), u64(section, 24) + u64(section, 32))))
      .join();
  }

  symbols(sections: DataView[], base: number): ElfSymbol[] {
    const table = sections.find((section) => section.getUint32(4, true) === SYMBOL_TABLE);
    if (!table) return [];
    const strings = sections[table.getUint32(40, true)];
    if (!strings) throw this.damaged("its symbols have no names");
    const names = this.part(u64(strings, 24), u64(strings, 32), "symbol names");
    const count = Math.floor(u64(table, 32) / SYMBOL_BYTES);
    if (count > MOST_SYMBOLS)
      throw this.refusal(`has over ${MOST_SYMBOLS} symbols`, "Strip those it does not need.");

    const symbols: ElfSymbol[] = [];
    let nameBytes = 0;
    const [LABEL, FUNCTION, HOLDS_CODE] = [0, 2, 4];
    for (const row of this.rows(u64(table, 24), count, SYMBOL_BYTES, "symbols")) {
      const type = row.getUint8(4) & 15;
      const section = row.getUint16(6, true) ? sections[row.getUint16(6, true)] : undefined;
      const text = names.subarray(row.getUint32(0, true)).subarray(0, LONGEST_NAME);
      const end = text.indexOf(0);
      const name = fromUtf8(end < 0 ? text : text.subarray(0, end));
      nameBytes += name.length;
      if (nameBytes > MOST_NAME_BYTES)
        throw this.refusal("has over 32 MiB of symbol names", "Strip those it does not need.");
      // Names with $ or .L are the assembler's own marks.
      if (!section || type > FUNCTION || /^($|\$|\.L)/.test(name)) continue;
      const isFunction = type === FUNCTION || (type === LABEL && (u64(section, 8) & HOLDS_CODE) !== 0);
      const isGlobal = row.getUint8(4) >> 4 !== 0;
      symbols.push({ name, address: base + u64(row, 8), size: u64(row, 16), isFunction, isGlobal });
    }
    return symbols;
  }
}
