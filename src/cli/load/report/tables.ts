// What the summary and the HTML report both show, as rows of text.

import { count } from "../../../shared/wording.ts";
import { figure } from "../wording.ts";
import { change, headline } from "./compare.ts";
import type { LoadReport, Metrics, TabReport } from "./format.ts";

const STATISTICS = ["mean", "p50", "p90", "p99", "max"] as const;

/** The first row is the heading. */
export function metricRows({ metrics, earlier }: LoadReport): string[][] {
  const rows = Object.entries(metrics).map(([name, metric]) => {
    const figures = STATISTICS.map((statistic) => ("p99" in metric ? figure(metric[statistic]) : ""));
    const before = headline(earlier?.metrics[name]);
    const compared = [before === undefined ? "" : figure(before), change(headline(metric), before)];
    return [name, figure(metric.count), ...figures, ...(earlier ? compared : [])];
  });
  return [["metric", "count", ...STATISTICS, ...(earlier ? ["earlier", "change"] : [])], ...rows];
}

export function describePlayers({ tabs, bots, target, capacity }: LoadReport): string {
  const stalled = tabs.stalled > 0 ? `, ${tabs.stalled} stalled` : "";
  const parts = [
    tabs.started > 0 &&
      `${count(tabs.started, "tab")} with drawing ${tabs.drawing} (${tabs.failed} failed${stalled})`,
    bots.started > 0 && `${count(bots.started, "bot")} (${bots.failed} failed)`,
  ];
  const used = Object.entries(target.transports).map(([name, count], _, all) =>
    all.length > 1 ? `${name} (${count})` : name,
  );
  const transports = used.length > 0 ? `, over ${used.join(" and ")}` : "";
  // A search goes past what holds, so its totals must not read as the answer.
  const scope = capacity ? `Over all ${count(capacity.trials.length, "trial")}, failed ones included: ` : "";
  return `${scope}${parts.filter(Boolean).join(" and ")} against ${target.name}${transports}`;
}

export function tabFigures({ fps, metrics }: TabReport): Record<string, string> {
  const of = (metric: Metrics[string] | undefined) => (metric ? figure(headline(metric)!) : "none");
  return {
    fps: figure(fps),
    "p99 frame ms": of(metrics.frame_ms),
    "p99 pose age ms": of(metrics.pose_age_ms),
    "seconds stalled": of(metrics.stalls),
  };
}
