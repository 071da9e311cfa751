import { frameHeaderBytes, frameRecords } from "../../../shared/wire/frame.ts";
import { RECORD_BYTES } from "../../../shared/wire/record.ts";
import { RECORDS_PER_DATAGRAM } from "../protocol.ts";

/** One tick's records, cut into datagrams once for all the clients whose paths carry the same size. */
export class TickDatagrams {
  private readonly cuts = new Map<number, Uint8Array[]>();

  constructor(
    private readonly records: Uint8Array,
    private readonly framed: boolean,
  ) {}

  fitting(maxDatagramSize: number): Uint8Array[] {
    const room = maxDatagramSize - (this.framed ? frameHeaderBytes(maxDatagramSize) : 0);
    const recordsEach = Math.max(1, Math.min(RECORDS_PER_DATAGRAM, Math.floor(room / RECORD_BYTES)));
    let datagrams = this.cuts.get(recordsEach);
    if (!datagrams) {
      datagrams = this.cut(recordsEach * RECORD_BYTES);
      this.cuts.set(recordsEach, datagrams);
    }
    return datagrams;
  }

  private cut(size: number): Uint8Array[] {
    return Array.from({ length: Math.ceil(this.records.length / size) }, (_, number) => {
      const records = this.records.subarray(number * size, (number + 1) * size);
      return this.framed ? frameRecords(records) : records;
    });
  }
}
