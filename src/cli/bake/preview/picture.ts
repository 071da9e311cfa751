// A small painter with a depth buffer. It paints at twice the size and averages, which smooths edges.

import { PNG } from "pngjs";
import type { Triple } from "../../../shared/vectors.ts";
import { GLYPH, hasDot } from "./font.ts";

/** Red, green and blue, to 255. */
export type Colour = readonly [number, number, number];
/** Across, down, and a height that decides what is on top. */
export type Spot = Triple;
export type Shader = (x: number, y: number, height: number) => Colour;

const FINE = 2;
const DOT = 2;
export const LETTER = { width: DOT * (GLYPH.width + 1), height: DOT * GLYPH.height } as const;

export function mix(from: Colour, to: Colour, share: number): Colour {
  const channel = (at: 0 | 1 | 2) => from[at] + share * (to[at] - from[at]);
  return [channel(0), channel(1), channel(2)];
}

export class Picture {
  readonly #colours: Uint8Array;
  readonly #heights: Float32Array;

  constructor(
    readonly width: number,
    readonly height: number,
    background: Colour,
  ) {
    this.#colours = Buffer.alloc(3 * FINE * FINE * width * height, Uint8Array.from(background));
    this.#heights = new Float32Array(FINE * FINE * width * height);
    this.startLayer();
  }

  /** What is painted next covers all that is there, however high. */
  startLayer(): void {
    this.#heights.fill(-Infinity);
  }

  triangle([a, b, c]: Spot[], shade: Shader): void {
    const [[ax, ay, ah], [bx, by, bh], [cx, cy, ch]] = [a!, b!, c!];
    const whole = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax);
    if (whole === 0) return;
    const [left, top] = [Math.min(ax, bx, cx), Math.min(ay, by, cy)];
    this.#forEachSample(left, top, Math.max(ax, bx, cx), Math.max(ay, by, cy), (at, x, y) => {
      const ofB = ((x - ax) * (cy - ay) - (y - ay) * (cx - ax)) / whole;
      const ofC = ((bx - ax) * (y - ay) - (by - ay) * (x - ax)) / whole;
      const height = ah + ofB * (bh - ah) + ofC * (ch - ah);
      if (Math.min(ofB, ofC, 1 - ofB - ofC) < -1e-9 || height < this.#heights[at]!) return;
      this.#heights[at] = height;
      this.#colours.set(shade(x, y, height), 3 * at);
    });
  }

  /** It is hidden by triangles above it. */
  line(from: Spot, to: Spot, colour: Colour, thickness: number): void {
    const steps = Math.ceil(FINE * Math.hypot(to[0] - from[0], to[1] - from[1])) || 1;
    for (let step = 0; step <= steps; step++) {
      const along = (axis: 0 | 1 | 2) => from[axis] + ((to[axis] - from[axis]) * step) / steps;
      this.disc([along(0), along(1), along(2)], thickness / 2, colour);
    }
  }

  disc([centreX, centreY, height]: Spot, radius: number, colour: Colour): void {
    this.#forEachSample(
      centreX - radius,
      centreY - radius,
      centreX + radius,
      centreY + radius,
      (at, x, y) => {
        const isInside = (x - centreX) ** 2 + (y - centreY) ** 2 <= radius ** 2;
        if (isInside && height >= this.#heights[at]!) this.#colours.set(colour, 3 * at);
      },
    );
  }

  box(left: number, top: number, width: number, height: number, shade: Shader): void {
    this.#forEachSample(left, top, left + width, top + height, (at, x, y) => {
      this.#colours.set(shade(x, y, 0), 3 * at);
    });
  }

  text(left: number, top: number, text: string, colour: Colour): void {
    for (const [index, character] of [...text].entries()) {
      for (let dot = 0; dot < GLYPH.width * GLYPH.height; dot++) {
        const [column, row] = [dot % GLYPH.width, Math.floor(dot / GLYPH.width)];
        if (!hasDot(character, column, row)) continue;
        this.box(
          Math.round(left) + index * LETTER.width + DOT * column,
          Math.round(top) + DOT * row,
          DOT,
          DOT,
          () => colour,
        );
      }
    }
  }

  toPng(): Uint8Array {
    const { width, height } = this;
    const png = new PNG({ width, height, fill: false });
    png.data.fill(255);
    for (let pixel = 0; pixel < width * height; pixel++) {
      const first = FINE * (FINE * width * Math.floor(pixel / width) + (pixel % width));
      for (let channel = 0; channel < 3; channel++) {
        let sum = 0;
        for (let row = 0; row < FINE; row++) {
          for (let column = 0; column < FINE; column++) {
            sum += this.#colours[3 * (first + FINE * width * row + column) + channel]!;
          }
        }
        png.data[4 * pixel + channel] = sum / FINE ** 2;
      }
    }
    return PNG.sync.write(png);
  }

  #forEachSample(
    left: number,
    top: number,
    right: number,
    bottom: number,
    visit: (at: number, x: number, y: number) => void,
  ) {
    const sample = (place: number, size: number) =>
      Math.min(Math.max(0, Math.round(FINE * place)), FINE * size);
    const [firstColumn, endColumn] = [sample(left, this.width), sample(right, this.width)];
    const endRow = sample(bottom, this.height);
    for (let row = sample(top, this.height); row < endRow; row++) {
      for (let column = firstColumn; column < endColumn; column++) {
        visit(FINE * this.width * row + column, (column + 0.5) / FINE, (row + 0.5) / FINE);
      }
    }
  }
}
