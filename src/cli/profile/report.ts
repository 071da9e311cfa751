// Which thread is to blame, and for what.

import type { RerunResult } from "../../shared/capture/rerun.ts";
import { gpuFramesOf } from "../../shared/trace/gpu-frames.ts";
import { channelsOf, meanAge } from "../../shared/trace/journeys.ts";
import { busyMs, slicesOf, tasksOf, totalsOf } from "../../shared/trace/slices.ts";
import { GPU_TRACK, MAIN_TRACK, type Track } from "../../shared/trace/track.ts";
import { labelled, printable } from "../output.ts";
import { type FunctionTime, functionTimes } from "./cpu-profile.ts";
import type { Recording } from "./recording.ts";

interface ThreadReport {
  name: string;
  busyPercent: number;
  longestTaskMs: number;
  functions: FunctionTime[];
  spans: { name: string; selfMs: number; count: number }[];
}

export interface Report {
  seconds: number;
  /** The busiest first. */
  threads: ThreadReport[];
  files: string[];
  rerun?: RerunResult;
}

const LISTED = 10;
const SPANS_SHOWN = 3;
const PASSES_SHOWN = 4;
const SLOW_FPS = 25;
const IDLE_PERCENT = 30;
const rounded = (number: number) => Number(number.toFixed(2));

export function reportOn(recording: Recording, files: string[]): Report {
  const { from, to, tracks, rerun } = recording;
  const threads = tracks
    .filter(({ name }) => name !== GPU_TRACK)
    .map((track) => reportOnThread(track, recording));
  threads.sort((a, b) => b.busyPercent - a.busyPercent);
  return { seconds: rounded((to - from) / 1000), threads, files, rerun };
}

function reportOnThread(track: Track, { from, to, profiles }: Recording): ThreadReport {
  const slices = slicesOf(track);
  const profile = profiles.get(track.name);
  const functions = profile ? functionTimes(profile) : [];
  // Samples also see what no span covers, such as a page's own timers.
  const busy = profile ? functions.reduce((sum, { selfMs }) => sum + selfMs, 0) : busyMs(slices, from, to);
  const elapsed = Math.max(to - from, profile ? (profile.endTime - profile.startTime) / 1000 : 0);
  const top = <Row extends { selfMs: number }>(rows: Row[]) =>
    rows.slice(0, LISTED).map((row) => ({ ...row, selfMs: rounded(row.selfMs) }));
  return {
    name: track.name,
    busyPercent: rounded(Math.min(100, (100 * busy) / elapsed)),
    longestTaskMs: rounded(tasksOf(slices).reduce((most, { start, end }) => Math.max(most, end - start), 0)),
    functions: top(functions),
    spans: top(totalsOf(slices)),
  };
}

export function forPeople({ seconds, threads, files, rerun }: Report, { tracks }: Recording): string[] {
  const busiest = threads[0];
  const lines = [
    ...(busiest
      ? [verdict(busiest, threads.length, seconds), "", ...threadTable(threads), ...functionTable(busiest)]
      : []),
    ...(rerun ? [] : drawing(tracks, threads, seconds)),
    ...ageTable(tracks),
    ...(rerun ? ["", checksumVerdict(rerun)] : []),
    "",
    `Wrote ${files.join(", ")}.`,
    "Open the trace in ui.perfetto.dev, and a .cpuprofile in Chrome DevTools.",
  ];
  return lines.map(printable);
}

function verdict(
  { name, busyPercent, functions: [top] }: ThreadReport,
  count: number,
  seconds: number,
): string {
  const blame = top ? `, above all in ${top.name}${top.source && ` (${top.source})`}` : "";
  const subject = count > 1 ? `The busiest thread is ${name}:` : `${name} was`;
  return `${subject} busy ${busyPercent.toFixed(1)}% of ${seconds.toFixed(1)} s${blame}.`;
}

function threadTable(threads: ThreadReport[]): string[] {
  const rows = threads.map(({ name, busyPercent, longestTaskMs, spans }): [string, string] => {
    const most = spans.slice(0, SPANS_SHOWN).map(({ name, selfMs }) => `${name} ${inMs(selfMs)}`);
    return [
      name,
      `${`${busyPercent.toFixed(1)}%`.padStart(6)}  ${inMs(longestTaskMs).padStart(12)}  ${most.join(", ")}`,
    ];
  });
  return labelled([["Thread", "  Busy  Longest task  Spans"], ...rows]);
}

function functionTable({ name, functions }: ThreadReport): string[] {
  if (functions.length === 0) return [];
  const rows = functions.map(({ name, source, selfMs }): [string, string] => [
    `${inMs(selfMs).padStart(9)}  ${name}`,
    source,
  ]);
  return ["", `Top functions of ${name}, by their own time:`, ...labelled(rows)];
}

function drawing(tracks: Track[], threads: ThreadReport[], seconds: number): string[] {
  const main = tracks.find(({ name }) => name === MAIN_TRACK);
  if (main === undefined) return [];
  const fps = main.entries.filter(({ name }) => name === "drain").length / seconds;
  const gpu = tracks.find(({ name }) => name === GPU_TRACK);
  const passes = gpu ? gpuFramesOf(slicesOf(gpu)).means : [];
  const isWaiting =
    fps < SLOW_FPS && threads.find(({ name }) => name === MAIN_TRACK)!.busyPercent < IDLE_PERCENT;
  const why = isWaiting ? " Main mostly waited, so the GPU or the browser is the limit." : "";
  const shown = passes.slice(0, PASSES_SHOWN).map(({ name, selfMs }) => `${name} ${inMs(selfMs)}`);
  return [
    "",
    `It drew ${fps.toFixed(1)} frames a second.${why}`,
    ...(gpu ? [`  GPU, a frame: ${shown.join(", ")}`] : []),
  ];
}

function ageTable(tracks: Track[]): string[] {
  const rows = channelsOf(tracks)
    .filter(({ journeys }) => journeys.length > 0)
    .map((channel): [string, string] => {
      const { produce, wait, draw } = meanAge(channel);
      return [channel.name, `${inMs(produce)} to make, ${inMs(wait)} in the ring, ${inMs(draw)} to draw`];
    });
  return rows.length === 0 ? [] : ["", "The mean age of a pose:", ...labelled(rows)];
}

function checksumVerdict({ events, seconds, checksum, expected, matched, partedBy }: RerunResult): string {
  const hex = (number: number) => (number >>> 0).toString(16).padStart(8, "0");
  const played = `${events.toLocaleString("en")} events of ${seconds.toFixed(1)} s gave the checksum ${hex(checksum)}`;
  if (expected === null) return `${played}. The capture has none to compare it with.`;
  if (matched) return `${played}, as in the original run.`;
  const when = partedBy === null ? "" : ` They had parted by ${partedBy.toFixed(2)} s.`;
  return `${played}, which differs from the original run's ${hex(expected)}.${when}`;
}

const inMs = (milliseconds: number) => `${milliseconds.toFixed(milliseconds < 100 ? 1 : 0)} ms`;
