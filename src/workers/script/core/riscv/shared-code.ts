import type { Arena } from "./arena.ts";
import { Image } from "./image.ts";
import type { Decoded } from "./isa/decode.ts";
import type { Program } from "./program.ts";
import { findRegion } from "./region.ts";
import { LABEL_BITS, MARK, readSlot, SLOT_BYTES } from "./slots.ts";
import { translate } from "./translator.ts";

/** Code past this much has no slots, and is decoded each time it runs. */
const MOST_CODE_BYTES = 16 * 2 ** 20;
/** Past this many instructions, the rest of a program stays with the interpreter. */
const MOST_TRANSLATED = 500_000;
/** A module costs the browser memory, however little is in it. */
const MODULE_COST = 100;

/** Instructions in a region. One that starts within another mostly repeats it, and need only reach one of its labels. */
const [LARGEST_REGION, LARGEST_REPEAT] = [600, 60];

const byProgram = new Map<Program, SharedCode>();

/** What the guests of one program have in common: its pages, and all that is decoded or translated of them. */
export class SharedCode {
  readonly image: Image;
  /** The guest addresses that have slots. */
  readonly start: number;
  readonly bytes: number;
  readonly slots: number;
  private readonly functions: number[] = [];
  private readonly covered = new Set<number>();
  private translated = 0;
  private users = 0;

  static acquire(arena: Arena, program: Program): SharedCode {
    const shared = byProgram.get(program) ?? new SharedCode(arena, program);
    byProgram.set(program, shared);
    shared.users++;
    return shared;
  }

  private constructor(
    private readonly arena: Arena,
    private readonly program: Program,
  ) {
    const code = program.elf.segments.filter(({ isCode }) => isCode);
    const end = Math.max(...code.map(({ address, data }) => address + data.length));
    this.image = new Image(arena, program);
    this.start = Math.min(...code.map(({ address }) => address - (address % 2)));
    this.bytes = Math.min(end - this.start + (end % 2), MOST_CODE_BYTES);
    this.slots = arena.allocate(this.slotBytes);
  }

  slotAt(address: number): number {
    return this.slots + ((address - this.start) * SLOT_BYTES) / 2;
  }

  /** Translates the region that starts at `address`, which is decoded. */
  translateAt(address: number): void {
    const { arena } = this;
    if (this.translated > MOST_TRANSLATED) {
      arena.view.setInt32(this.slotAt(address) + MARK, 0, true);
      return;
    }
    const region = findRegion(
      address,
      this.covered.has(address) ? LARGEST_REPEAT : LARGEST_REGION,
      this.decodedAt,
    );
    for (const each of region.instructions.keys()) this.covered.add(each);
    const index = arena.install(arena.compile(translate(region, this.program.start, this.start)));
    this.functions.push(index);
    this.translated += region.instructions.size + MODULE_COST;
    for (const [label, entry] of region.labels.entries())
      arena.view.setInt32(this.slotAt(entry) + MARK, ~((index << LABEL_BITS) | label), true);
  }

  release(): void {
    if (--this.users > 0) return;
    byProgram.delete(this.program);
    for (const index of this.functions) this.arena.uninstall(index);
    this.arena.free(this.slots, this.slotBytes);
    this.image.dispose();
  }

  private get slotBytes(): number {
    return (this.bytes / 2 + 1) * SLOT_BYTES;
  }

  private readonly decodedAt = (address: number): Decoded | undefined => {
    if (!(address >= this.start && address < this.start + this.bytes)) return undefined;
    const decoded = readSlot(this.arena.view, this.slotAt(address));
    return decoded.number === 0 ? undefined : decoded;
  };
}
