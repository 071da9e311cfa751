import { figure } from "../wording.ts";
import type { Metrics } from "./format.ts";

/** The one figure by which runs are compared: a trend's p99, or a counter's total. */
export function headline(metric: Metrics[string] | undefined): number | undefined {
  return metric && ("p99" in metric ? metric.p99 : metric.count);
}

/** Such as `+12%`. Empty if either run lacks the metric. */
export function change(now: number | undefined, before: number | undefined): string {
  if (now === undefined || before === undefined) return "";
  if (before === 0) return now === 0 ? "0%" : `+${figure(now)}`;
  const percent = Math.round((100 * (now - before)) / before);
  return `${percent > 0 ? "+" : ""}${percent || 0}%`;
}
