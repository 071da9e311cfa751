// A lane for each thread and for the GPU, with what each spends its time on.

import { gpuFramesOf } from "../../../shared/trace/gpu-frames.ts";
import { busyMs, LOOSE, type Slice, slicesOf, totalsOf } from "../../../shared/trace/slices.ts";
import { GPU_TRACK, type Track } from "../../../shared/trace/track.ts";
import { element } from "../../dom.ts";
import { ALARM, colorOf, DIM, headings, inMs, ONE_LINE, ROWS } from "./looks.ts";

/** The lanes show from `from` to `to`. Figures are means from `since` to `to`. */
export interface Times {
  since: number;
  from: number;
  to: number;
}

const WIDTH = 320;
const ROW_HEIGHT = 11;
const DEPTHS = 3;
const PASSES_LISTED = 6;
const ALARMING_SHARE = 0.8;

export class Lanes {
  readonly element = element("div", ROWS);
  private readonly lanes = new Map<number, Lane>();

  /** Returns the GPU's mean time a frame, if it is known. */
  show(tracks: Track[], times: Times): number | undefined {
    const { since, from, to } = times;
    const threads = tracks.filter(({ name }) => !name.startsWith(GPU_TRACK));
    const gpu = tracks.find(({ name }) => name === GPU_TRACK);
    for (const id of this.lanes.keys()) if (!tracks.some((track) => track.id === id)) this.lanes.delete(id);

    const rows = headings("Thread", `The last ${inMs(to - from)}`, "Busy, and mostly in");
    for (const track of threads) {
      const slices = slicesOf(track);
      const share = busyMs(slices, since, to) / (to - since);
      const figure = element(
        "b",
        share > ALARMING_SHARE ? `color:${ALARM}` : "",
        `${Math.round(100 * share)}% `,
      );
      rows.push(...this.row(track, slices, times, figure, totalsOf(slices)[0]?.name));
    }
    const passes = gpu && slicesOf(gpu);
    const gpuMs = passes && this.addGpu(rows, gpu, passes, times);
    this.element.replaceChildren(...rows);
    return gpuMs;
  }

  private addGpu(rows: HTMLElement[], track: Track, passes: Slice[], times: Times): number | undefined {
    const { means, last } = gpuFramesOf(passes);
    if (last === undefined) return undefined;
    const milliseconds = means.reduce((sum, { selfMs }) => sum + selfMs, 0);
    const legend = means
      .slice(0, PASSES_LISTED)
      .map(({ name, selfMs }) =>
        element("span", `color:${colorOf(name)};${ONE_LINE}`, `${name} ${inMs(selfMs)}`),
      );
    rows.push(
      ...headings("", "The passes of one frame", ""),
      ...this.row(
        track,
        passes,
        { ...times, ...last },
        element("b", "", `${inMs(milliseconds)} `),
        "a frame",
      ),
      element("div", "grid-column:2/4;display:flex;flex-wrap:wrap;gap:0 10px;font-size:10px", ...legend),
    );
    return milliseconds;
  }

  private row({ id, name }: Track, slices: Slice[], times: Times, figure: Node, note = ""): HTMLElement[] {
    const lane = this.lanes.get(id) ?? new Lane();
    this.lanes.set(id, lane);
    lane.paint(slices, times);
    return [
      element("b", ONE_LINE, name),
      lane.canvas,
      element("div", ONE_LINE, figure, element("span", DIM, note)),
    ];
  }
}

class Lane {
  readonly canvas = element(
    "canvas",
    `position:static;display:block;width:100%;height:${DEPTHS * ROW_HEIGHT}px;border-radius:3px;background:#ffffff0d`,
  );
  // In memory, so that the HUD takes no GPU time from what it measures.
  private readonly context = this.canvas.getContext("2d", { willReadFrequently: true })!;

  paint(slices: Slice[], { from, to }: Times): void {
    const { canvas, context } = this;
    canvas.width = WIDTH * devicePixelRatio;
    canvas.height = DEPTHS * ROW_HEIGHT * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "9px system-ui, sans-serif";

    const shown = slices.filter(({ depth, end }) => depth !== LOOSE && depth < DEPTHS && end >= from);
    const xOf = (time: number) => (WIDTH * Math.max(0, time - from)) / (to - from);
    const paintedTo = new Array<number>(DEPTHS).fill(-1);
    for (const { name, start, end, depth } of shown) {
      // Thousands of packets may share a few pixels.
      if (xOf(end) <= paintedTo[depth]!) continue;
      const [x, y, width] = [xOf(start), depth * ROW_HEIGHT, Math.max(1, xOf(end) - xOf(start) - 0.5)];
      paintedTo[depth] = x + width;
      context.fillStyle = colorOf(name);
      context.fillRect(x, y, width, ROW_HEIGHT - 1);
      context.fillStyle = "#10141c";
      if (width > 16 && context.measureText(name).width < width - 3) context.fillText(name, x + 2, y + 8);
    }

    canvas.onpointermove = ({ offsetX, offsetY }) => {
      const [x, row] = [(WIDTH * offsetX) / canvas.clientWidth, Math.floor(offsetY / ROW_HEIGHT)];
      const hit = shown.find(
        ({ start, end, depth }) => depth === row && xOf(start) - 1 <= x && x <= xOf(end) + 1,
      );
      canvas.title = hit ? `${hit.name}: ${inMs(hit.end - hit.start)}` : "";
    };
  }
}
