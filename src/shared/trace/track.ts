// What has been read from trace rings, as plain data.

import { Kind, type TraceReader } from "./trace-ring.ts";

interface Entry {
  kind: Kind;
  name: string;
  time: number;
  a: number;
  b: number;
}

/** The entries of one thread, or of the GPU, in the order in which they were written. */
export interface Track {
  id: number;
  name: string;
  entries: Entry[];
}

export const MAIN_TRACK = "main";
export const GPU_TRACK = "GPU";

export function readEntries(reader: TraceReader, into: Entry[] = []): Entry[] {
  reader.read((kind, name, time, a, b) => into.push({ kind, name, time, a, b }));
  return into;
}

export const endOf = ({ kind, time, a }: Entry): number => (kind === Kind.span ? time + a : time);

/** All that touches the time from `from` to `to`. */
export function between(track: Track, from: number, to: number): Track {
  return { ...track, entries: track.entries.filter((entry) => endOf(entry) >= from && entry.time <= to) };
}
