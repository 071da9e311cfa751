import type { Reading } from "../../shared/load/contract.ts";
import type { Counter, Trend } from "../../shared/load/metrics.ts";
import type { Counts } from "./plan.ts";
import type { Moment } from "./report/format.ts";
import type { PlayerKind } from "./scenario.ts";
import { rounded, Tally } from "./tally.ts";

/** These count while players join, too. */
const ALWAYS_COUNTED: ReadonlySet<string> = new Set(["join_ms", "failed", "errors", "mismatches"]);
const MOST_MOMENTS = 600;
const MOST_ERROR_TEXTS = 100;
const OTHER_ERRORS = "(other errors)";

/** Sorts all that a run measures: into what is judged, over time, and by the number of players. */
export class Recorder {
  /** False while players join and settle. */
  isMeasuring = false;
  /** What thresholds judge: the run, or a search's present trial. */
  judged = new Tally(3);
  /** For a run that ends before it has measured. */
  readonly whole = new Tally(3);
  readonly timeline: Moment[] = [];
  /** Each is named by the most players that it had. */
  private readonly levels = new Map<number, { players: number; tally: Tally }>();
  readonly errors = new Map<string, number>();
  /** The last whole second. */
  latest = new Tally(2);
  private second = new Tally(2);
  private moment = new Tally(2);
  private readonly secondsPerMoment: number;
  /** This second's samples wait for its end, which says how many players there were. */
  private readonly unsorted: [Trend, readonly number[]][] = [];

  /** Counts of players are grouped into levels of this width. */
  constructor(
    expectedSeconds: number,
    private readonly levelWidth: number,
  ) {
    this.secondsPerMoment = Math.ceil(expectedSeconds / MOST_MOMENTS);
  }

  /** Fewest first. */
  get byPlayers(): { players: number; tally: Tally }[] {
    return [...this.levels.values()].sort((a, b) => a.players - b.players);
  }

  counts(name: Trend | Counter): boolean {
    return this.isMeasuring || ALWAYS_COUNTED.has(name);
  }

  take(
    kind: PlayerKind | undefined,
    { samples, counts, errors }: Pick<Reading, "samples" | "counts" | "errors">,
  ): void {
    for (const [name, values] of Object.entries(samples)) this.sample(name as Trend, values, kind);
    for (const [name, amount] of Object.entries(counts)) this.count(name as Counter, amount, kind);
    for (const text of errors) {
      const key = this.errors.has(text) || this.errors.size < MOST_ERROR_TEXTS ? text : OTHER_ERRORS;
      this.errors.set(key, (this.errors.get(key) ?? 0) + 1);
    }
  }

  sample(name: Trend, values: readonly number[], kind?: PlayerKind): void {
    this.eachTally(name, kind, (tally, key) => tally.sample(key, values));
    if (this.isMeasuring) this.unsorted.push([name, values]);
  }

  count(name: Counter, amount: number, kind?: PlayerKind): void {
    this.eachTally(name, kind, (tally, key) => tally.count(key, amount));
  }

  endSecond(playing: Counts): void {
    const { moment, whole } = this;
    whole.seconds++;
    if (this.isMeasuring) {
      this.judged.seconds++;
      this.sortByLevel(playing.tabs + playing.bots);
    }
    this.latest = this.second;
    this.second = new Tally(2);
    if (++moment.seconds < this.secondsPerMoment) return;
    this.timeline.push({
      seconds: whole.seconds,
      ...playing,
      measured: this.isMeasuring,
      ...outline(moment),
    });
    this.moment = new Tally(2);
  }

  private eachTally(
    name: Trend | Counter,
    kind: PlayerKind | undefined,
    add: (tally: Tally, key: string) => void,
  ) {
    add(this.second, name);
    add(this.moment, name);
    for (const tally of this.counts(name) ? [this.whole, this.judged] : [this.whole]) {
      add(tally, name);
      if (kind !== undefined) add(tally, `${name}{${kind}s}`);
    }
  }

  private sortByLevel(players: number): void {
    const unsorted = this.unsorted.splice(0);
    if (players === 0) return;
    const key = Math.ceil(players / this.levelWidth);
    const level = this.levels.get(key) ?? { players, tally: new Tally(2) };
    level.players = Math.max(level.players, players);
    this.levels.set(key, level);
    for (const [name, values] of unsorted) level.tally.sample(name, values);
  }
}

/** The little of a tally that charts need. */
export function outline(tally: Tally): Pick<Moment, "metrics"> {
  const metrics: Moment["metrics"] = {};
  for (const [name, trend] of tally.trends) {
    metrics[name] = { p50: rounded(trend.percentile(50)), p99: rounded(trend.percentile(99)) };
  }
  for (const [name, count] of tally.counters) metrics[name] = { count };
  return { metrics };
}
