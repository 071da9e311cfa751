import { decodeMessage, LOCKSTEP_VERSION, type PeerMessage } from "../../shared/lockstep/messages.ts";
import { MAX_NAME_LENGTH } from "../../shared/simulation/module.ts";
import {
  type Difference,
  isJsonInput,
  MAX_BODIES_NAMED,
  STEPS_PER_CHECK,
} from "../../shared/simulation/terms.ts";

const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0;
const isName = (value: unknown) => typeof value === "string" && value.length <= MAX_NAME_LENGTH;
const isAbsentOr = <Value>(value: Value | undefined, test: (value: Value) => boolean) =>
  value === undefined || test(value);

/** Undefined unless it is a message that a peer may send, with every field of the right kind. */
export function readPeerMessage(
  bytes: Uint8Array,
): { message: PeerMessage; parts: Uint8Array[] } | undefined {
  try {
    const read = decodeMessage<PeerMessage>(bytes);
    const partCount = read.message.type === "snapshot" ? 2 : 0;
    return read.parts.length === partCount && makesSense(read.message) ? read : undefined;
  } catch {
    return undefined;
  }
}

function makesSense(message: PeerMessage): boolean {
  switch (message.type) {
    case "hello": {
      // A newer peer's hello may have any form, and must get as far as being told so.
      if (message.protocol !== LOCKSTEP_VERSION) return isCount(message.protocol);
      const { id, version, engine, probe } = message.identity;
      return (
        [message.room, id, engine].every(isName) &&
        [version, probe].every(isCount) &&
        isAbsentOr(
          message.seat,
          ({ player, key, nextTurn }) => isCount(player) && isName(key) && isAbsentOr(nextTurn, isCount),
        )
      );
    }
    case "input":
      return isJsonInput(message.text);
    case "check":
      return isCount(message.step) && message.step % STEPS_PER_CHECK === 0 && isCount(message.checksum);
    case "need":
      return isAbsentOr(message.check, isCount) && typeof message.hasGame === "boolean";
    case "snapshot":
      return isCount(message.ticket) && isCount(message.step);
    case "restored":
      return isCount(message.step) && isAbsentOr(message.difference, isDifference);
    case "restarted":
      return true;
    default:
      return false;
  }
}

function isDifference({ step, bodies, state }: Difference): boolean {
  const isList = Array.isArray(bodies) && bodies.length <= MAX_BODIES_NAMED && bodies.every(Number.isInteger);
  return isCount(step) && isList && typeof state === "boolean";
}
