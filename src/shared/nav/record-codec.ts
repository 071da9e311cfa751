// Turns a table of layouts into the writer and the reader of their records, so that each is declared once.

import { withRoom } from "../grow.ts";

interface FieldTypes {
  /** Unsigned, of 32 bits. */
  int: number;
  float: number;
  ints: Uint32Array;
  floats: Float32Array;
}

type Layouts = Record<string, Record<string, keyof FieldTypes>>;

export type RecordOf<Table extends Layouts> = {
  [Type in keyof Table]: { type: Type } & {
    -readonly [Field in keyof Table[Type]]: FieldTypes[Table[Type][Field]];
  };
}[keyof Table];

/** A record is the number of its type, then its fields in order. An array is its length, then its items. */
export class RecordCodec<const Table extends Layouts> {
  private readonly types: string[];
  private readonly fields: [name: string, kind: keyof FieldTypes][][];
  private words = new Uint32Array(256);
  private floats = new Float32Array(this.words.buffer);

  constructor(table: Table) {
    this.types = Object.keys(table);
    this.fields = Object.values(table).map((layout) => Object.entries(layout));
  }

  /** The words are good until the next call. */
  encode(record: RecordOf<Table>): Uint32Array {
    const type = this.types.indexOf(record.type as string);
    this.words[0] = type;
    let at = 1;
    for (const [name, kind] of this.fields[type]!) {
      const value = record[name] as FieldTypes[keyof FieldTypes];
      const items = typeof value === "number" ? 0 : value.length;
      this.reserve(at + 1 + items);
      const view = kind === "int" || kind === "ints" ? this.words : this.floats;
      if (typeof value === "number") view[at] = value;
      else {
        this.words[at] = items;
        view.set(value, at + 1);
      }
      at += 1 + items;
    }
    return this.words.subarray(0, at);
  }

  /** The record's arrays are views of `words`. */
  decode(words: Uint32Array): RecordOf<Table> {
    const floats = new Float32Array(words.buffer, words.byteOffset, words.length);
    const record: Record<string, unknown> = { type: this.types[words[0]!] };
    let at = 1;
    for (const [name, kind] of this.fields[words[0]!]!) {
      const view = kind === "int" || kind === "ints" ? words : floats;
      if (kind === "int" || kind === "float") record[name] = view[at++];
      else {
        const start = at + 1;
        at = start + words[at]!;
        record[name] = view.subarray(start, at);
      }
    }
    return record as RecordOf<Table>;
  }

  private reserve(length: number): void {
    if (length <= this.words.length) return;
    this.words = withRoom(this.words, length);
    this.floats = new Float32Array(this.words.buffer);
  }
}
