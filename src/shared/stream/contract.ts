// What a page and the net worker of its stream say to each other.

import type { ZoneStatus } from "../net-contract.ts";
import type { PackedError } from "../worker-contract.ts";
import type { StreamInput } from "./input.ts";
import type { LayoutOverrides } from "./layouts.ts";
import type { FrameMesh, FrameTexture } from "./terms.ts";

export interface StreamSettings {
  url: string;
  token: string | undefined;
  layouts: LayoutOverrides;
  maxResourceBytes: number;
}

/** The state of the connection to a streamer. */
export interface StreamStatus {
  state: ZoneStatus["state"];
  /** Tries that have failed since it was last live. */
  failures: number;
}

/** What a streamer has sent so far. */
export interface StreamStats {
  /** Good frames that have arrived, shown or not. */
  frames: number;
  rejected: number;
  bytes: number;
  /** Of the last good frame. */
  instances: number;
  /** What the meshes, textures and materials count towards `maxResourceBytes`. */
  resourceBytes: number;
}

/**
 * All that has changed since the last delivery. Frames that need it carry its version. The next is sent only
 * once the page has `taken` this one, so a page that is slow or hidden has no queue.
 */
export interface Delivery {
  version: number;
  /** Forget all that came before: these are from a new connection. */
  isFresh: boolean;
  /** Empty ones are removed. */
  meshes: FrameMesh[];
  textures: FrameTexture[];
  /** The table, as whole rows of its texture. */
  materials?: Float32Array;
  /** A larger triple buffer, which frames use from now on. */
  buffer?: SharedArrayBuffer;
}

export type StreamNotice =
  | { type: "delivery"; delivery: Delivery }
  | { type: "status"; status: StreamStatus; error?: PackedError }
  | { type: "warning"; error: PackedError };

export interface StreamApi {
  open(settings: StreamSettings): void;
  taken(version: number): void;
  send(input: StreamInput): void;
  stats(): StreamStats;
}
