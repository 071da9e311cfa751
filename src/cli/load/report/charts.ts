// The data of the HTML report's charts. public/load-report.js draws them.

import { COUNTERS, TRENDS } from "../../../shared/load/metrics.ts";
import { parseThreshold } from "../thresholds.ts";
import type { LoadReport, Outline } from "./format.ts";

export interface Chart {
  title: string;
  metric: string;
  axis: "seconds" | "players";
  x: number[];
  lines: { label: string; y: (number | null)[] }[];
  /** Of the thresholds on its percentiles. */
  limits: number[];
}

/** Those that say how the load is borne. */
const AGAINST_PLAYERS = [
  "pose_age_ms",
  "frame_ms",
  "round_trip_ms",
  "input_delay_ms",
  "server_tick_ms",
  "generator_cpu_percent",
];
const TITLES: Record<string, string> = { ...TRENDS, ...COUNTERS };

export function chartsOverTime(report: LoadReport): Chart[] {
  const { timeline } = report;
  const common = { axis: "seconds" as const, x: timeline.map(({ seconds }) => seconds) };
  const outlines = timeline.map(({ metrics }) => metrics);
  const kinds = (["tabs", "bots"] as const).filter((kind) => report[kind].started > 0);
  const players = kinds.map((kind) => ({ label: kind, y: timeline.map((moment) => moment[kind]) }));
  const charts = Object.keys(TITLES).map((metric) => ({
    ...describe(metric, report),
    ...common,
    lines: (metric in COUNTERS ? ["count"] : ["p99", "p50"]).map((label) => ({
      label,
      y: column(outlines, metric, label),
    })),
  }));
  return [
    { title: "Players", metric: "", ...common, lines: players, limits: [] },
    ...charts.filter(showsSomething),
  ];
}

export function chartsAgainstPlayers(report: LoadReport): Chart[] {
  const { byPlayers, earlier } = report;
  const x = [...new Set([...byPlayers, ...(earlier?.byPlayers ?? [])].map(({ players }) => players))].sort(
    (a, b) => a - b,
  );
  const along = (levels: LoadReport["byPlayers"]) =>
    x.map((count) => levels.find(({ players }) => players === count)?.metrics);
  return AGAINST_PLAYERS.map((metric) => {
    const lines = ["p99", "p50"].map((label) => ({ label, y: column(along(byPlayers), metric, label) }));
    if (earlier) lines.push({ label: "earlier", y: column(along(earlier.byPlayers), metric, "p99") });
    return { ...describe(metric, report), axis: "players" as const, x, lines };
  }).filter(showsSomething);
}

function describe(metric: string, { thresholds }: LoadReport) {
  const limits = thresholds
    .map(({ expr }) => parseThreshold(expr))
    .filter((threshold) => threshold.metric === metric && metric in TRENDS && threshold.statistic !== "count")
    .map(({ limit }) => limit);
  return { title: TITLES[metric]!, metric, limits };
}

function column(outlines: (Outline | undefined)[], metric: string, statistic: string): (number | null)[] {
  return outlines.map(
    (outline) => (outline?.[metric] as Record<string, number> | undefined)?.[statistic] ?? null,
  );
}

/** A line that never leaves zero is told as well by the table. */
function showsSomething({ lines }: Chart): boolean {
  return lines[0]!.y.some((value) => value !== null && value > 0);
}
