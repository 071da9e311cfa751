// A replay file, all little-endian:
//
//   8 bytes   "SKEINRPL"
//   u32       the format's version
//   u32       the file's length
//   u32       the CRC-32 of all that follows
//   parts     each a u32 length and its bytes: the `Replay` as JSON, less its snapshots; then, in order, the
//             deflated snapshot of each segment that has no seed

import { crc32 } from "../crc32.ts";
import { SkeinError } from "../errors.ts";
import { isWhole } from "../is-whole.ts";
import { parseJson } from "../parse-json.ts";
import { fromUtf8, joinParts, splitParts, toUtf8 } from "../parts.ts";
import { STEPS_PER_SECOND } from "../physics/contract.ts";
import { isName } from "./module.ts";
import { MAX_SEED } from "./random.ts";
import { type Identity, isJsonInput, JOIN, LEAVE, type RawInput } from "./terms.ts";

export const REPLAY_VERSION = 1;
export const MAX_REPLAY_BYTES = 256 * 2 ** 20;
export const MAX_REPLAY_STEPS = 24 * 3600 * STEPS_PER_SECOND;
export const MAX_SEGMENTS = 4096;
const MAGIC = toUtf8("SKEINRPL");
const VERSION_AT = 8;
const LENGTH_AT = 12;
const CRC_AT = 16;
const HEADER_BYTES = 20;

/** An unbroken run. A new one begins wherever the recording peer restored a snapshot. */
export interface Segment {
  /** It starts from `setup` with this seed, or else from the snapshot. */
  seed?: number;
  snapshot?: Uint8Array;
  first: number;
  last: number;
  /** In order. Each is applied before the world leaves that step. */
  inputs: [step: number, ...RawInput][];
  checks: [step: number, checksum: number][];
}

export interface Replay extends Identity {
  segments: Segment[];
}

export function encodeReplay({ segments, ...identity }: Replay): Uint8Array<ArrayBuffer> {
  const outline = { ...identity, segments: segments.map(({ snapshot: _, ...rest }) => rest) };
  const body = joinParts([
    toUtf8(JSON.stringify(outline)),
    ...segments.flatMap(({ snapshot }) => snapshot ?? []),
  ]);
  const bytes = new Uint8Array(HEADER_BYTES + body.length);
  const view = new DataView(bytes.buffer);
  bytes.set(MAGIC);
  view.setUint32(VERSION_AT, REPLAY_VERSION, true);
  view.setUint32(LENGTH_AT, bytes.length, true);
  view.setInt32(CRC_AT, crc32(body), true);
  bytes.set(body, HEADER_BYTES);
  return bytes;
}

/** `name` is how errors call it. */
export function decodeReplay(bytes: Uint8Array, name = "The replay"): Replay {
  const refuse = (problem: string, fix = "Get the file again.") =>
    new SkeinError("bad-file", `${name} ${problem}.`, fix);
  if (bytes.length > MAX_REPLAY_BYTES)
    throw refuse(`is over the limit of ${MAX_REPLAY_BYTES} bytes`, "Record less.");
  if (bytes.length === 0) throw refuse("is empty");
  if (bytes.subarray(0, MAGIC.length).some((byte, at) => byte !== MAGIC[at]))
    throw refuse("is not a Skein replay", "Give a file that a simulation recorded.");
  if (bytes.length < HEADER_BYTES) throw refuse("is cut short, inside its header");

  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const version = view.getUint32(VERSION_AT, true);
  if (version > REPLAY_VERSION) {
    const problem = `${name} is from a newer Skein: its format is version ${version}, and this one reads ${REPLAY_VERSION}.`;
    throw new SkeinError("unknown-version", problem, "Upgrade Skein.");
  }
  const length = view.getUint32(LENGTH_AT, true);
  const body = bytes.subarray(HEADER_BYTES);
  const isIntact = crc32(body) === view.getInt32(CRC_AT, true);
  if (bytes.length < length && !isIntact)
    throw refuse(`is cut short: it has ${bytes.length} of its ${length} bytes`);
  if (!isIntact || bytes.length !== length || version === 0)
    throw refuse("is corrupt: its checksum does not match");

  try {
    const [outline, ...snapshots] = splitParts(body, 1 + MAX_SEGMENTS);
    return checked(parseJson(fromUtf8(outline!)), snapshots);
  } catch (cause) {
    throw refuse(
      `is corrupt: ${cause instanceof RangeError ? cause.message : "its outline is not that of a replay"}`,
    );
  }
}

function checked({ id, version, engine, probe, segments }: Replay, snapshots: Uint8Array[]): Replay {
  insist(
    isName(id) && isName(engine) && isWhole(version, 0, 2 ** 53) && isWhole(probe, 0, MAX_SEED),
    "its module",
  );
  insist(Array.isArray(segments) && isWhole(segments.length, 1, MAX_SEGMENTS), "its list of segments");
  let steps = 0;
  for (const segment of segments) {
    const { seed, first, last, inputs, checks } = segment;
    insist(
      isWhole(first, 0, 2 ** 31) && isWhole(last, first, first + MAX_REPLAY_STEPS - steps),
      "a segment's length",
    );
    steps += last - first;
    segment.snapshot = seed === undefined ? snapshots.shift() : undefined;
    insist(
      segment.snapshot !== undefined || (isWhole(seed, 0, MAX_SEED) && first === 0),
      "a segment's start",
    );

    let earliest = first;
    for (const [step, player, text] of inputs) {
      const isText = text === JOIN || text === LEAVE || isJsonInput(text);
      insist(isWhole(step, earliest, last - 1) && isWhole(player, 1, 2 ** 31) && isText, "an input");
      earliest = step;
    }
    earliest = first + 1;
    for (const [step, checksum] of checks) {
      insist(isWhole(step, earliest, last) && isWhole(checksum, 0, MAX_SEED), "a check");
      earliest = step + 1;
    }
    insist(Array.isArray(inputs) && Array.isArray(checks), "a segment");
  }
  return { id, version, engine, probe, segments };
}

function insist(isRight: boolean, what: string): void {
  if (!isRight) throw new RangeError(`${what} makes no sense`);
}
