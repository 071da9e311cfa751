import { crc32 } from "../../../../shared/crc32.ts";
import { SkeinError } from "../../../../shared/errors.ts";
import { MOST_PROGRAM_BYTES } from "../../../../shared/guests/terms.ts";
import { type Elf, type ElfSymbol, readElf, type Segment } from "./elf.ts";
import { PAGE, roundDown, roundUp } from "./state.ts";

/** Gaps take no memory, but a guest's window of addresses must span them. */
const MOST_GAPS = 256 * 2 ** 20;

/** A static RV64 ELF file. Its machines share its pages, and all that is decoded or translated of its code. */
export class Program {
  readonly elf: Elf;
  /** The CRC-32 of the file. A snapshot names its program by it. */
  readonly checksum: number;
  /** The pages that its segments cover. */
  readonly start: number;
  readonly end: number;
  /** The size of those pages, less the gaps between segments. */
  readonly bytes: number;
  /** Built for a bare processor, as the riscv-tests are: it may write anywhere in itself, and use machine mode. */
  readonly isBare: boolean;
  /** Built against a version of godot-sandbox before 10, which made arrays in another way. */
  readonly isOlderApi: boolean;
  private readonly byName = new Map<string, ElfSymbol>();

  /** Throws `bad-file`, which calls the file `name`. Keeps a copy of `bytes`. */
  constructor(bytes: Uint8Array, name = "The guest program") {
    if (bytes.length > MOST_PROGRAM_BYTES)
      throw new SkeinError("bad-file", `${name} is over 64 MiB.`, "Strip its debugging information.");
    this.elf = readElf(new Uint8Array(bytes), name);
    this.checksum = crc32(bytes) >>> 0;
    const { segments, symbols } = this.elf;
    this.start = roundDown(Math.min(...segments.map(({ address }) => address)), PAGE);
    this.end = roundUp(Math.max(...segments.map(({ address, size }) => address + size)), PAGE);
    const pagesOf = ({ address, size }: Segment) => roundUp(address + size, PAGE) - roundDown(address, PAGE);
    this.bytes = Math.min(
      this.end - this.start,
      segments.reduce((sum, segment) => sum + pagesOf(segment), 0),
    );
    if (this.end - this.start - this.bytes > MOST_GAPS)
      throw new SkeinError(
        "bad-file",
        `${name} has segments over 256 MiB apart.`,
        "Link them closer together.",
      );
    for (const symbol of symbols)
      if (symbol.isGlobal || !this.byName.has(symbol.name)) this.byName.set(symbol.name, symbol);
    this.isBare = this.byName.has("tohost");
    this.isOlderApi = /Godot \S+ API v\d\b/.test(this.elf.comment);
  }

  /** Functions and data. A stripped file has none. */
  get symbols(): ReadonlyMap<string, ElfSymbol> {
    return this.byName;
  }

  /** The name of the function that holds `address`. */
  functionAt(address: number): string | undefined {
    if (address >= this.end) return undefined;
    let label: ElfSymbol | undefined;
    for (const symbol of this.elf.symbols) {
      if (!symbol.isFunction || symbol.address > address) continue;
      if (address < symbol.address + symbol.size) return symbol.name;
      if (!label || symbol.address > label.address) label = symbol;
    }
    // Hand-written assembly seldom gives sizes.
    return label?.size === 0 ? label.name : undefined;
  }
}
