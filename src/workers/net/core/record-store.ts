import { withRoom } from "../../../shared/grow.ts";
import { describeRecord } from "../../../shared/wire/describe.ts";
import { DIALECTS, type Dialect } from "../../../shared/wire/dialects.ts";
import { RECORD_BYTES } from "../../../shared/wire/record.ts";
import { RECORD_DIALECT_NAMES, type ZoneEntity } from "../../../shared/zone-terms.ts";

const WORDS = RECORD_BYTES / 4;
const BY_CODE = [undefined, ...RECORD_DIALECT_NAMES.map((name) => DIALECTS[name])];

/** Each live entity's last record, as it came. It is decoded in full only when the game asks. */
export class RecordStore {
  private words = new Int32Array(0);
  private view = new DataView(this.words.buffer);
  /** An index into `BY_CODE`; 0 where nothing is kept. */
  private dialects = new Uint8Array(0);

  static codeOf(dialect: Dialect): number {
    return BY_CODE.indexOf(dialect);
  }

  reserve(slotCount: number): void {
    if (slotCount <= this.dialects.length) return;
    this.dialects = withRoom(this.dialects, slotCount);
    this.words = withRoom(this.words, this.dialects.length * WORDS);
    this.view = new DataView(this.words.buffer);
  }

  keep(slot: number, dialectCode: number, from: DataView, at: number): void {
    const { words } = this;
    this.dialects[slot] = dialectCode;
    for (let word = 0; word < WORDS; word++) words[slot * WORDS + word] = from.getInt32(at + 4 * word, true);
  }

  has(slot: number): boolean {
    return this.dialects[slot]! > 0;
  }

  describe(slot: number): ZoneEntity {
    return describeRecord(BY_CODE[this.dialects[slot]!]!, this.view, slot * RECORD_BYTES);
  }
}
