import { LOOSE, type Slice } from "../../../shared/trace/slices.ts";
import { element } from "../../dom.ts";
import { ALARM, colorOf, inMs, ONE_LINE } from "./looks.ts";

const WIDTH = 320;
const ROW_HEIGHT = 11;
const DEPTHS = 3;
const HEIGHT = DEPTHS * ROW_HEIGHT;

/** One track's spans along time, between its name and a figure. */
export class Lane {
  /** A row of `ROWS`. */
  readonly cells: HTMLElement[];
  private readonly figure = element("b", "");
  private readonly note = element("span", "");
  private readonly canvas = element(
    "canvas",
    `position:static;display:block;width:100%;height:${HEIGHT}px;border-radius:3px;background:#ffffff0d`,
  );
  // In memory, so that the HUD takes no GPU time from what it measures.
  private readonly context = this.canvas.getContext("2d", { willReadFrequently: true })!;

  constructor(name: string) {
    const { canvas, context } = this;
    canvas.width = WIDTH * devicePixelRatio;
    canvas.height = HEIGHT * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "9px system-ui, sans-serif";
    this.cells = [
      element("b", ONE_LINE, name),
      canvas,
      element("div", ONE_LINE, this.figure, " ", this.note),
    ];
  }

  /** The name of `span` takes its colour in the lane. */
  label(figure: string, span = "", isAlarming = false): void {
    this.figure.textContent = figure;
    this.figure.style.color = isAlarming ? ALARM : "";
    this.note.textContent = span;
    this.note.style.color = span && colorOf(span);
  }

  paint(slices: Slice[], { from, to }: { from: number; to: number }): void {
    const { canvas, context } = this;
    context.clearRect(0, 0, WIDTH, HEIGHT);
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
