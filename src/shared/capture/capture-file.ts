// A capture file, all little-endian:
//
//   8 bytes   "SKEINCAP"
//   u32       the format's version
//   frames    each a u32 length, the u32 CRC-32 of its bytes, and those: parts, of which the first is JSON
//
// The first frame is the `CaptureHeader`. Each further one is a `Chunk`, with the blobs of its values. A chunk
// carries the checksum of the output so far, so a file that is cut short can still be checked as far as it goes.

import { crc32 } from "../crc32.ts";
import { SkeinError } from "../errors.ts";
import { parseJson } from "../parse-json.ts";
import { concat, fromUtf8, joinParts, splitParts, toUtf8, viewOf } from "../parts.ts";

export const CAPTURE_VERSION = 1;
export const MAX_CAPTURE_BYTES = 512 * 2 ** 20;
/** A capture stops by itself past this, with room left in the file for one more chunk. */
export const FULL_CAPTURE_BYTES = MAX_CAPTURE_BYTES / 2;
export const STOPPED_FULL = `stopped by itself at the limit of ${FULL_CAPTURE_BYTES / 2 ** 20} MiB`;
const MAGIC = toUtf8("SKEINCAP");
const PREFIX_BYTES = 12;
const FRAME_HEADER_BYTES = 8;
const MOST_PARTS = 1_000_000;

export interface CaptureHeader {
  thread: string;
  start: "start-up" | "snapshot";
  /** Which of Skein's own workers it was, if it was one. */
  stock?: string;
}

/** An event's source is the number of a timer or another arrival, or one of these. */
export const CALL = -1;
/** A call's promise has settled. The value is that call's number. */
export const SETTLED = -2;

/** Something that happened to a thread, with what it read of the clock and of the outside until the next. */
export type CapturedEvent = [source: number, at: number, value: unknown, nows: number[], inputs: unknown[]];

interface Chunk {
  events: CapturedEvent[];
  /** Null where it was not known. */
  checksum: number | null;
  /** The capture was stopped here, on purpose. */
  isLast: boolean;
  /** It stopped by itself, at its limit. */
  isFull?: true | undefined;
}

export interface Capture {
  header: CaptureHeader;
  /** Each is a chunk's bytes, for `readChunk`. */
  frames: Uint8Array[];
  /** Why it ends early, if it does, as words that follow its name. */
  flaw: string | null;
}

export function encodeFrame(
  outline: CaptureHeader | Chunk,
  blobs: readonly Uint8Array[] = [],
): Uint8Array<ArrayBuffer> {
  const body = joinParts([toUtf8(JSON.stringify(outline)), ...blobs]);
  const head = new DataView(new ArrayBuffer(FRAME_HEADER_BYTES));
  head.setUint32(0, body.length, true);
  head.setInt32(4, crc32(body), true);
  return concat([new Uint8Array(head.buffer), body]);
}

export function encodeCapture(header: CaptureHeader, frames: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  return concat([MAGIC, Uint8Array.of(CAPTURE_VERSION, 0, 0, 0), encodeFrame(header), ...frames]);
}

export const isCapture = (bytes: Uint8Array): boolean => MAGIC.every((byte, at) => byte === bytes[at]);

/** `name` is how errors call it. It keeps every frame up to the first that is missing or damaged. */
export function decodeCapture(bytes: Uint8Array, name = "The capture"): Capture {
  const refuse = (problem: string, fix = "Capture it again.") =>
    new SkeinError("bad-file", `${name} ${problem}.`, fix);
  if (bytes.length > MAX_CAPTURE_BYTES) throw refuse(`is over the limit of ${MAX_CAPTURE_BYTES} bytes`);
  if (!isCapture(bytes))
    throw refuse("is not a Skein capture", "Give a file that a capture of a thread wrote.");
  if (bytes.length < PREFIX_BYTES) throw refuse("is cut short, inside its header");
  const view = viewOf(bytes);
  const version = view.getUint32(MAGIC.length, true);
  if (version === 0) throw refuse("is corrupt, inside its header");
  if (version > CAPTURE_VERSION) {
    const problem = `${name} is from a newer Skein: its format is version ${version}, and this one reads ${CAPTURE_VERSION}.`;
    throw new SkeinError("unknown-version", problem, "Upgrade Skein.");
  }

  const frames: Uint8Array[] = [];
  let flaw: string | null = null;
  for (let at = PREFIX_BYTES; at < bytes.length && flaw === null; ) {
    const start = at + FRAME_HEADER_BYTES;
    const end = start > bytes.length ? start : start + view.getUint32(at, true);
    if (end > bytes.length) flaw = "is cut short";
    else if (crc32(bytes.subarray(start, end)) !== view.getInt32(at + 4, true))
      flaw = `is corrupt from byte ${at} on`;
    else frames.push(bytes.subarray(start, end));
    at = end;
  }
  const first = frames.shift();
  if (first === undefined) throw refuse(`${flaw ?? "is cut short"}, inside its header`);
  try {
    const last = frames.length > 0 ? readChunk(frames.at(-1)!) : undefined;
    if (!last?.isLast) flaw ??= "is cut short";
    else if (last.isFull) flaw ??= STOPPED_FULL;
    return { header: readHeader(first), frames, flaw };
  } catch {
    throw refuse("is corrupt: its frames are not those of a capture");
  }
}

/** It throws for a frame that is no chunk. The values in its events are still packed. */
export function readChunk(frame: Uint8Array): Chunk & { blobs: Uint8Array[] } {
  const [outline, ...blobs] = splitParts(frame, MOST_PARTS);
  const { events, checksum, isLast, isFull }: Chunk = parseJson(fromUtf8(outline!));
  const isEvent = ([source, at, value, nows, inputs]: CapturedEvent) =>
    Number.isInteger(source) &&
    (source !== CALL || isCall(value)) &&
    Number.isFinite(at) &&
    nows.every(Number.isFinite) &&
    Array.isArray(inputs);
  if (!events.every(isEvent) || !Number.isInteger(checksum ?? 0))
    throw new RangeError("a chunk makes no sense");
  return { events, checksum, isLast: isLast === true, isFull, blobs };
}

function isCall(value: unknown): boolean {
  return Array.isArray(value) && typeof value[0] === "string" && Array.isArray(value[1]);
}

function readHeader(frame: Uint8Array): CaptureHeader {
  const { thread, start, stock }: CaptureHeader = parseJson(fromUtf8(splitParts(frame, 1)[0]!));
  const isText = [thread, stock ?? ""].every((text) => typeof text === "string" && text.length <= 1024);
  if (!isText || (start !== "start-up" && start !== "snapshot"))
    throw new RangeError("the header makes no sense");
  return { thread, start, stock };
}
