// A thread's spans, nested.

import { Kind } from "./trace-ring.ts";
import type { Track } from "./track.ts";

export interface Slice {
  name: string;
  start: number;
  end: number;
  depth: number;
  /** Its time less that of the slices inside it. */
  selfMs: number;
}

/** The depth of a span that outlasts the one it began in, as one around an `await` does. It is not busy time. */
export const LOOSE = -1;
/** Far below any clock's resolution, and far above the rounding of a start plus a duration. */
const ROUNDING_MS = 1e-5;

/** In order of their starts, outer ones first. */
export function slicesOf({ entries }: Track): Slice[] {
  const slices = entries
    .filter(({ kind }) => kind === Kind.span)
    .map(({ name, time, a }) => ({ name, start: time, end: time + a, depth: 0, selfMs: a }))
    // Of two that a coarse clock makes equal, the outer was written last.
    .reverse()
    .sort((a, b) => a.start - b.start || b.end - a.end);

  const open: Slice[] = [];
  for (const slice of slices) {
    while (open.length > 0 && open.at(-1)!.end <= slice.start + ROUNDING_MS) open.pop();
    const parent = open.at(-1);
    if (parent !== undefined && slice.end > parent.end + ROUNDING_MS) slice.depth = LOOSE;
    else {
      if (parent !== undefined) parent.selfMs -= slice.end - slice.start;
      slice.depth = open.push(slice) - 1;
    }
  }
  return slices;
}

/** The outermost slices: each is one turn of the thread. */
export const tasksOf = (slices: Slice[]): Slice[] => slices.filter(({ depth }) => depth === 0);

export function busyMs(slices: Slice[], from: number, to: number): number {
  const overlap = ({ start, end }: Slice) => Math.max(0, Math.min(end, to) - Math.max(start, from));
  return tasksOf(slices).reduce((sum, task) => sum + overlap(task), 0);
}

/** Each name's own time and how often it came, the largest first. */
export function totalsOf(slices: Slice[]): { name: string; selfMs: number; count: number }[] {
  const totals = new Map<string, { name: string; selfMs: number; count: number }>();
  for (const { name, selfMs, depth } of slices) {
    if (depth === LOOSE) continue;
    const total = totals.get(name) ?? { name, selfMs: 0, count: 0 };
    total.selfMs += selfMs;
    total.count++;
    totals.set(name, total);
  }
  return [...totals.values()].sort((a, b) => b.selfMs - a.selfMs);
}
