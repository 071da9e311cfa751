import type { RelayLinkStats } from "../lockstep/messages.ts";
import type { ZoneStats, ZoneStatus } from "../net-contract.ts";
import { STEP_SECONDS } from "../physics/contract.ts";
import type { SimulationStatus } from "../simulation/contract.ts";
import type { Reading } from "./contract.ts";
import type { Counter, Trend } from "./metrics.ts";

/** Out of step with the ticks of 50 ms, so that samples fall on every part of one. */
export const POSE_SAMPLE_MS = 41;
/** A player whose state is this old has failed, whatever its connection says. */
const STALE_MS = 5000;
const TRIES_TO_JOIN = 3;
const MOST_ERRORS = 20;
const MOST_MESSAGES = 256;
const LONGEST_ERROR = 500;

/** What one player, a tab or a bot, notes between two readings. Times are on that player's clock. */
export class Logbook {
  private reading: Reading = { hasJoined: false, samples: {}, counts: {}, errors: [] };
  private messages: unknown[] = [];
  private readonly totals = new Map<string, number>();
  private lastError = "The connection failed.";
  private freshAt = 0;
  private nextPoseSample = 0;
  private step = { number: -1, seenAt: 0 };

  constructor(private readonly startedAt: number) {}

  get hasJoined(): boolean {
    return this.reading.hasJoined;
  }

  join(now: number): void {
    if (this.hasJoined) return;
    this.reading.hasJoined = true;
    this.sample("join_ms", now - this.startedAt);
  }

  sample(name: Trend, value: number): void {
    this.reading.samples[name] ??= [];
    this.reading.samples[name].push(Math.round(1000 * value) / 1000);
  }

  count(name: Counter, amount: number): void {
    this.reading.counts[name] = (this.reading.counts[name] ?? 0) + amount;
  }

  error(text: string): void {
    this.lastError = text.slice(0, LONGEST_ERROR);
    this.count("errors", 1);
    if (this.reading.errors.length < MOST_ERRORS) this.reading.errors.push(this.lastError);
  }

  fail(reason = this.lastError): void {
    this.reading.failure ??= reason.slice(0, LONGEST_ERROR);
  }

  /**
   * The player now has the state that was true at `freshAt`. Age is sampled on a fixed schedule, and each moment
   * since the last call gets the age of what the player had then: a stall makes more bad samples, not fewer.
   */
  notePoses(now: number, freshAt: number): void {
    if (this.freshAt === 0) this.nextPoseSample = now;
    else {
      for (; this.nextPoseSample <= now; this.nextPoseSample += POSE_SAMPLE_MS) {
        this.sample("pose_age_ms", Math.max(0, this.nextPoseSample - this.freshAt));
      }
      if (now - this.freshAt > STALE_MS) this.fail(`Its poses were over ${STALE_MS / 1000} seconds old.`);
    }
    this.freshAt = freshAt;
  }

  /** Time has passed, and the player has no newer state. */
  noteWait(now: number): void {
    this.notePoses(now, this.freshAt);
  }

  /** A lockstep peer's state is as old as its last step, and as the steps that it has yet to play. */
  noteStep(now: number, number: number, stepsBehind: number): void {
    if (number !== this.step.number) this.step = { number, seenAt: now };
    this.notePoses(now, this.step.seenAt - 1000 * STEP_SECONDS * stepsBehind);
  }

  /** Call after `error` has heard the status's own. */
  noteLink({ state, failures, transport }: Pick<ZoneStatus, "state" | "failures" | "transport">): void {
    this.reading.transport = transport ?? this.reading.transport;
    if (state === "reconnecting" && (this.hasJoined || failures >= TRIES_TO_JOIN)) this.fail();
  }

  /** `source` tells the zones of one page apart. */
  noteZone(source: number, stats: ZoneStats, now: number): void {
    const growth = (name: string, total: number) => this.growth(`${source} ${name}`, total);
    const arrived = growth("datagrams", stats.datagrams);
    const lost = Math.max(0, growth("lost", stats.lost));
    this.noteBytes(`zone ${source}`, stats.bytes, now);
    if (stats.roundTripMs === null) return;
    this.sample("round_trip_ms", stats.roundTripMs);
    // The zone sends in every tick, so a second of silence is a second of loss.
    this.sample("loss_percent", arrived === 0 ? 100 : (100 * lost) / (arrived + lost));
  }

  noteRelay(source: number, { bytes, roundTripMs }: RelayLinkStats, now: number): void {
    this.noteBytes(`relay ${source}`, bytes, now);
    if (roundTripMs !== null) this.sample("round_trip_ms", roundTripMs);
  }

  private noteBytes(source: string, total: number, now: number): void {
    const isFirst = !this.totals.has(`${source} time`);
    const bytes = this.growth(`${source} bytes`, total);
    const elapsed = this.growth(`${source} time`, now);
    if (!isFirst && elapsed > 0) this.sample("bytes_per_second", (1000 * bytes) / elapsed);
  }

  noteGame(source: number, { checksFailed }: SimulationStatus, inputDelayMs: number): void {
    this.count("mismatches", this.growth(`${source} mismatches`, checksFailed));
    if (inputDelayMs > 0) this.sample("input_delay_ms", inputDelayMs);
  }

  /** By how much a running total has grown since it was last given. */
  growth(key: string, total: number): number {
    const before = this.totals.get(key) ?? 0;
    this.totals.set(key, total);
    return total - before;
  }

  /** Only the newest are kept, for a script that never asks. */
  keepMessage(message: unknown): void {
    if (this.messages.push(message) > MOST_MESSAGES) this.messages.shift();
  }

  takeMessages(): unknown[] {
    return this.messages.splice(0);
  }

  take(): Reading {
    this.count("errors", 0);
    const { reading } = this;
    this.reading = { ...reading, samples: {}, counts: {}, errors: [] };
    return reading;
  }
}
