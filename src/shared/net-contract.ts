// What the page and the net worker say to each other.

import type { ChannelBuffer } from "./channel/header.ts";
import type { AvatarNotice, SkeletonPlan } from "./humanoid/contract.ts";
import type { Triple } from "./vectors.ts";
import type { PackedError } from "./worker-contract.ts";
import type { DialectChoice, DialectName, PlayerCommand, ZoneEntity } from "./zone-terms.ts";

/** What carries a connection. */
export type Transport = "webtransport" | "websocket";

/** The ways to reach one zone. URLs are absolute. */
export interface ZoneAddress {
  webtransport?: string;
  certHash?: Uint8Array<ArrayBuffer>;
  websocket?: string;
  name: string;
  capacity?: number;
  dialect?: DialectName;
}

/** A list of zones, read again before each try, since a restarted zone has a new certificate. */
export interface ShardList {
  shardsUrl: string;
  shardName: string | undefined;
}

export interface LinkSettings {
  /** What errors call the other end. */
  server: "zone" | "relay" | "streamer";
  target: ZoneAddress | ShardList;
  transport: Transport | "auto";
  token?: string;
}

export interface NetSettings extends LinkSettings {
  dialect: DialectChoice;
  maxEntities: number;
  expirySeconds: number;
  keepRecords: boolean;
  /** See net-board.ts. */
  board: Float64Array;
}

/** Who and where a player is, in the dialects that leave it to the client. */
export interface PlayRequest {
  number: number;
  position: Triple;
}

/** The state of a zone's connection. */
export interface ZoneStatus {
  /** `reconnecting` covers every try after a failure or a lost connection. */
  state: "connecting" | "live" | "reconnecting" | "closed";
  /** Null unless live. */
  transport: Transport | null;
  /** The address in use, or the one that was asked for. */
  url: string;
  name: string;
  /** How many entities the zone says that it can hold. */
  capacity: number;
  /** Failed tries since the zone was last live. */
  failures: number;
}

/** Totals since the zone was opened. */
export interface ZoneStats {
  /** Null until a datagram has been read, where the choice is automatic. A game's own dialect gives its name. */
  dialect: DialectName | (string & {}) | null;
  /** Datagrams, or WebSocket messages. */
  datagrams: number;
  bytes: number;
  /** Records that were applied. */
  records: number;
  /** Malformed datagrams, and records with an impossible position. */
  rejected: number;
  /** Records that were older than their entity's last. */
  outdated: number;
  /** Records of new entities past the limit. */
  refused: number;
  /** `packed` only: state packets that have not arrived, though a later one has. */
  lost: number;
  /** `packed` only, and the present value: the round trip, and the jitter buffer. */
  roundTripMs: number | null;
  bufferMs: number | null;
}

/** Apply `removed` first: an id is in both when its entity was replaced or changed class. */
export interface EntityChanges {
  removed: number[];
  spawned: { id: number; class: number }[];
}

/** `EntityChanges`, in arrays that cross threads without a clone for each entity. */
export interface PackedChanges {
  removed: Float64Array;
  spawned: Float64Array;
  spawnedClasses: Uint8Array;
}

export interface NetApi {
  open(settings: NetSettings): void;
  stats(): ZoneStats;
  inspect(id: number): ZoneEntity | null;
  inspectAll(): ZoneEntity[];
  faceVelocity(entityClass: number, enabled: boolean): void;
  /** Turning it on reports each live entity as spawned. */
  watchChanges(enabled: boolean): void;
  /** Call after a `changes` notice. Changes coalesce until then, so a busy page builds no queue. */
  takeChanges(): PackedChanges;
  /** Without a request, the player leaves. */
  play(request: PlayRequest | undefined): void;
  command(command: PlayerCommand): void;
  teleport(position: Triple): void;
  sendMessage(bytes: Uint8Array): void;
  /** Without a plan, class 4 records are entities like any other. */
  poseAvatars(plan: SkeletonPlan | undefined): void;
}

export type NetNotice =
  | AvatarNotice
  | { type: "buffer"; buffer: ChannelBuffer }
  | { type: "status"; status: ZoneStatus; error?: PackedError }
  | { type: "warning"; error: PackedError }
  | { type: "dialect"; dialect: string }
  | { type: "avatar"; id: number | null }
  | { type: "message"; bytes: Uint8Array }
  | { type: "changes" };
