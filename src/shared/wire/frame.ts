// Wraps records for sending: the inverse of datagram.ts.

import { INTEREST_CHANNEL, UNRELIABLE_FLAG } from "./datagram.ts";

/** The flag byte and a four-byte varint, which is enough for any datagram that a client accepts. */
const MAX_HEADER_BYTES = 5;

export function frameHeaderBytes(payloadBytes: number): number {
  if (payloadBytes < 2 ** 6) return 2;
  return payloadBytes < 2 ** 14 ? 3 : MAX_HEADER_BYTES;
}

/** Writes the header of a CH_INTEREST frame at the start of `out`, and returns its size. */
function writeFrameHeader(out: Uint8Array, payloadBytes: number): number {
  const size = frameHeaderBytes(payloadBytes);
  out[0] = (INTEREST_CHANNEL << 1) | UNRELIABLE_FLAG;
  for (let at = size - 1, rest = payloadBytes; at > 0; at--, rest >>= 8) out[at] = rest;
  out[1]! |= Math.log2(size - 1) << 6;
  return size;
}

/** A copy of `records` behind a frame header. */
export function frameRecords(records: Uint8Array): Uint8Array {
  const frame = new Uint8Array(frameHeaderBytes(records.length) + records.length);
  frame.set(records, writeFrameHeader(frame, records.length));
  return frame;
}
