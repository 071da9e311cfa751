// The JSON report. Users keep these files, so a change that old readers would misread needs a new version.

import type { Drawing } from "../../../shared/load/contract.ts";
import type { GeneratorHealth } from "../generator.ts";
import type { Counts } from "../plan.ts";
import type { CounterSummary, TrendSummary } from "../tally.ts";
import type { ThresholdResult } from "../thresholds.ts";

export const REPORT_FORMAT = "skein-load";
export const REPORT_VERSION = 1;

export type Metrics = Record<string, TrendSummary | CounterSummary>;
export type Outline = Record<string, { p50: number; p99: number } | { count: number }>;

export interface Moment extends Counts {
  /** Since the start, at its end. */
  seconds: number;
  /** False while players joined and settled. */
  measured: boolean;
  metrics: Outline;
}

export interface Trial extends Counts {
  ok: boolean;
  problems: string[];
  generator: GeneratorHealth;
}

export interface Capacity extends Counts {
  players: number;
  /** Unless it is `target`, the target may hold more. */
  limitedBy: "target" | "generator" | "ceiling" | "interruption";
  trials: Trial[];
}

export interface TabReport {
  index: number;
  machine: string;
  title: string;
  fps: number;
  failure: string | null;
  metrics: Metrics;
}

export interface Tallied {
  message: string;
  count: number;
}

export interface LoadReport {
  format: typeof REPORT_FORMAT;
  version: typeof REPORT_VERSION;
  ok: boolean;
  /** The answer, in a sentence or two. */
  verdict: string;
  problems: string[];
  startedAt: string;
  /** That were measured. */
  seconds: number;
  interrupted: boolean;
  target: { kind: string; name: string; transports: Record<string, number> };
  tabs: {
    started: number;
    failed: number;
    stalled: number;
    drawing: Drawing;
    machines: Record<string, number>;
  };
  bots: { started: number; failed: number };
  metrics: Metrics;
  thresholds: ThresholdResult[];
  generator: GeneratorHealth;
  /** Only of a search. */
  capacity: Capacity | null;
  failures: Tallied[];
  errors: Tallied[];
  /** Worst first. */
  worstTabs: TabReport[];
  timeline: Moment[];
  byPlayers: { players: number; metrics: Outline }[];
  /** With `--compare`. */
  earlier?: EarlierRun;
}

/** As much of a report as a comparison reads. */
export type EarlierRun = Pick<LoadReport, "startedAt" | "verdict" | "metrics" | "byPlayers">;
