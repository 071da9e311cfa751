import { messageOf, SkeinError } from "../../shared/errors.ts";
import { ENCODERS, EntityState, packClock, type RecordEncoder } from "../../shared/wire/encode.ts";
import { frameHeaderBytes, MAX_HEADER_BYTES, writeFrameHeader } from "../../shared/wire/frame.ts";
import { RECORD_BYTES } from "../../shared/wire/record.ts";
import { type DialectName, TICKS_PER_SECOND } from "../../shared/zone-terms.ts";
import { explainBadField, findBadField } from "./check-entity.ts";
import { type EntitySource, MAX_ENTITIES } from "./source.ts";

/** About 60 kB, and a whole number of full datagrams. */
export const BATCH_RECORDS = 600;

/** Consecutive entities at one tick. The bytes are never reused, so a socket may hold on to them. */
export interface Batch {
  readonly records: Uint8Array;
  /** The same bytes, with the frame header where the dialect has one. */
  readonly message: Uint8Array;
}

/** A source's current tick as encoded batches. Each is encoded when first asked for, once for all clients. */
export class Feed {
  tick = 0;
  entityCount = 0;
  readonly encoder: RecordEncoder;
  private readonly entity = new EntityState();
  private readonly batches = new Map<number, Batch>();
  private readonly reportedFaults = new Set<string>();

  /** Reads every entity once, and throws at the first fault. Later faults go to `onFault`, each kind once. */
  constructor(
    private readonly source: EntitySource,
    dialect: DialectName,
    private readonly onFault: (error: SkeinError) => void,
  ) {
    this.encoder = ENCODERS[dialect];
    const refuse = (_kind: string, explain: () => SkeinError) => {
      throw explain();
    };
    this.readCount(refuse);
    for (let index = 0; index < this.entityCount; index++) this.readEntity(index, refuse);
  }

  get batchCount(): number {
    return Math.ceil(this.entityCount / BATCH_RECORDS);
  }

  advance(): void {
    this.tick++;
    this.batches.clear();
    try {
      this.source.step?.(1 / TICKS_PER_SECOND);
    } catch (cause) {
      this.report("step", () => sourceThrew("step()", cause));
    }
    this.readCount(this.report);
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
    const end = Math.min(first + BATCH_RECORDS, this.entityCount);
    const bytes = Buffer.allocUnsafe(MAX_HEADER_BYTES + (end - first) * RECORD_BYTES);
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    let at = MAX_HEADER_BYTES;
    for (let index = first; index < end; index++) {
      if (!this.readEntity(index, this.report)) continue;
      this.encoder.write(view, at, this.entity, packClock(this.tick, index));
      at += RECORD_BYTES;
    }

    const records = bytes.subarray(MAX_HEADER_BYTES, at);
    if (!this.encoder.framed) return { records, message: records };
    const message = bytes.subarray(MAX_HEADER_BYTES - frameHeaderBytes(records.length), at);
    writeFrameHeader(message, records.length);
    return { records, message };
  }

  private readCount(report: Feed["report"]): void {
    const { count } = this.source;
    const isValid = Number.isInteger(count) && count >= 0 && count <= MAX_ENTITIES;
    this.entityCount = isValid ? count : 0;
    if (!isValid) report("count", () => badCount(count));
  }

  private readEntity(index: number, report: Feed["report"]): boolean {
    this.entity.reset(index);
    try {
      this.source.read(index, this.entity);
    } catch (cause) {
      report("read", sourceThrew.bind(null, `read(${index})`, cause));
      return false;
    }
    // Bound, not closed over: a closure here would cost every healthy entity an allocation.
    const field = findBadField(this.entity, this.encoder);
    if (field) report(field, explainBadField.bind(null, field, this.entity, index, this.encoder));
    return !field;
  }

  private readonly report = (kind: string, explain: () => SkeinError): void => {
    if (this.reportedFaults.has(kind)) return;
    this.reportedFaults.add(kind);
    this.onFault(explain());
  };
}

function sourceThrew(call: string, cause: unknown): SkeinError {
  const problem = `The source's ${call} threw "${messageOf(cause)}".`;
  return new SkeinError("bad-source", problem, "Correct the source; this error's cause has the stack.", {
    cause,
  });
}

function badCount(count: number): SkeinError {
  return new SkeinError(
    count > MAX_ENTITIES ? "entity-limit" : "bad-source",
    `The source's count is ${count}.`,
    `Keep it a whole number from 0 to ${MAX_ENTITIES}.`,
  );
}
