// A straight walk over the polygons. Detour's own has no bound on its steps, so a forged file could lead it in a circle.

import type { Vec3 } from "../../../shared/vectors.ts";
import type { Filter } from "./filter.ts";
import type { Place } from "./pathfinder.ts";
import { mixPoints } from "./points.ts";
import { NOWHERE, type Surface } from "./surface.ts";
import type { WorkMeter } from "./work-meter.ts";

export class Ray {
  /** How far along the ray `findExit` met its border, where 1 is the end. */
  private exitShare = 0;

  constructor(
    private readonly surface: Surface,
    private readonly meter: WorkMeter,
  ) {}

  /** Puts where the walk stops in `end`, whose height is yet to be settled. Returns the border that stopped it, or `NOWHERE`. */
  cast(start: Place, to: Vec3, filter: Filter, end: Place): number {
    const { surface } = this;
    let share = 0;
    end.polygon = start.polygon;
    for (let crossed = 0; ; crossed++) {
      this.meter.work++;
      const exit = this.findExit(end.polygon, start, to, filter);
      if (exit === NOWHERE || this.exitShare >= 1) {
        mixPoints(start, to, 1, end);
        return NOWHERE;
      }
      share = Math.max(share, this.exitShare);
      const beyond = surface.neighbours[exit]!;
      // In a sound mesh, a line meets no polygon twice.
      if (!filter.passes(beyond) || crossed === surface.count) {
        mixPoints(start, to, share, end);
        return exit;
      }
      end.polygon = beyond;
    }
  }

  /** Of the borders that face away, the one that the line misses least. At a corner, an open one wins. */
  private findExit(polygon: number, from: Vec3, to: Vec3, filter: Filter): number {
    const { ends, firstBorders, neighbours } = this.surface;
    const [towardsX, towardsZ] = [to.x - from.x, to.z - from.z];
    let [exit, leastMiss] = [NOWHERE, Number.POSITIVE_INFINITY];
    for (let border = firstBorders[polygon]!; border < firstBorders[polygon + 1]!; border++) {
      const at = 6 * border;
      const [leftX, leftZ] = [ends[at]! - from.x, ends[at + 2]! - from.z];
      const [rightX, rightZ] = [ends[at + 3]! - from.x, ends[at + 5]! - from.z];
      const leftAside = leftX * towardsZ - leftZ * towardsX;
      const rightAside = rightX * towardsZ - rightZ * towardsX;
      if (rightAside <= leftAside) continue;
      const miss = Math.max(0, leftAside, -rightAside);
      if (miss > leastMiss || (miss === leastMiss && !filter.passes(neighbours[border]!))) continue;
      [exit, leastMiss] = [border, miss];
      this.exitShare = (leftX * rightZ - leftZ * rightX) / (leftAside - rightAside);
    }
    return exit;
  }
}
