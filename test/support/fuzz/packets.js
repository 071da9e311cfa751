import { BODY_AT, bodyEnd, CHECKSUM_BYTES, seal } from "../../../src/shared/wire/packed/envelope.ts";
import { damageEnvelope, mutateBytes } from "./mutate.js";

/** A packet of the packed dialect or the relay's, with its body changed and its checksum made right. */
export function mutatePacket(packet, random, places) {
  const body = mutateBytes(packet.subarray(BODY_AT, bodyEnd(packet)), random, places);
  const bytes = new Uint8Array(BODY_AT + body.length + CHECKSUM_BYTES);
  bytes.set(body, BODY_AT);
  const type = random(50) ? packet[2] : 3 + random(7);
  return damageEnvelope(seal(bytes, type, BODY_AT + body.length), random);
}
