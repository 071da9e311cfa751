import { closest } from "fastest-levenshtein";
import { SkeinError } from "../../shared/errors.ts";
import { COUNTERS, TRENDS } from "../../shared/load/metrics.ts";
import { rounded, type Tally } from "./tally.ts";

const COMPARISONS = {
  "<": (value: number, limit: number) => value < limit,
  "<=": (value: number, limit: number) => value <= limit,
  ">": (value: number, limit: number) => value > limit,
  ">=": (value: number, limit: number) => value >= limit,
  "==": (value: number, limit: number) => value === limit,
  "!=": (value: number, limit: number) => value !== limit,
};
const FORM = /^([\w-]+)(?:\{([^}]*)\})?(?:\.([\w.()]*))?\s*(<=|>=|==|!=|<|>)\s*(\S+)$/;
const NAMES = [...Object.keys(TRENDS), ...Object.keys(COUNTERS)];
const VALID_NAMES = `The metrics are ${NAMES.join(", ")}.`;

export interface Threshold {
  expr: string;
  /** Without `{tabs}` or `{bots}`. */
  metric: string;
  /** With it. */
  key: string;
  statistic: string;
  comparison: keyof typeof COMPARISONS;
  limit: number;
}

export interface ThresholdResult {
  expr: string;
  ok: boolean;
  /** Null if there were no samples. */
  value: number | null;
}

export function parseThreshold(expr: string): Threshold {
  const refuse = (problem: string, fix: string) =>
    new SkeinError("bad-argument", `The threshold "${expr}" ${problem}.`, fix);
  const [, metric, group, given, comparison, limit] = FORM.exec(expr.trim()) ?? [];
  if (metric === undefined) {
    throw refuse("cannot be read", `Write it like "frame_ms.p99<20", in quotes. ${VALID_NAMES}`);
  }
  if (!NAMES.includes(metric)) {
    throw refuse(`names no metric; the nearest is ${closest(metric, NAMES)}`, VALID_NAMES);
  }
  if (group !== undefined && group !== "tabs" && group !== "bots") {
    throw refuse(`names the group "${group}"`, "Use {tabs} or {bots}, or leave it out for both.");
  }
  const isCounter = Object.hasOwn(COUNTERS, metric);
  const statistic = given ?? (isCounter ? "count" : "");
  if (
    !(isCounter ? /^(count|rate)$/ : /^(count|min|mean|max|p(?!0+(\.0+)?$)\d\d?(\.\d+)?)$/).test(statistic)
  ) {
    const valid = isCounter
      ? "count or rate"
      : "min, mean, max, count, or a percentile such as p50, p99 or p99.9";
    throw refuse(
      statistic ? `asks for "${statistic}"` : "names no statistic",
      `After "${metric}." put ${valid}.`,
    );
  }
  if (!Number.isFinite(Number(limit)))
    throw refuse(`ends in "${limit}"`, "Give a plain number, with no unit.");
  const key = group === undefined ? metric : `${metric}{${group}}`;
  return {
    expr,
    metric,
    key,
    statistic,
    comparison: comparison as Threshold["comparison"],
    limit: Number(limit),
  };
}

export function judge(threshold: Threshold, tally: Tally): ThresholdResult {
  const { expr, comparison, limit } = threshold;
  const value = measure(threshold, tally);
  if (value === undefined) return { expr, ok: false, value: null };
  return { expr, ok: COMPARISONS[comparison](value, limit), value: rounded(value) };
}

function measure({ key, statistic }: Threshold, tally: Tally): number | undefined {
  if (tally.counters.has(key)) return statistic === "rate" ? tally.rate(key) : tally.counters.get(key);
  const trend = tally.trends.get(key);
  if (statistic.startsWith("p")) return trend?.percentile(Number(statistic.slice(1)));
  return trend?.[statistic as "count" | "min" | "mean" | "max"];
}
