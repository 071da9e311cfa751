// How a game's own protocol plugs into the net worker.

import type { Motion } from "../../../shared/channel/row.ts";
import type { Quat } from "../../../shared/vectors.ts";

/** One entity's state, in metres and seconds. A field keeps its value until it is set again. */
export interface EntityRecord extends Motion {
  /** A whole number from 0 to 2^32 - 1. */
  id: number;
  /** 0 to 255. */
  class: number;
  owner: number;
  flags: number;
  /** The sender's clock at 20 Hz, modulo 2^24. An older record is dropped. Left at 0, arrival decides. */
  tick: number;
  /** `0xRRGGBB`. */
  color: number;
}

/** Takes the entities that a dialect reads. */
export interface EntitySink {
  readonly record: EntityRecord;
  /** A unit quaternion, used if the dialect has rotation. */
  readonly rotation: Quat;
  /** Spawns or updates the entity that `record` describes. */
  put(): void;
  remove(id: number): void;
}

/** A protocol of your own, read in the net worker. */
export interface Dialect {
  /** What `zone.stats()` reports. */
  readonly name: string;
  readonly hasRotation?: boolean;
  /** A new connection has opened. `send` sends it one datagram, or one WebSocket message. */
  open?(send: (bytes: Uint8Array) => void): void;
  /** Reads one datagram, whose bytes are only good during the call. Throw to have it counted as rejected. */
  decode(bytes: Uint8Array, entities: EntitySink): void;
}
