import { type Slice, tasksOf, totalsOf } from "./slices.ts";

const GAP_MS = 1e-3;

interface GpuFrames {
  /** Each pass's own time in a frame, the largest first. */
  means: { name: string; selfMs: number }[];
  last: { from: number; to: number } | undefined;
}

/** A frame's passes lie end to end, so each gap starts another frame. */
export function gpuFramesOf(passes: Slice[]): GpuFrames {
  const outer = tasksOf(passes);
  const firsts = outer.filter(({ start }, at) => at === 0 || start > outer[at - 1]!.end + GAP_MS);
  return {
    means: totalsOf(passes).map(({ name, selfMs }) => ({ name, selfMs: selfMs / firsts.length })),
    last: outer.length === 0 ? undefined : { from: firsts.at(-1)!.start, to: outer.at(-1)!.end },
  };
}
