// What the operator view and the overlay worker say to each other.

import type { ChannelBuffer } from "./channel/header.ts";
import type { Vec3 } from "./vectors.ts";

export type LoadLevel = "green" | "amber" | "red";

export function loadOf(count: number, capacity: number): { percent: number; level: LoadLevel } {
  const percent = Math.floor((100 * count) / capacity);
  return { percent, level: percent >= 90 ? "red" : percent >= 75 ? "amber" : "green" };
}

export interface OverlayZone {
  name: string;
  capacity: number;
  isClosed: boolean;
  /** Closed outlines, in world coordinates. */
  outlines: readonly (readonly Vec3[])[];
}

/** Zones are numbered from 0. `Surface` is the page's `OffscreenCanvas`. */
export interface OverlayApi<Surface> {
  open(surface: Surface, view: SharedArrayBuffer): void;
  describeZone(zone: number, description: OverlayZone): void;
  attach(zone: number, buffer: ChannelBuffer): void;
  nearest(point: Vec3): { zone: number; id: number } | null;
}

export const MARKERS = { operator: 0, followed: 1 } as const;

const NUMBERS = 32;

/** The camera as the overlay needs it. The page writes it on each frame, so that no message is sent. */
export class OverlayView {
  /** Column-major, from scene coordinates to clip space. */
  readonly viewProjection: Float64Array;
  /** The world position of the scene's origin. */
  readonly origin: Float64Array;
  /** The marker's world position, then its kind. */
  readonly marker: Float64Array;
  /** Width and height in CSS pixels, the pixel ratio, then 1 if the overlay is shown. */
  readonly screen: Float64Array;
  /** The time shown as a stamp, then how many stamps motion is followed for. */
  readonly time: Float64Array;
  private readonly numbers: Float64Array;
  private readonly sequence: Int32Array;

  constructor(readonly buffer: SharedArrayBuffer = new SharedArrayBuffer(8 * NUMBERS + 4)) {
    this.numbers = new Float64Array(buffer, 0, NUMBERS);
    this.sequence = new Int32Array(buffer, 8 * NUMBERS, 1);
    this.viewProjection = this.numbers.subarray(0, 16);
    this.origin = this.numbers.subarray(16, 19);
    this.marker = this.numbers.subarray(19, 23);
    this.screen = this.numbers.subarray(23, 27);
    this.time = this.numbers.subarray(27, 29);
  }

  /** Call before and after writing. */
  toggleWriting(): void {
    Atomics.add(this.sequence, 0, 1);
  }

  /** Copies a whole view that is newer than this one. False if there is none yet. */
  takeNewer(source: OverlayView): boolean {
    const sequence = Atomics.load(source.sequence, 0);
    if (sequence % 2 !== 0 || sequence === this.sequence[0]) return false;
    this.numbers.set(source.numbers);
    this.sequence[0] = sequence;
    return Atomics.add(source.sequence, 0, 0) === sequence;
  }
}
