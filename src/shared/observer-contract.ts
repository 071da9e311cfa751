// What `skein observe` and its page say to each other.

import type { Transport, ZoneStats } from "./net-contract.ts";
import type { PackedError } from "./worker-contract.ts";
import type { DialectChoice, ZoneEntity } from "./zone-terms.ts";

export interface ObserveRequest {
  url: string;
  certHash?: string;
  websocket?: string;
  token?: string;
  transport: Transport | "auto";
  dialect: DialectChoice;
  backend: "auto" | "webgpu" | "webgl2";
  maxEntities?: number;
  seconds: number;
  entities?: boolean;
}

export interface Observation extends ZoneStats {
  transport: Transport;
  backend: string;
  entityCount: number;
  fps: number;
  mainThreadMs: { mean: number; p99: number };
  overflows: number;
  warnings: { code: string; message: string }[];
  entities?: ZoneEntity[];
}

/** The page's `observer` global. */
export interface Observer {
  /** Resolves to an `ObserveResult` as JSON, which leaves a browser far faster than objects do. */
  observe(request: ObserveRequest): Promise<string>;
  /** Points the camera at the entities, and resolves once that is on screen. */
  frameEntities(): Promise<void>;
}

export type ObserveResult = { observation: Observation } | { error: PackedError };
