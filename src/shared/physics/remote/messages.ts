// What `remotePhysics` and `servePhysics` say to each other. Poses are not among it: they use the channel.

import type { ChannelBuffer } from "../../channel/header.ts";
import type { PackedError } from "../../worker-contract.ts";
import type { WorldSettings } from "../checked-world.ts";
import type { PackedCollisions } from "../collision-log.ts";
import type { PhysicsLines } from "../contract.ts";
import type { Batch } from "./batch.ts";

// biome-ignore lint/suspicious/noExplicitAny: each host types its events in its own way
type PortListener = (event: any) => void;

/** A `MessagePort`, a `Worker`, or a worker's own scope. */
export interface PhysicsPort {
  postMessage(message: unknown, transfer: ArrayBuffer[]): void;
  addEventListener(type: string, listener: PortListener): void;
  removeEventListener(type: string, listener: PortListener): void;
  start?(): void;
}

/** Words of the board: what changes with every step, and so is shared instead of sent. */
export const Board = { steps: 0, awake: 1, length: 2 } as const;

export type Request = { world: number } & (
  | { physics: "create"; settings: WorldSettings; board: Int32Array }
  | { physics: "batch"; batch: Batch }
  /** Allows the next news. Until then it coalesces, so a page that is frozen builds no queue. */
  | { physics: "heard" }
  | { physics: "dispose" }
);

export interface News {
  collisions?: PackedCollisions;
  /** `FORCE_NUMBERS` for each: both bodies, the magnitude and the direction. */
  forces?: Float64Array;
  lines?: PhysicsLines | null;
  /** A step by the world's own clock failed, and the world has paused. */
  failure?: PackedError;
}

/** For a command that asked something or failed. `at` is its place in the batch. */
export interface Outcome {
  at: number;
  value?: unknown;
  error?: PackedError;
  /** New handles that the engine did not take. */
  refused?: number[];
}

export type Response =
  | { physics: "buffer"; world: number; buffer: ChannelBuffer }
  | { physics: "reply"; world: number; outcomes: Outcome[]; news: News }
  | { physics: "news"; world: number; news: News }
  /** Without a world, the engine itself is lost. */
  | { physics: "ended"; world?: number; error: PackedError };

export interface PhysicsWorkerApi {
  connect(port: PhysicsPort): void;
}
