import { deflateSync, Inflate } from "fflate";
import { concat } from "../../../../shared/parts.ts";
import { MAX_SNAPSHOT_BYTES } from "../../../../shared/simulation/terms.ts";

/** Deflate makes at most about a thousand bytes of one, so a piece this long cannot run far past the limit. */
const PIECE_BYTES = 16_384;

/** The quickest level: a peer that gives a snapshot is playing meanwhile. */
export const deflate = (bytes: Uint8Array): Uint8Array => deflateSync(bytes, { level: 1 });

export function inflate(bytes: Uint8Array): Uint8Array<ArrayBuffer> {
  const pieces: Uint8Array[] = [];
  let length = 0;
  const inflater = new Inflate((piece) => {
    length += piece.length;
    if (length > MAX_SNAPSHOT_BYTES) throw new RangeError(`it unpacks to over ${MAX_SNAPSHOT_BYTES} bytes`);
    pieces.push(piece);
  });
  for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
    inflater.push(bytes.subarray(at, at + PIECE_BYTES), at + PIECE_BYTES >= bytes.length);
  }
  return concat(pieces);
}
