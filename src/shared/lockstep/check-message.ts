// Each end checks what the other says, field by field, before anything acts on it.

import { isName } from "../simulation/module.ts";
import {
  type Difference,
  isJsonInput,
  JOIN,
  LEAVE,
  MAX_BODIES_NAMED,
  type RawInput,
  STEPS_PER_CHECK,
  TURN_MS,
} from "../simulation/terms.ts";
import {
  decodeMessage,
  LOCKSTEP_VERSION,
  MAX_RELAY_SPEED,
  type PeerMessage,
  REFUSAL_CODES,
  type RelayMessage,
  type Turns,
} from "./messages.ts";

const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0;
const isAbsentOr = <Value>(value: Value | undefined, test: (value: Value) => boolean) =>
  value === undefined || test(value);

/** Undefined unless it is a message that a peer may send, with every field of the right kind. */
export const readPeerMessage = (bytes: Uint8Array) => readMessage(bytes, "snapshot", isFromPeer);

/** Likewise for a relay. */
export const readRelayMessage = (bytes: Uint8Array) => readMessage(bytes, "restore", isFromRelay);

function readMessage<Message extends { type: string }>(
  bytes: Uint8Array,
  typeWithParts: string,
  makesSense: (message: Message) => boolean,
): { message: Message; parts: Uint8Array[] } | undefined {
  try {
    const read = decodeMessage<Message>(bytes);
    const partCount = read.message.type === typeWithParts ? 2 : 0;
    return read.parts.length === partCount && makesSense(read.message) ? read : undefined;
  } catch {
    return undefined;
  }
}

function isFromPeer(message: PeerMessage): boolean {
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

function isFromRelay(message: RelayMessage): boolean {
  switch (message.type) {
    case "welcome": {
      const { player, key, seed, turnMs, start } = message;
      const isPace = Number.isFinite(turnMs) && turnMs >= TURN_MS / MAX_RELAY_SPEED && turnMs <= TURN_MS;
      return (
        [player, seed].every(isCount) &&
        isName(key) &&
        isPace &&
        ["setup", "snapshot", "resume"].includes(start)
      );
    }
    case "refused":
      return (
        REFUSAL_CODES.includes(message.code) &&
        [message.problem, message.fix].every((text) => typeof text === "string")
      );
    case "turns":
    case "restore":
      return areTurns(message);
    case "verdict":
      return isCount(message.step) && isCount(message.witnesses) && typeof message.agreed === "boolean";
    case "donate":
      return isCount(message.ticket) && isAbsentOr(message.check, isCount);
    case "mismatch":
      return isCount(message.player) && isDifference(message.difference);
    case "dropped":
      return isCount(message.inputs);
    default:
      return message.type === "keep";
  }
}

function areTurns({ first, turns }: Turns): boolean {
  const isInput = ([player, text]: RawInput) =>
    isCount(player) && (text === JOIN || text === LEAVE || isJsonInput(text));
  return isCount(first) && turns.every((inputs) => inputs.every(isInput));
}

function isDifference({ step, bodies, state }: Difference): boolean {
  const isList = Array.isArray(bodies) && bodies.length <= MAX_BODIES_NAMED && bodies.every(Number.isInteger);
  return isCount(step) && isList && typeof state === "boolean";
}
