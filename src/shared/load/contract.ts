// What `skein load` and its players, in tabs and in the bots' processes, say to each other.

import type { Transport } from "../net-contract.ts";
import type { Triple } from "../vectors.ts";
import type { Counter, Trend } from "./metrics.ts";

export type Drawing = "off" | "low" | "full";

/** Where one player joins. */
export interface Seat {
  url: string;
  certHash?: string;
  token?: string;
  transport: Transport | "auto";
  /** At a relay. */
  room: string;
  /** In a packed zone. */
  viewRadius?: number;
}

/** What has happened to a player since the last reading. Samples travel raw, and meet in one histogram. */
export interface Reading {
  hasJoined: boolean;
  /** Why it has failed. It stays failed. */
  failure?: string;
  transport?: Transport;
  samples: { [Name in Trend]?: number[] };
  counts: { [Name in Counter]?: number };
  errors: string[];
}

export interface TabReading extends Reading {
  title: string;
  cores: number;
}

/** What a scenario's script can have any player do. */
export interface Controls {
  move(direction: Triple, buttons: number): void;
  send(data: unknown): void | Promise<void>;
  position(): Triple | null;
  takeMessages(): unknown[];
}

export type Action = { [Name in keyof Controls]: [Name, ...Parameters<Controls[Name]>] }[keyof Controls];

export interface TabSettings {
  drawing: Drawing;
  /** Only for Skein's own load page. */
  seat?: Seat;
  isLockstep: boolean;
}

/** A tab's `__skeinProbe`, as the command sees it. */
export interface TabProbe {
  read(): Promise<TabReading>;
  act(action: Action): unknown;
}

export const SIMULATION_WORKER = "simulation.worker.js";

/** Lines of JSON on a bot process's standard input. Each is answered with a `BotAnswer` of the same `id`. */
export type BotOrder =
  | { type: "start"; bot: number; seat: Seat }
  | { type: "stop"; bot: number }
  | { type: "act"; bot: number; action: Action }
  | { type: "read" };

export type BotAnswer = { id: number; value?: unknown; error?: string };

export interface BotProcessReading {
  bots: [bot: number, reading: Reading][];
  /** How late its timers ran. */
  lagMs: number[];
  cpuSeconds: number;
  memoryBytes: number;
}
