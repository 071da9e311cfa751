import type { Vector4 } from "three/webgpu";
import { withRoom } from "../../shared/grow.ts";
import { Draw, Head, View } from "../../shared/stream/packed-frame.ts";

/** A place in one of a frame's viewports, from -1 to 1 with Y up. */
export interface ViewPlace {
  viewport: number;
  x: number;
  y: number;
}

/**
 * The viewports and draws of the frame on screen. They are copied, because its slot goes back to the worker
 * as soon as a newer frame is taken, which may then have to wait for its resources.
 */
export class Views {
  count = 0;
  /** Each view, and after them the draws of each. */
  words = new Uint32Array(0);
  floats = new Float32Array(0);
  private width = 0;
  private height = 0;
  private canvasWidth = 1;
  private canvasHeight = 1;
  private start = 0;

  load(slot: Uint32Array): void {
    this.count = slot[Head.views]!;
    this.width = slot[Head.width]!;
    this.height = slot[Head.height]!;
    this.start = slot[Head.viewsAt]!;
    if (this.count === 0) return;
    const last = this.start + (this.count - 1) * View.words;
    const length = slot[last + View.drawsAt]! + slot[last + View.draws]! * Draw.words - this.start;
    if (length > this.words.length) {
      this.words = withRoom(this.words, length);
      this.floats = new Float32Array(this.words.buffer);
    }
    for (let at = 0; at < length; at++) this.words[at] = slot[this.start + at]!;
  }

  /** The frame is shown whole and in the middle, as large as fits in this many pixels. */
  fitTo(width: number, height: number): void {
    this.canvasWidth = width;
    this.canvasHeight = height;
  }

  /** Where a view's draws start in `words`. */
  drawsAt(view: number): number {
    return this.words[view * View.words + View.drawsAt]! - this.start;
  }

  /** In whole pixels of the canvas, from its top left. False if it has none. */
  readRectangle(view: number, out: Vector4): boolean {
    const x = this.edge(view, View.x, 0);
    const y = this.edge(view, View.y, 0);
    out.set(x, y, this.edge(view, View.x, 1) - x, this.edge(view, View.y, 1) - y);
    return out.z > 0 && out.w > 0;
  }

  /** `x` and `y` are shares of the canvas. Without `viewport`, it is the topmost there, if there is one. */
  locate(x: number, y: number, viewport?: number): ViewPlace | undefined {
    const across = (view: number, axis: number, pixel: number) => {
      const from = this.edge(view, axis, 0);
      return (2 * (pixel - from)) / (this.edge(view, axis, 1) - from) - 1;
    };
    return Array.from({ length: this.count }, (_, view) => ({
      viewport: view,
      x: across(view, View.x, x * this.canvasWidth),
      y: -across(view, View.y, y * this.canvasHeight),
    })).findLast((place) =>
      viewport === undefined ? Math.abs(place.x) <= 1 && Math.abs(place.y) <= 1 : place.viewport === viewport,
    );
  }

  /** Along `View.x` or `View.y`: the view's first edge at 0, and its last at 1. */
  private edge(view: number, axis: number, side: 0 | 1): number {
    const { floats, width, height, canvasWidth, canvasHeight } = this;
    const scale = Math.min(canvasWidth / width, canvasHeight / height);
    const spare = axis === View.x ? canvasWidth - scale * width : canvasHeight - scale * height;
    const at = view * View.words + axis;
    return Math.round(spare / 2 + scale * (floats[at]! + side * floats[at + View.width]!));
  }
}
