// A lane for each thread and for the GPU, with what each spends its time on.

import { gpuFramesOf } from "../../../shared/trace/gpu-frames.ts";
import { busyMs, type Slice, slicesOf, totalsOf } from "../../../shared/trace/slices.ts";
import { GPU_TRACK, type Track } from "../../../shared/trace/track.ts";
import { element } from "../../dom.ts";
import { Lane } from "./lane.ts";
import { colorOf, headings, inMs, ONE_LINE, ROWS } from "./looks.ts";

/** The lanes show from `from` to `to`. Figures are means from `since` to `to`. */
interface Times {
  since: number;
  from: number;
  to: number;
}

const PASSES_LISTED = 6;
const ALARMING_SHARE = 0.8;

export class Lanes {
  readonly element = element("div", ROWS);
  private readonly lanes = new Map<number, Lane>();

  /** Returns the GPU's mean time a frame, if it is known. */
  show(tracks: Track[], times: Times): number | undefined {
    const { since, from, to } = times;
    const threads = tracks.filter(({ name }) => name !== GPU_TRACK);
    const gpu = tracks.find(({ name }) => name === GPU_TRACK);
    for (const id of this.lanes.keys()) if (!tracks.some((track) => track.id === id)) this.lanes.delete(id);

    const rows = headings("Thread", `The last ${inMs(to - from)}`, "Busy, and mostly in");
    for (const track of threads) {
      const slices = slicesOf(track);
      const share = busyMs(slices, since, to) / (to - since);
      const lane = this.laneOf(track);
      lane.paint(slices, times);
      lane.label(`${Math.round(100 * share)}%`, totalsOf(slices)[0]?.name, share > ALARMING_SHARE);
      rows.push(...lane.cells);
    }
    const passes = gpu && slicesOf(gpu);
    const gpuMs = passes && this.addGpu(rows, gpu, passes);
    this.element.replaceChildren(...rows);
    return gpuMs;
  }

  private addGpu(rows: HTMLElement[], track: Track, passes: Slice[]): number | undefined {
    const { means, last } = gpuFramesOf(passes);
    if (last === undefined) return undefined;
    const milliseconds = means.reduce((sum, { selfMs }) => sum + selfMs, 0);
    const legend = means
      .slice(0, PASSES_LISTED)
      .map(({ name, selfMs }) =>
        element("span", `color:${colorOf(name)};${ONE_LINE}`, `${name} ${inMs(selfMs)}`),
      );
    const lane = this.laneOf(track);
    lane.paint(passes, last);
    lane.label(inMs(milliseconds));
    rows.push(
      ...headings("", "The passes of one frame", ""),
      ...lane.cells,
      element("div", "grid-column:2/4;display:flex;flex-wrap:wrap;gap:0 10px;font-size:10px", ...legend),
    );
    return milliseconds;
  }

  private laneOf({ id, name }: Track): Lane {
    if (!this.lanes.has(id)) this.lanes.set(id, new Lane(name));
    return this.lanes.get(id)!;
  }
}
