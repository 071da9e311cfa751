import { BitReader } from "./bits.ts";
import { bodyEnd } from "./envelope.ts";
import { STATE, type StateHeader } from "./packets.ts";
import {
  AGE_ORDER,
  HORIZON_TICKS,
  MAX_HANDLES,
  MAX_PRECISION,
  MIN_PRECISION,
  PackedRecord,
  RecordKind,
  readChange,
  readWhole,
} from "./records.ts";

const MAX_GAP_ORDER = 20;

/** Steps through the records of a state packet. It allocates nothing for a record. */
export class StateReader {
  handle = -1;
  /** `change`, `whole` or `removal`. */
  kind: number = RecordKind.removal;
  /** How many ticks before the packet's own the record's motion was true. */
  age = 0;
  /** For a change, its motion is the difference from what was expected. */
  readonly record = new PackedRecord();

  private readonly bits = new BitReader();
  private precision = 0;
  private gapOrder = 0;

  /** Undefined if the header is malformed. */
  open(packet: Uint8Array): StateHeader | undefined {
    const header = STATE.read(packet);
    if (header === undefined || header.gapOrder > MAX_GAP_ORDER) return undefined;
    if (header.precision < MIN_PRECISION || header.precision > MAX_PRECISION) return undefined;
    this.bits.open(packet, STATE.tailAt, bodyEnd(packet));
    this.handle = -1;
    this.precision = header.precision;
    this.gapOrder = header.gapOrder;
    return header;
  }

  /** False if the record is malformed; the rest of the packet is then of no use. */
  next(): boolean {
    const { bits, record } = this;
    this.handle += 1 + bits.readUnsigned(this.gapOrder);
    const kind = bits.readUnsigned(0);
    const hasAge = kind === RecordKind.whole || kind === RecordKind.lateChange;
    this.age = hasAge ? bits.readUnsigned(AGE_ORDER) : 0;
    this.kind = kind === RecordKind.lateChange ? RecordKind.change : kind;

    if (this.kind === RecordKind.change) {
      const { motion } = record;
      for (let at = 0; at < motion.length; at++) motion[at] = 0;
      readChange(bits, record, this.precision);
    } else if (kind === RecordKind.whole) {
      if (!readWhole(bits, record, this.precision)) return false;
    } else if (kind !== RecordKind.removal) return false;
    return !bits.isBroken && this.handle < MAX_HANDLES && this.age <= HORIZON_TICKS;
  }
}
