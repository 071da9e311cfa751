import type { Bounds } from "../../shared/nav/nav-contents.ts";
import type { Triple } from "../../shared/vectors.ts";
import { emptyBounds, faceNormal, type Level, triangleBounds } from "./level.ts";
import { ROUNDING } from "./sidecar.ts";

export interface Floor {
  /** 1 for each triangle that is flat enough to stand on, else 0. */
  isFlat: Uint8Array;
  bounds: Bounds;
  /** In square metres, of all storeys together. */
  area: number;
}

export function findFloor({ corners, triangleCount }: Level, maxSlope: number): Floor | undefined {
  const leastRise = Math.cos((maxSlope * Math.PI) / 180) - ROUNDING;
  const [isFlat, bounds, normal] = [new Uint8Array(triangleCount), emptyBounds(), [0, 0, 0] as Triple];
  let area = 0;
  for (let triangle = 0; triangle < triangleCount; triangle++) {
    faceNormal(corners, triangle, normal);
    if (normal[1] <= leastRise * Math.hypot(normal[0], normal[1], normal[2])) continue;
    isFlat[triangle] = 1;
    area += normal[1] / 2;
    triangleBounds(corners, triangle, bounds);
  }
  return area > 0 ? { isFlat, bounds, area } : undefined;
}
