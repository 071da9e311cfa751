// What `skein view FILE` and its page agree on.

import type { PackedError } from "../worker-contract.ts";
import type { ModelUnit } from "./contract.ts";
import type { Point } from "./parts.ts";

export interface ViewRequest {
  url: string;
  name: string;
  /** Shown in place of the rest pose. */
  clip?: string;
}

export interface ModelReport {
  triangles: number;
  clips: string[];
  size: Point;
  bounds: { min: Point; max: Point };
  unit: ModelUnit;
  /** Of the clips, in seconds. */
  durations: number[];
  materials: string[];
  bones: number;
  warnings: readonly string[];
}

export interface ModelViewer {
  /** With `pictureAt`, a time in the clip, it also gives a PNG as a data URL. */
  inspect(
    request: ViewRequest & { pictureAt?: number },
  ): Promise<{ report: ModelReport; picture?: string } | { error: PackedError }>;
}
