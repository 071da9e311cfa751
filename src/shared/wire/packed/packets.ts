// The packets of the packed dialect. docs/packed.md is the specification.

import { type ErrorCode, SkeinError } from "../../errors.ts";
import { PacketType } from "./envelope.ts";
import { Layout, type ValuesOf } from "./layout.ts";

/** The zone speaks first, so that a client never sends a packed packet to a server of another kind. */
export const OFFER = new Layout(PacketType.offer, {});

/** Then ASCII text. The same in every version and every dialect. */
const REFUSAL = new Layout(PacketType.refusal, { reason: "Uint8" });

/** Then `records` records, as bits. */
export const STATE = new Layout(PacketType.state, {
  sequence: "Uint32",
  tick: "Uint32",
  /** Milliseconds on the zone's own clock, which wraps. */
  tickStartedAt: "Uint32",
  sentAfterMs: "Uint16",
  roundTripMs: "Uint16",
  messagesReceived: "Uint16",
  precision: "Uint8",
  gapOrder: "Uint8",
  records: "Uint16",
});
export type StateHeader = ValuesOf<typeof STATE>;

/** Then `inputs` inputs, oldest first, and the runs that acknowledge state packets. */
export const REPORT = new Layout(PacketType.report, {
  sequence: "Uint32",
  newestState: "Uint32",
  heldMs: "Uint16",
  messagesReceived: "Uint16",
  viewX: "Float64",
  viewY: "Float64",
  viewZ: "Float64",
  /** 0 asks for the whole zone. */
  viewRadius: "Float32",
  isPlaying: "Uint8",
  newestInput: "Uint32",
  inputs: "Uint8",
});
export type ReportHeader = ValuesOf<typeof REPORT>;

/** Then the message's bytes. */
export const MESSAGE = new Layout(PacketType.message, { number: "Uint16", kind: "Uint8" });
export const MessageKind = { game: 0, command: 1, skeletons: 2, teleport: 3 } as const;

/** Then `records` avatars, as bits. Only a client that has asked for them is sent any. */
export const SKELETONS = new Layout(PacketType.skeletons, { tick: "Uint32", records: "Uint16" });

/** The player's own body, exactly, after the input numbered `input`. */
export const AVATAR = new Layout(PacketType.avatar, {
  tick: "Uint32",
  id: "Uint32",
  input: "Uint32",
  x: "Float64",
  y: "Float64",
  z: "Float64",
  vx: "Float64",
  vy: "Float64",
  vz: "Float64",
});
export type AvatarState = ValuesOf<typeof AVATAR>;

const REFUSALS = [
  ["connection-refused", "The zone's operator can tell why."],
  ["unknown-version", "Use the same release of Skein for the page and the zone."],
  ["bad-token", "Give the zone's token: the `token` option, or --token."],
  ["zone-full", "Try again later, or raise the zone's maxClients."],
] as const satisfies [ErrorCode, string][];
export type RefusalCode = (typeof REFUSALS)[number][0];
const MAX_REFUSAL_LENGTH = 200;

export function writeRefusal(code: RefusalCode, text: string): Uint8Array {
  const reason = REFUSALS.findIndex(([known]) => known === code);
  return REFUSAL.write(
    { reason },
    Array.from(text, (character) => character.charCodeAt(0)),
  );
}

export function readRefusal(packet: Uint8Array, server = "zone"): SkeinError {
  const [code, fix] = REFUSALS[REFUSAL.read(packet)?.reason ?? 0] ?? REFUSALS[0];
  const text = String.fromCharCode(...REFUSAL.tail(packet).subarray(0, MAX_REFUSAL_LENGTH));
  const problem = `The ${server} refused this client: ${text.replace(/[^ -~]/g, "?")}.`;
  return new SkeinError(code, problem, fix.replaceAll("zone", server));
}
