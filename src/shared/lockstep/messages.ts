// What a peer and the relay say to each other. docs/relay.md describes the exchange.

import type { LinkSettings, ZoneStatus } from "../net-contract.ts";
import { parseJson } from "../parse-json.ts";
import { fromUtf8, joinParts, splitParts, toUtf8 } from "../parts.ts";
import type { PhysicsPort } from "../physics/remote/messages.ts";
import type { Difference, Identity, RawInput } from "../simulation/terms.ts";
import type { PackedError } from "../worker-contract.ts";

export const LOCKSTEP_VERSION = 1;
/** A snapshot as it travels, deflated. */
export const MAX_TRANSFER_BYTES = 32 * 2 ** 20;

/** How many times faster than real time a relay may play. */
export const MAX_RELAY_SPEED = 50;
export const REFUSAL_CODES = ["wrong-simulation", "unknown-version", "zone-full"] as const;

/** What lets a peer that lost its link take its place again. */
export interface SeatClaim {
  player: number;
  key: string;
  /** The first turn that it lacks. Absent if it has no game that is in step. */
  nextTurn?: number;
}

export type PeerMessage =
  | { type: "hello"; protocol: number; room: string; identity: Identity; seat?: SeatClaim }
  | { type: "input"; text: string }
  | { type: "check"; step: number; checksum: number }
  /** It wants a snapshot: to join, to skip ahead, or because it failed `check`. */
  | { type: "need"; check?: number; hasGame: boolean }
  /** With two parts: the snapshot, and the trace of the check that was asked for. Both are deflated. */
  | { type: "snapshot"; ticket: number; step: number }
  | { type: "restored"; step: number; difference?: Difference }
  /** Answers a second `welcome` on one link. What it said before this was of the old game. */
  | { type: "restarted" };

export interface Turns {
  first: number;
  turns: RawInput[][];
}

export type RelayMessage =
  | {
      type: "welcome";
      player: number;
      key: string;
      seed: number;
      turnMs: number;
      start: "setup" | "snapshot" | "resume";
    }
  | {
      type: "refused";
      code: (typeof REFUSAL_CODES)[number];
      problem: string;
      fix: string;
    }
  | ({ type: "turns" } & Turns)
  /** `witnesses` counts the peers that have the checksum that stands. */
  | { type: "verdict"; step: number; agreed: boolean; witnesses: number }
  | { type: "donate"; ticket: number; check?: number }
  /** With the donor's two parts, and the turns since its snapshot. */
  | ({ type: "restore" } & Turns)
  /** No other peer has a game to give, so this one's stands. */
  | { type: "keep" }
  | { type: "mismatch"; player: number; difference: Difference }
  | { type: "dropped"; inputs: number };

const MOST_PARTS = 3;

export function encodeMessage(
  message: PeerMessage | RelayMessage,
  parts: Uint8Array[] = [],
): Uint8Array<ArrayBuffer> {
  return joinParts([toUtf8(JSON.stringify(message)), ...parts]);
}

/** It throws for bytes that are no message. The fields are as the sender wrote them, unchecked. */
export function decodeMessage<Message>(bytes: Uint8Array): { message: Message; parts: Uint8Array[] } {
  const [head, ...parts] = splitParts(bytes, MOST_PARTS);
  return { message: parseJson(fromUtf8(head!)), parts };
}

/** From the net worker to the simulation, over their own port. Links are numbered; null means none. */
export type LinkEvent = { link: number | null } | { bytes: Uint8Array; arrivedAt: number };

/** From the simulation to the net worker. What was meant for an earlier link is dropped. */
export type LinkOrder = { link: number; bytes: Uint8Array; isBulk: boolean } | { close: true };

export interface RelayNetApi {
  open(settings: LinkSettings, port: PhysicsPort): void;
  stats(): RelayLinkStats;
}

export interface RelayLinkStats {
  /** Received, over all links so far. */
  bytes: number;
  roundTripMs: number | null;
}

export interface RelayNetNotice {
  status: ZoneStatus;
  error?: PackedError;
}
