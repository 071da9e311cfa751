// What the page, the net worker and the server all say about a zone. No decoding lives here, so that
// the page can import it.

import { checkInteger, SkeinError } from "./errors.ts";
import type { Quat, Triple, Vec3 } from "./vectors.ts";

/** The dialects whose records are 100 bytes. */
export const RECORD_DIALECT_NAMES = ["adr", "fabric", "xr-grid"] as const;
export type RecordDialectName = (typeof RECORD_DIALECT_NAMES)[number];
export const DIALECT_NAMES = [...RECORD_DIALECT_NAMES, "packed"] as const;
/** A wire format that Skein knows. */
export type DialectName = (typeof DIALECT_NAMES)[number];
/** `auto` knows a `packed` zone by its offer. It reads other bare datagrams as `adr`, and framed ones as `fabric`. */
export type DialectChoice = DialectName | "auto";

export const TICKS_PER_SECOND = 20;
/** How long a `packed` record is extrapolated. */
export const PACKED_HORIZON_SECONDS = 3;
/** How many entities a V-Sekai zone holds; load is measured against it unless a zone states its own. */
export const STANDARD_ZONE_CAPACITY = 1800;

export const ENTITY_CLASSES = {
  npc: 0,
  player: 1,
  prop: 2,
  effect: 3,
  bone: 4,
  asset: 5,
  head: 253,
  leftHand: 254,
  rightHand: 255,
} as const;
/** A class by name, or by its number on the wire (0 to 255). */
export type EntityClass = keyof typeof ENTITY_CLASSES | number;

const CLASS_NAMES = new Map<number, string>(
  Object.entries(ENTITY_CLASSES).map(([name, number]) => [number, name]),
);

export function className(entityClass: number): string | undefined {
  return CLASS_NAMES.get(entityClass);
}

export function classNumber(entityClass: EntityClass): number {
  if (typeof entityClass === "number") return checkInteger("The entity class", entityClass, 0, 255);
  if (Object.hasOwn(ENTITY_CLASSES, entityClass)) return ENTITY_CLASSES[entityClass];
  throw new SkeinError(
    "bad-argument",
    `There is no entity class "${entityClass}".`,
    `Use ${Object.keys(ENTITY_CLASSES).join(", ")} or a number from 0 to 255.`,
  );
}

/** An entity exactly as its last record described it. */
export interface ZoneEntity {
  id: number;
  class: number;
  owner: number;
  flags: number;
  /** The sender's tick, modulo 2^24. */
  tick: number;
  position: Triple;
  velocity: Triple;
  acceleration: Triple;
  /** A quaternion. Only `packed` and `xr-grid` carry one; the others give the identity. */
  rotation: [x: number, y: number, z: number, w: number];
  /** 14 words: class, owner and flags, then the game's own. */
  payload: number[];
}

/** Players' numbers that Skein hands out or picks. Lower ones are left to a zone's own entities. */
export const FIRST_PLAYER_NUMBER = 10_000;
export const LAST_PLAYER_NUMBER = 65_535;

/** The commands of CH_PLAYER. `color` is `0xRRGGBBAA`, and `asset` has 64 bits. */
export type PlayerCommand =
  | { type: "heartbeat" }
  | { type: "ragdoll" }
  | { type: "nudge"; target: number }
  | { type: "knot"; stroke: number; color: number }
  | { type: "asset"; asset: bigint; position: Triple };

/** What a VR player's equipment follows. Each is also a class of entities. */
export const TRACKED_PARTS = ["head", "leftHand", "rightHand"] as const;
type TrackedPart = (typeof TRACKED_PARTS)[number];
/** Positions are from the player's body, in world axes. A part that is not tracked is null. */
export type Tracking = Record<TrackedPart, { position: Vec3; rotation: Quat } | null>;

export const MAX_MESSAGE_BYTES = 1000;

export function checkMessageSize({ length }: Uint8Array): void {
  if (length <= MAX_MESSAGE_BYTES) return;
  throw new SkeinError(
    "message-limit",
    `A message of ${length} bytes is over the limit of ${MAX_MESSAGE_BYTES}.`,
    "Send it in parts; they arrive in order.",
  );
}

/** One entry of `GET /shards`. The fields after `map` are Skein's own additions. */
export interface Shard {
  address: string;
  port: number;
  /** The SHA-256 of a self-signed certificate, in base64 or base64url; empty for a real certificate. */
  cert_hash?: string;
  name?: string;
  map?: string;
  /** The WebTransport URL's path. Default `/zone`. */
  path?: string;
  /** False when the zone serves WebSocket only. */
  webtransport?: boolean;
  /** The WebSocket's URL, absolute or relative to the list's own URL. */
  websocket?: string;
  dialect?: DialectName;
  capacity?: number;
  /** How many clients it serves now, and the most that it lets in. */
  clients?: number;
  max_clients?: number;
}
