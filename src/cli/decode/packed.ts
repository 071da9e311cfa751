import { SkeinError } from "../../shared/errors.ts";
import type { Triple } from "../../shared/vectors.ts";
import {
  isPacket,
  PACKED_VERSION,
  PacketType,
  typeOf,
  unknownVersion,
  versionOf,
} from "../../shared/wire/packed/envelope.ts";
import type { StateHeader } from "../../shared/wire/packed/packets.ts";
import { ACCELERATION, RecordKind, VELOCITY } from "../../shared/wire/packed/records.ts";
import { NO_ROTATION, unpackRotation } from "../../shared/wire/packed/rotation.ts";
import { StateReader } from "../../shared/wire/packed/state-reader.ts";
import { TICK_BITS } from "../../shared/wire/record.ts";
import type { ZoneEntity } from "../../shared/zone-terms.ts";
import { printWarning } from "../output.ts";

/** The whole records of one packet. Changes and removals mean nothing without the packets before. */
export function decodePacked(bytes: Uint8Array, name: string): ZoneEntity[] {
  const refuse = (problem: string, fix = "Check that nothing changed the data or cut it short.") =>
    new SkeinError("bad-datagram", `${name}: ${problem}`, fix);
  if (!isPacket(bytes)) throw refuse("This is not a packed packet, or its checksum is wrong.");
  if (versionOf(bytes) !== PACKED_VERSION) {
    throw refuse(
      unknownVersion("sender", versionOf(bytes)).problem,
      "Decode it with the sender's release of Skein.",
    );
  }
  if (typeOf(bytes) !== PacketType.state) {
    printWarning(`${name}: a packet of type ${typeOf(bytes)} holds no entities.`);
    return [];
  }

  const reader = new StateReader();
  const header = reader.open(bytes);
  if (header === undefined) throw refuse("The state packet's header is malformed.");
  const entities: ZoneEntity[] = [];
  for (let number = 0; number < header.records; number++) {
    if (!reader.next()) throw refuse(`Record ${number} is malformed.`);
    if (reader.kind === RecordKind.whole) entities.push(describe(reader, header));
  }
  const others = header.records - entities.length;
  if (others > 0)
    printWarning(`${name}: ${others} changes or removals need earlier packets, and are left out.`);
  return entities;
}

function describe({ record, age }: StateReader, { tick, precision }: StateHeader): ZoneEntity {
  const triple = (at: number, unit: number) =>
    Array.from(record.motion.subarray(at, at + 3), (units) => units * unit) as Triple;
  const rotation = { x: 0, y: 0, z: 0, w: 1 };
  if (record.rotation !== NO_ROTATION) unpackRotation(record.rotation, rotation);
  const identity = (record.class << 24) | (record.owner << 8) | record.flags;
  const field = (value: number, word: number) => ((record.fieldMask >> (word - 1)) & 1 ? value : 0);
  return {
    id: record.id >>> 0,
    class: record.class,
    owner: record.owner,
    flags: record.flags,
    tick: (tick - age) & (2 ** TICK_BITS - 1),
    position: triple(0, 2 ** -precision),
    velocity: triple(VELOCITY, 2 ** -precision),
    acceleration: triple(ACCELERATION, 2 ** (1 - precision)),
    rotation: [rotation.x, rotation.y, rotation.z, rotation.w],
    payload: Array.from(record.fields, (value, word) => (word === 0 ? identity : field(value, word)) >>> 0),
  };
}
