import { withRoom } from "../../grow.ts";
import { PAYLOAD_WORDS } from "../record.ts";
import type { PackedRecord } from "./records.ts";

/** The game's own fields, by handle. A field that no entity uses takes no memory. */
export class FieldColumns {
  private readonly columns = Array.from({ length: PAYLOAD_WORDS }, () => new Int32Array(0));
  private usedMask = 0;

  get(handle: number, word: number): number {
    const column = this.columns[word]!;
    return handle < column.length ? column[handle]! : 0;
  }

  store(handle: number, { fields, fieldMask }: PackedRecord): void {
    const { columns } = this;
    this.usedMask |= fieldMask;
    for (let word = 1; this.usedMask >> (word - 1) !== 0; word++) {
      const isSet = ((fieldMask >> (word - 1)) & 1) === 1;
      if (isSet) columns[word] = withRoom(columns[word]!, handle + 1);
      if (handle < columns[word]!.length) columns[word]![handle] = isSet ? fields[word]! : 0;
    }
  }

  load(handle: number, out: PackedRecord): void {
    out.fieldMask = 0;
    for (let word = 1; this.usedMask >> (word - 1) !== 0; word++) {
      out.fields[word] = this.get(handle, word);
      if (out.fields[word] !== 0) out.fieldMask |= 1 << (word - 1);
    }
  }
}
