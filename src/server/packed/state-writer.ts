import { BitWriter } from "../../shared/wire/packed/bits.ts";
import { CHECKSUM_BYTES, MAX_PACKET_BYTES } from "../../shared/wire/packed/envelope.ts";
import { STATE, type StateHeader } from "../../shared/wire/packed/packets.ts";
import { AGE_ORDER, HORIZON_TICKS, RecordKind, writeWhole } from "../../shared/wire/packed/records.ts";
import type { Chooser } from "./chooser.ts";
import type { Handles } from "./handles.ts";
import { CHANGE_BYTES, type Model } from "./model.ts";

type PacketStamp = Omit<StateHeader, "tick" | "precision" | "gapOrder" | "records">;

/** Cuts what was chosen into state packets. One serves all clients in turn. */
export class StateWriter {
  private readonly out = new BitWriter(new Uint8Array(2 * MAX_PACKET_BYTES));

  constructor(
    private readonly model: Model,
    private readonly handles: Handles,
  ) {}

  /** One packet, of the chosen records from `first` up to the returned `end`. */
  write(
    { handles, kinds, count }: Pick<Chooser, "handles" | "kinds" | "count">,
    first: number,
    maxBytes: number,
    stamp: PacketStamp,
  ): { packet: Uint8Array; end: number } {
    const { out } = this;
    const { tick, precision } = this.model;
    const roomBits = 8 * (maxBytes - STATE.tailAt - CHECKSUM_BYTES);
    const usualGap = count === 0 ? 0 : (handles[count - 1]! - handles[0]!) / count;
    const gapOrder = Math.max(0, 30 - Math.clz32(1.5 * usualGap));
    out.rewind(0);
    let end = first;
    for (let previous = -1; end < count; previous = handles[end++]!) {
      const start = out.length;
      out.writeUnsigned(handles[end]! - previous - 1, gapOrder);
      this.writeRecord(handles[end]!, kinds[end]!);
      // The client chooses the size of its datagrams, and one that holds no record must not stop the zone.
      if (out.length > roomBits && end > first) {
        out.rewind(start);
        break;
      }
    }
    // Not spread, which in Node 20 costs more than the rest of a small packet.
    const header = Object.assign({ tick, precision, gapOrder, records: end - first }, stamp);
    return { packet: STATE.write(header, out.bytes.subarray(0, out.byteLength)), end };
  }

  private writeRecord(handle: number, kind: number): void {
    const { out, model } = this;
    // Only an entity at rest gets older than the horizon, and its whole record is true at any age.
    const age = Math.min(HORIZON_TICKS, model.tick - model.publishedAt[handle]!);
    const isLate = kind === RecordKind.change && age > 0;
    out.writeUnsigned(isLate ? RecordKind.lateChange : kind, 0);
    if (isLate || kind === RecordKind.whole) out.writeUnsigned(age, AGE_ORDER);
    if (kind === RecordKind.change) {
      out.append(model.changes, handle * CHANGE_BYTES, model.changeBits[handle]!);
    } else if (kind === RecordKind.whole) {
      const record = model.load(handle);
      record.id = this.handles.ids[handle]!;
      writeWhole(out, record, model.precision);
    }
  }
}
