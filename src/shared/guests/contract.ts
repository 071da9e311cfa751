// What the page and the script worker agree on about guests.

import type { ChannelBuffer } from "../channel/header.ts";
import type { PackedError } from "../worker-contract.ts";
import type { GuestFault, GuestNode, GuestProperties, GuestSettings, GuestValue } from "./terms.ts";

export const SANDBOX = "serveGuests";
export const MOST_GUESTS = 20_000;

/** What a guest is granted, and its limits. */
export interface SpawnOptions extends GuestSettings {
  /** The class that its entity is drawn as, from 0 to 255. Default 0. */
  class?: number | undefined;
  /** Makes its node an object of that name, which other guests can be given. */
  name?: string | undefined;
  /** The objects that it may read, and those that it may also change. */
  sees?: readonly string[] | undefined;
  controls?: readonly string[] | undefined;
  /** Those of the worker's functions that it may call. */
  functions?: readonly string[] | undefined;
  /** Grants the page's clock. */
  clock?: boolean | undefined;
}

/** Each waits its turn, and is answered under its ticket. */
export type GuestRequest =
  { kind: "start" } | { kind: "call"; name: string; values: GuestValue[] } | { kind: "snapshot" };

export interface SandboxApi {
  openSandbox(stepSeconds: number): void;
  loadProgram(program: number, bytes: Uint8Array, name: string): void;
  unloadProgram(program: number): void;
  spawnGuest(id: number, program: number, options: SpawnOptions): void;
  askGuest(id: number, ticket: number, request: GuestRequest): void;
  readGuest(id: number): GuestNode;
  changeGuest(id: number, properties: GuestProperties): void;
  restoreGuest(id: number, snapshot: Uint8Array): void;
  removeGuest(id: number): void;
  setObject(name: string, properties: GuestProperties | null): void;
  readObject(name: string): GuestProperties | undefined;
}

export type GuestNews =
  | { kind: "answer"; ticket: number; value: GuestValue }
  | { kind: "refusal"; ticket: number; error: PackedError }
  | { kind: "output"; id: number; text: string; isError: boolean }
  | { kind: "message"; id: number; name: string; values: GuestValue[] }
  | { kind: "fault"; id: number; fault: GuestFault };

/** News is sent in batches, one for each step or slice that has any. */
export type SandboxNotice = ChannelBuffer | GuestNews[];
