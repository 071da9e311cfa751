import type { Drawing } from "../../../shared/load/contract.ts";
import { COUNTERS, TRENDS } from "../../../shared/load/metrics.ts";
import type { Player } from "../player.ts";
import { outline } from "../recorder.ts";
import type { Outcome, Run } from "../run.ts";
import { rounded } from "../tally.ts";
import type { Target } from "../target/target.ts";
import {
  type Capacity,
  type LoadReport,
  type Metrics,
  REPORT_FORMAT,
  REPORT_VERSION,
  type TabReport,
  type Tallied,
} from "./format.ts";
import { verdictOf } from "./verdict.ts";

interface Findings {
  run: Run;
  target: Target;
  drawing: Drawing;
  startedAt: Date;
  outcome: Outcome;
  capacity: Capacity | undefined;
}

const WORST_TABS = 10;

export function buildReport({ run, target, drawing, startedAt, outcome, capacity }: Findings): LoadReport {
  const { crowd, recorder, plan, servers } = run.parts;
  const { everyone } = crowd;
  const tabs = everyone.filter(({ kind }) => kind === "tab");
  const bots = everyone.filter(({ kind }) => kind === "bot");
  const fates = (players: Player[]) => ({
    started: players.length,
    failed: players.filter((one) => one.failure).length,
  });
  return {
    format: REPORT_FORMAT,
    version: REPORT_VERSION,
    ok: capacity ? capacity.players > 0 && !servers.hasLostOne : outcome.problems.length === 0,
    verdict: verdictOf(run, outcome, capacity),
    problems: outcome.problems,
    startedAt: startedAt.toISOString(),
    seconds: outcome.tally.seconds,
    interrupted: run.isInterrupted,
    target: {
      kind: target.kind,
      name: target.name,
      transports: Object.fromEntries(countEach(everyone.map(({ transport }) => transport))),
    },
    tabs: {
      ...fates(tabs),
      stalled: tabs.filter((tab) => stallsOf(tab) > 0).length,
      drawing,
      machines: Object.fromEntries(countEach(tabs.map(({ machine }) => machine))),
    },
    bots: fates(bots),
    metrics: inOrder(outcome.tally.summary(), plan.peak.tabs > 0 && plan.peak.bots > 0),
    thresholds: outcome.thresholds,
    generator: outcome.generator,
    capacity: capacity ?? null,
    failures: commonestFirst(countEach(everyone.map(({ failure }) => failure))),
    errors: commonestFirst(recorder.errors),
    worstTabs: tabs.sort(worseFirst).slice(0, WORST_TABS).map(describeTab),
    timeline: recorder.timeline,
    byPlayers: recorder.byPlayers.map(({ players, tally }) => ({ players, ...outline(tally) })),
  };
}

/** A metric is given for each kind of player too, where both kinds have it. */
function inOrder(metrics: Metrics, isMixed: boolean): Metrics {
  const names = Object.keys({ ...TRENDS, ...COUNTERS }).flatMap((name) => {
    const parts = [`${name}{tabs}`, `${name}{bots}`];
    return isMixed && parts.every((part) => part in metrics) ? [name, ...parts] : [name];
  });
  return Object.fromEntries(names.filter((name) => name in metrics).map((name) => [name, metrics[name]!]));
}

function stallsOf({ own }: Player): number {
  return own.counters.get("stalls") ?? 0;
}

function worseFirst(a: Player, b: Player): number {
  const p99 = ({ own }: Player, name: string) => own.trends.get(name)?.percentile(99) ?? 0;
  const delay = (tab: Player) => p99(tab, "pose_age_ms") + p99(tab, "frame_ms");
  const failed = ({ failure }: Player) => Number(failure !== undefined);
  return failed(b) - failed(a) || stallsOf(b) - stallsOf(a) || delay(b) - delay(a);
}

function describeTab({ index, machine, title, failure, own }: Player): TabReport {
  const frameMs = own.trends.get("frame_ms");
  const fps = rounded((frameMs?.count ?? 0) / Math.max(1, own.seconds));
  return { index, machine, title, fps, failure: failure ?? null, metrics: own.summary() };
}

function countEach(texts: (string | undefined)[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const text of texts) if (text) counts.set(text, (counts.get(text) ?? 0) + 1);
  return counts;
}

function commonestFirst(counts: Map<string, number>): Tallied[] {
  return Array.from(counts, ([message, count]) => ({ message, count })).sort((a, b) => b.count - a.count);
}
