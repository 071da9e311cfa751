// Finds the records in a datagram. Bare: records back to back. Framed: a flag byte, the payload's
// length as a QUIC varint, then the records.

import { SkeinError } from "../errors.ts";
import type { RecordDialectName } from "../zone-terms.ts";
import { DIALECTS, type Dialect } from "./dialects.ts";
import { RECORD_BYTES } from "./record.ts";

/** Far above a UDP datagram; it bounds the work that one WebSocket message or file can cause. */
export const MAX_DATAGRAM_BYTES = 4 * 1024 * 1024;
/** A client's sign of life. It is too short to be a player's record, so other servers drop it. */
export const PROBE_BYTES = 1;

export const UNRELIABLE_FLAG = 1;
export const INTEREST_CHANNEL = 2;
const NEWEST_FRAME_VERSION = 1;

type DatagramFault = "too-long" | "wrong-length";

/** Reused for every datagram. After `open` returns null, `dialect`, `start` and `count` locate the records. */
export class DatagramOpener {
  dialect: Dialect;
  start = 0;
  count = 0;
  private copy = new Uint8Array(0);
  private view = new DataView(this.copy.buffer);

  constructor(private readonly choice: RecordDialectName | "auto") {
    this.dialect = DIALECTS[choice === "auto" ? "adr" : choice];
  }

  /** A well-formed frame of another channel is no fault, and holds no records. */
  open(bytes: Uint8Array): DatagramFault | null {
    this.start = this.count = 0;
    if (bytes.length > MAX_DATAGRAM_BYTES) return "too-long";
    if (bytes.length % RECORD_BYTES === 0) {
      this.count = bytes.length / RECORD_BYTES;
      if (this.choice === "auto" && this.count > 0) this.dialect = DIALECTS.adr;
      return null;
    }
    return this.mayBeFramed ? this.openFrame(bytes) : "wrong-length";
  }

  /** A view of the datagram, good until the next call. Copying one costs less than making a `DataView`. */
  viewOf(bytes: Uint8Array): DataView {
    if (this.copy.length < bytes.length) {
      this.copy = new Uint8Array(bytes.length);
      this.view = new DataView(this.copy.buffer);
    }
    this.copy.set(bytes);
    return this.view;
  }

  explain(fault: DatagramFault, length: number): SkeinError {
    if (fault === "too-long") {
      return new SkeinError(
        "bad-datagram",
        `A datagram of ${length} bytes is over the limit of ${MAX_DATAGRAM_BYTES}.`,
        "Split it at a record's edge.",
      );
    }
    const orFrame = this.mayBeFramed ? ", nor a frame whose header matches its length" : "";
    return new SkeinError(
      "bad-datagram",
      `A datagram of ${length} bytes is not a whole number of ${RECORD_BYTES}-byte records${orFrame}.`,
      `Check that the sender speaks the dialect "${this.choice}" and that nothing cut the data short.`,
    );
  }

  private get mayBeFramed(): boolean {
    return this.choice === "auto" || this.choice === "fabric";
  }

  private openFrame(bytes: Uint8Array): DatagramFault | null {
    if (bytes.length < 2) return "wrong-length";
    const flag = bytes[0]!;
    const start = 1 + (1 << (bytes[1]! >> 6));
    if (flag >> 4 > NEWEST_FRAME_VERSION || start > bytes.length) return "wrong-length";

    let length = bytes[1]! & 0x3f;
    for (let at = 2; at < start; at++) length = length * 256 + bytes[at]!;
    if (length !== bytes.length - start) return "wrong-length";
    if (((flag >> 1) & 7) !== INTEREST_CHANNEL) return null;
    if (length % RECORD_BYTES !== 0) return "wrong-length";

    this.dialect = DIALECTS.fabric;
    this.start = start;
    this.count = length / RECORD_BYTES;
    return null;
  }
}
