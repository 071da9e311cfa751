// Follows each batch of poses from the task that made it to the frame that first shows it.

import { COMMIT, TAKE } from "./pose-marks.ts";
import { type Slice, slicesOf, tasksOf } from "./slices.ts";
import { Kind } from "./trace-ring.ts";
import type { Track } from "./track.ts";

/** One end of a journey: a mark, and the task in which it was set. */
interface Stop {
  track: Track;
  task: Slice;
  time: number;
}

export interface Channel {
  /** That of the thread which writes it, and a number if that writes several. */
  name: string;
  /** How full the ring was at each frame, up to 1. */
  fills: { time: number; fill: number }[];
  journeys: { commit: Stop; take: Stop }[];
}

type Marked = Stop & { channel: number; value: number };

/** The channels that were written in this time. */
export function channelsOf(tracks: Track[]): Channel[] {
  const tasks = tracks.map((track) => tasksOf(slicesOf(track)));
  const marked = (name: string) => tracks.flatMap((track, at) => marksIn(track, tasks[at]!, name));
  const [allCommits, allTakes] = [marked(COMMIT), marked(TAKE)];

  const written = new Map<Track, number>();
  return [...new Set(allTakes.map(({ channel }) => channel))].flatMap((number) => {
    const commits = allCommits.filter(({ channel }) => channel === number);
    const takes = allTakes.filter(({ channel }) => channel === number);
    const writer = commits[0]?.track;
    if (writer === undefined) return [];
    const count = (written.get(writer) ?? 0) + 1;
    written.set(writer, count);
    return {
      name: count === 1 ? writer.name : `${writer.name} #${count}`,
      fills: takes.map(({ time, value }) => ({ time, fill: value })),
      journeys: join(commits, takes),
    };
  });
}

function join(commits: Stop[], takes: Stop[]): Channel["journeys"] {
  let next = 0;
  return commits.flatMap((commit) => {
    while (next < takes.length && takes[next]!.time < commit.time) next++;
    // The frame that took a batch from before the first take may not have been recorded.
    return next > 0 && next < takes.length ? { commit, take: takes[next]! } : [];
  });
}

function marksIn(track: Track, tasks: Slice[], wanted: string): Marked[] {
  const marks: Marked[] = [];
  let next = 0;
  for (const { kind, name, time, a, b } of track.entries) {
    if (kind !== Kind.mark || name !== wanted) continue;
    while (next < tasks.length && tasks[next]!.end < time) next++;
    const task = tasks[next];
    if (task !== undefined && task.start <= time) marks.push({ track, task, time, channel: a, value: b });
  }
  return marks;
}

/** The mean milliseconds of each stage: to the commit, in the ring, and to the end of the frame. */
export function meanAge({ journeys }: Channel): { produce: number; wait: number; draw: number } {
  const age = { produce: 0, wait: 0, draw: 0 };
  for (const { commit, take } of journeys) {
    age.produce += (commit.time - commit.task.start) / journeys.length;
    age.wait += (take.time - commit.time) / journeys.length;
    age.draw += (take.task.end - take.time) / journeys.length;
  }
  return age;
}
