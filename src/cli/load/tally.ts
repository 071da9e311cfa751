import { createHistogram, type RecordableHistogram } from "node:perf_hooks";

/** HdrHistogram counts whole numbers from 1, so samples are scaled and shifted. */
const UNITS = 1000;
const HIGHEST = 2 ** 44;

export interface TrendSummary {
  count: number;
  min: number;
  mean: number;
  p50: number;
  p90: number;
  p95: number;
  p99: number;
  max: number;
}

export interface CounterSummary {
  count: number;
  /** For a second. */
  rate: number;
}

/** Every player's samples of one metric, in one histogram. */
class Distribution {
  count = 0;
  min = Infinity;
  max = -Infinity;
  private sum = 0;
  private readonly histogram: RecordableHistogram;

  constructor(figures: number) {
    this.histogram = createHistogram({ highest: HIGHEST, figures });
  }

  get mean(): number {
    return this.sum / this.count;
  }

  add(value: number): void {
    this.count++;
    this.sum += value;
    this.min = Math.min(this.min, value);
    this.max = Math.max(this.max, value);
    this.histogram.record(Math.min(HIGHEST, 1 + Math.max(0, Math.round(UNITS * value))));
  }

  percentile(percent: number): number {
    return Math.max(this.min, Math.min(this.max, (this.histogram.percentile(percent) - 1) / UNITS));
  }

  summary(): TrendSummary {
    const at = (percent: number) => rounded(this.percentile(percent));
    const [min, mean, max] = [rounded(this.min), rounded(this.mean), rounded(this.max)];
    return { count: this.count, min, mean, p50: at(50), p90: at(90), p95: at(95), p99: at(99), max };
  }
}

/** The metrics of some stretch of a run, by name. A metric that nothing reported is absent. */
export class Tally {
  seconds = 0;
  readonly trends = new Map<string, Distribution>();
  readonly counters = new Map<string, number>();

  /** Percentiles are right to this many significant figures. */
  constructor(private readonly figures: number) {}

  sample(name: string, values: readonly number[]): void {
    for (const value of values) {
      if (!Number.isFinite(value)) continue;
      if (!this.trends.has(name)) this.trends.set(name, new Distribution(this.figures));
      this.trends.get(name)!.add(value);
    }
  }

  count(name: string, amount: number): void {
    this.counters.set(name, (this.counters.get(name) ?? 0) + amount);
  }

  rate(name: string): number {
    return (this.counters.get(name) ?? 0) / Math.max(1, this.seconds);
  }

  summary(): Record<string, TrendSummary | CounterSummary> {
    return Object.fromEntries([
      ...Array.from(this.trends, ([name, trend]) => [name, trend.summary()]),
      ...Array.from(this.counters, ([name, count]) => [name, { count, rate: rounded(this.rate(name)) }]),
    ]);
  }
}

export function rounded(value: number): number {
  return Math.round(UNITS * value) / UNITS;
}
