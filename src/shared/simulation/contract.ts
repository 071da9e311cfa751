// What the page and a running simulation say to each other, in a worker or on the page's own thread.

import type { ChannelBuffer } from "../channel/header.ts";
import type { SeatClaim } from "../lockstep/messages.ts";
import type { PhysicsLines } from "../physics/contract.ts";
import type { PhysicsPort } from "../physics/remote/messages.ts";
import type { PackedError } from "../worker-contract.ts";
import type { Difference } from "./terms.ts";

/** Words of the board: what changes with every step, and so is shared instead of sent. */
export const SimulationBoard = { step: 0, inputDelayMs: 1, bufferMs: 2, stepsBehind: 3, length: 4 } as const;

export interface CommonSettings {
  board: Int32Array;
  selfCheck: boolean;
}

export type SimulationSettings = CommonSettings &
  (
    | { mode: "solo"; seed: number; record: boolean }
    /** The port's other end is in the net worker. `seat` is that of a dead worker that this one replaces. */
    | { mode: "relay"; room: string; port: PhysicsPort; record: boolean; seat?: SeatClaim }
    | { mode: "replay"; bytes: Uint8Array }
  );

/** This peer's standing in a game. */
export interface SimulationStatus {
  /**
   * `joining` and `repairing` wait for another peer's snapshot. `catching-up` runs the turns that a stall
   * has left, as fast as it can. `refused` and `closed` are final.
   */
  state: "connecting" | "joining" | "playing" | "catching-up" | "repairing" | "paused" | "refused" | "closed";
  /** This page's number in the game. Null until the relay has given one. */
  player: number | null;
  players: readonly number[];
  /** Checks on which this peer agreed with at least one other. */
  checksAgreed: number;
  /** Checks on which it was out of step. */
  checksFailed: number;
  isRecording: boolean;
}

export interface ReplayReport {
  /** In the whole file. */
  steps: number;
  checks: number;
  /** Of the checks that have been reached. */
  matched: number;
  /** The step of the first check that did not match. */
  firstMismatch: number | null;
}

/** Where a replay is, and how its checks have gone. */
export interface ReplayStatus extends ReplayReport {
  state: "playing" | "paused" | "seeking" | "ended";
  speed: number;
}

/** A failed check, and where the peers first differed. */
export interface Mismatch extends Difference {
  /** The peer that was out of step, and has restored another's snapshot. */
  player: number;
}

export interface SimulationNews {
  /** As JSON. */
  messages: string[];
  lines?: PhysicsLines | null;
}

export type QueryName = "raycast" | "raycastMany" | "cast" | "overlap";

export interface SimulationApi {
  open(settings: SimulationSettings): void;
  /** Takes the port of a net worker that replaces a dead one. */
  relink(port: PhysicsPort): void;
  query(name: QueryName, parameters: unknown[]): unknown;
  state(): unknown;
  setDebug(enabled: boolean): void;
  /** Call after a `news` notice. News coalesces until then, so a frozen page builds no queue. */
  takeNews(): SimulationNews;
  send(text: string): void;
  startRecording(): void;
  stopRecording(): Uint8Array;
  setPaused(paused: boolean): void;
  stepByHand(count: number): Promise<void>;
  setSpeed(speed: number): void;
  seek(step: number): Promise<void>;
  close(): void;
}

export type SimulationNotice =
  | { type: "buffer"; buffer: ChannelBuffer }
  | { type: "status"; status: SimulationStatus | ReplayStatus }
  | { type: "mismatch"; mismatch: Mismatch }
  | { type: "error"; error: PackedError }
  | { type: "seat"; seat: SeatClaim }
  | { type: "news" };

/** A simulation that steps on the page's own thread. `localSimulation` makes one. */
export interface LocalSimulation {
  readonly isLocalSimulation: true;
}

export interface StartableSimulation extends LocalSimulation {
  start(notify: (notice: SimulationNotice) => void): Promise<SimulationApi>;
}
