// What surrounds every packet: a mark, the version, the type, and at the end a CRC-32 of all the rest.
// Every version keeps this layout, so that each can recognise the others.

import { crc32 } from "../../crc32.ts";
import { SkeinError } from "../../errors.ts";

export const PACKED_VERSION = 1;
export const BODY_AT = 3;
export const CHECKSUM_BYTES = 4;
export const MAX_PACKET_BYTES = 16_384;
/** The most that a client may send in one packet: the `maxDatagramSize` of WebKit. */
export const MAX_CLIENT_PACKET_BYTES = 1024;

export const PacketType = {
  offer: 1,
  refusal: 2,
  state: 3,
  report: 4,
  message: 5,
  avatar: 6,
  stream: 7,
  skeletons: 8,
} as const;

const MARK = 0xb5;

export const versionOf = (packet: Uint8Array): number => packet[1]!;
export const typeOf = (packet: Uint8Array): number => packet[2]!;
export const bodyEnd = (packet: Uint8Array): number => packet.length - CHECKSUM_BYTES;

/** Whether `bytes` are an undamaged packet, of any version. */
export function isPacket(bytes: Uint8Array): boolean {
  const end = bodyEnd(bytes);
  if (bytes[0] !== MARK || end < BODY_AT || bytes.length > MAX_PACKET_BYTES) return false;
  const stated = bytes[end]! | (bytes[end + 1]! << 8) | (bytes[end + 2]! << 16) | (bytes[end + 3]! << 24);
  return stated === crc32(bytes, end);
}

/** Completes the packet whose body lies in `bytes` from `BODY_AT` to `end`, and returns a view of it. */
export function seal(bytes: Uint8Array, type: number, end: number, version = PACKED_VERSION): Uint8Array {
  bytes[0] = MARK;
  bytes[1] = version;
  bytes[2] = type;
  const crc = crc32(bytes, end);
  for (let byte = 0; byte < CHECKSUM_BYTES; byte++) bytes[end + byte] = crc >> (8 * byte);
  return bytes.subarray(0, end + CHECKSUM_BYTES);
}

export function unknownVersion(sender: string, version: number): SkeinError {
  return new SkeinError(
    "unknown-version",
    `The ${sender} speaks version ${version} of the packed dialect, and this side speaks version ${PACKED_VERSION}.`,
    "Use the same release of Skein for the page and the zone.",
  );
}
