import { packClock, type RecordEncoder } from "../../shared/wire/encode.ts";
import { frameHeaderBytes, frameRecords } from "../../shared/wire/frame.ts";
import { RECORD_BYTES } from "../../shared/wire/record.ts";
import type { World } from "../zone/world.ts";

/** About 60 kB, and a whole number of full datagrams. */
export const BATCH_RECORDS = 600;
const RECORDS_PER_DATAGRAM = 12;

/** Consecutive entities at one tick, cut once for all the clients whose paths carry the same size. */
export class Batch {
  private readonly cuts = new Map<number, Uint8Array[]>();

  constructor(
    private readonly records: Uint8Array,
    private readonly isFramed: boolean,
  ) {}

  fitting(maxDatagramBytes: number): Uint8Array[] {
    const room = maxDatagramBytes - (this.isFramed ? frameHeaderBytes(maxDatagramBytes) : 0);
    const fit = Math.max(1, Math.floor(room / RECORD_BYTES));
    const size = RECORD_BYTES * Math.min(fit, fit < BATCH_RECORDS ? RECORDS_PER_DATAGRAM : BATCH_RECORDS);
    let datagrams = this.cuts.get(size);
    if (!datagrams) {
      datagrams = Array.from({ length: Math.ceil(this.records.length / size) }, (_, number) => {
        const records = this.records.subarray(number * size, (number + 1) * size);
        return this.isFramed ? frameRecords(records) : records;
      });
      this.cuts.set(size, datagrams);
    }
    return datagrams;
  }
}

/** The world's current tick as 100-byte records. Each batch is encoded when it is first asked for. */
export class Feed {
  private readonly batches = new Map<number, Batch>();

  constructor(
    private readonly world: World,
    private readonly encoder: RecordEncoder,
  ) {}

  get batchCount(): number {
    return Math.ceil(this.world.count / BATCH_RECORDS);
  }

  advance(): void {
    this.batches.clear();
    this.world.advance();
  }

  batch(number: number): Batch {
    let batch = this.batches.get(number);
    if (!batch) {
      batch = this.encodeBatch(number * BATCH_RECORDS);
      this.batches.set(number, batch);
    }
    return batch;
  }

  private encodeBatch(first: number): Batch {
    const { world, encoder } = this;
    const end = Math.min(first + BATCH_RECORDS, world.count);
    const bytes = Buffer.allocUnsafe((end - first) * RECORD_BYTES);
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    let at = 0;
    for (let index = first; index < end; index++) {
      if (!world.read(index)) continue;
      encoder.write(view, at, world.entity, packClock(world.tick, index));
      at += RECORD_BYTES;
    }
    return new Batch(bytes.subarray(0, at), encoder.framed);
  }
}
