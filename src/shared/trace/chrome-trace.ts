// Tracks in the Trace Event format, which Perfetto and Chrome DevTools open.

import { type Channel, channelsOf } from "./journeys.ts";
import { LOOSE, slicesOf } from "./slices.ts";
import { Kind } from "./trace-ring.ts";
import { MAIN_TRACK, type Track } from "./track.ts";

interface TraceEvent {
  ph: string;
  name: string;
  tid: number;
  ts: number;
  dur?: number;
  id?: number;
  bp?: "e";
  args?: object;
}

/** Counters have their own, since DevTools binds an arrow to any event of its category and time. */
const CATEGORIES: Record<string, string> = { M: "__metadata", C: "skein.counter" };

const microseconds = (milliseconds: number) => Math.round(1000 * milliseconds);

export function chromeTrace(tracks: Track[]): string {
  let lastId = 0;
  const newId = () => ++lastId;
  const mainId = (tracks.find(({ name }) => name === MAIN_TRACK) ?? tracks[0])?.id ?? 0;
  const events: TraceEvent[] = [
    { ph: "M", name: "process_name", tid: mainId, ts: 0, args: { name: "Skein" } },
    ...tracks.flatMap(({ id, name }) => [
      { ph: "M", name: "thread_name", tid: id, ts: 0, args: { name } },
      { ph: "M", name: "thread_sort_index", tid: id, ts: 0, args: { sort_index: id } },
    ]),
    ...tracks.flatMap((track) => [...spanEvents(track, newId), ...counterEvents(track)]),
    ...channelsOf(tracks).flatMap((channel) => [...fillEvents(channel, mainId), ...arrows(channel, newId)]),
  ];
  // The sort is stable, so an arrow comes after the span that it is bound to.
  const lines = events
    .sort((a, b) => a.ts - b.ts)
    .map((event) => JSON.stringify({ cat: CATEGORIES[event.ph] ?? "skein", pid: 1, args: {}, ...event }));
  return `{"displayTimeUnit":"ms","traceEvents":[\n${lines.join(",\n")}\n]}\n`;
}

function spanEvents(track: Track, newId: () => number): TraceEvent[] {
  return slicesOf(track).flatMap(({ name, start, end, depth }): TraceEvent[] => {
    const event = { name, tid: track.id, ts: microseconds(start) };
    if (depth !== LOOSE) return [{ ph: "X", ...event, dur: microseconds(end) - event.ts }];
    const id = newId();
    return [
      { ph: "b", ...event, id },
      { ph: "e", ...event, id, ts: microseconds(end) },
    ];
  });
}

/** Counters belong to the process, so each bears its thread's name. JSON has no place for what is not finite. */
function counterEvents({ id, name: thread, entries }: Track): TraceEvent[] {
  return entries
    .filter(({ kind, a }) => kind === Kind.counter && Number.isFinite(a))
    .map(({ name, time, a }) => counter(`${thread}: ${name}`, id, time, a));
}

function fillEvents({ name, fills }: Channel, tid: number): TraceEvent[] {
  return fills.map(({ time, fill }) => counter(`${name}: ring fill %`, tid, time, 100 * fill));
}

function counter(name: string, tid: number, time: number, value: number): TraceEvent {
  return { ph: "C", name, tid, ts: microseconds(time), args: { value } };
}

function arrows({ journeys }: Channel, newId: () => number): TraceEvent[] {
  return journeys.flatMap(({ commit, take }): TraceEvent[] => {
    const arrow = { name: "poses", id: newId() };
    // DevTools binds an arrow only to a span's very start, but none may point back in time.
    const arrival = take.task.start > commit.task.start ? take.task.start : take.time;
    return [
      { ph: "s", ...arrow, tid: commit.track.id, ts: microseconds(commit.task.start) },
      { ph: "f", ...arrow, tid: take.track.id, ts: microseconds(arrival), bp: "e" },
    ];
  });
}
