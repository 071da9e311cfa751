// Questions that spread outwards from a place, over the polygons that one can walk to.

import { MAX_NODES } from "../../../shared/nav/nav-terms.ts";
import type { Vec3 } from "../../../shared/vectors.ts";
import type { Filter } from "./filter.ts";
import type { Place } from "./pathfinder.ts";
import { copyPoint, newPoint } from "./points.ts";
import { NOWHERE, type Surface } from "./surface.ts";
import type { WorkMeter } from "./work-meter.ts";

export class Explorer {
  /** The polygons that the last spread reached, in order. */
  readonly reached: Int32Array;
  private count = 0;
  /** For each of those, the place in `reached` of the one before. */
  private readonly parents: Int32Array;
  private readonly isReached: Uint8Array;
  private readonly point = newPoint();

  constructor(
    private readonly surface: Surface,
    private readonly meter: WorkMeter,
  ) {
    this.reached = new Int32Array(Math.min(MAX_NODES, surface.count));
    this.parents = new Int32Array(this.reached.length);
    this.isReached = new Uint8Array(surface.count);
  }

  /** Lists in `reached` what one can walk to without leaving the circle, and returns how many that is. */
  reachAround(centre: Place, radius: number, filter: Filter): number {
    const { surface, point } = this;
    const isAnywhere = radius === Number.POSITIVE_INFINITY;
    this.spread(
      centre.polygon,
      (border, beyond) =>
        filter.passes(beyond) && (isAnywhere || surface.approach(border, centre, point) <= radius),
    );
    return this.count;
  }

  /** The nearest border within `radius` that one cannot cross, or `NOWHERE`. Its nearest point goes in `out`. */
  findWall(from: Place, radius: number, filter: Filter, out: Vec3): number {
    const { surface, point } = this;
    let [wall, nearest] = [NOWHERE, radius];
    this.spread(from.polygon, (border, beyond) => {
      if (surface.isLink(beyond)) return false;
      const distance = surface.approach(border, from, point);
      if (distance > nearest) return false;
      if (filter.passes(beyond)) return true;
      [wall, nearest] = [border, distance];
      copyPoint(point, out);
      return false;
    });
    return wall;
  }

  /**
   * From ground that the filter refuses, the polygons that lead to the nearest that it passes. A point just
   * inside that goes in `out`. Empty if there is no way out.
   */
  findExit(from: Place, filter: Filter, margin: number, out: Vec3): number[] {
    const { surface, point } = this;
    let [exit, lastInside, nearest] = [NOWHERE, 0, Number.POSITIVE_INFINITY];
    this.spread(from.polygon, (border, beyond, index) => {
      if (beyond === NOWHERE || surface.isLink(beyond)) return false;
      const distance = surface.approach(border, from, point);
      if (distance > nearest) return false;
      if (!filter.passes(beyond)) return true;
      [exit, lastInside, nearest] = [border, index, distance];
      copyPoint(point, out);
      return false;
    });
    if (exit === NOWHERE) return [];

    surface.inwards(exit, point);
    out.x -= margin * point.x;
    out.z -= margin * point.z;
    const polygons = [surface.neighbours[exit]!];
    for (let index = lastInside; index !== NOWHERE; index = this.parents[index]!)
      polygons.push(this.reached[index]!);
    return polygons.reverse();
  }

  /** Breadth first, across each border that `crosses` allows, until `reached` is full. */
  private spread(start: number, crosses: (border: number, beyond: number, index: number) => boolean): void {
    const { reached, parents, isReached } = this;
    const { firstBorders, neighbours } = this.surface;
    let count = 1;
    reached[0] = start;
    parents[0] = NOWHERE;
    isReached[start] = 1;
    for (let index = 0; index < count; index++) {
      const polygon = reached[index]!;
      for (let border = firstBorders[polygon]!; border < firstBorders[polygon + 1]!; border++) {
        const beyond = neighbours[border]!;
        if (beyond !== NOWHERE && isReached[beyond]) continue;
        if (!crosses(border, beyond, index) || count === reached.length) continue;
        isReached[beyond] = 1;
        parents[count] = index;
        reached[count++] = beyond;
      }
    }
    for (let index = 0; index < count; index++) isReached[reached[index]!] = 0;
    this.count = count;
    this.meter.work += 1 + (count >> 1);
  }
}
