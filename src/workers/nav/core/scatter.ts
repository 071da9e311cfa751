// Seeded random points, spread evenly over the ground. Detour's own favour small tiles, and ignore the circle.

import { randomAt } from "../../../shared/random.ts";
import type { Vec3 } from "../../../shared/vectors.ts";
import type { Explorer } from "./explorer.ts";
import type { Filter } from "./filter.ts";
import type { Pathfinder, Place } from "./pathfinder.ts";
import { copyPoint, flatDistance, newPoint } from "./points.ts";
import type { Surface } from "./surface.ts";
import type { WorkMeter } from "./work-meter.ts";

const MOST_TRIES = 256;
/** Least x and z, then greatest. */
const BOX_FLOATS = 4;

/** Throws darts at the polygons' boxes, each as often as its size deserves, and keeps the first that hits. */
export class Scatter {
  private readonly bounds: Float32Array;
  /** The polygons in play, and the running total of their boxes' sizes. */
  private readonly polygons: Int32Array;
  private readonly totals: Float64Array;
  private count = 0;
  private readonly centre: Vec3 = newPoint();
  private radius = 0;
  private readonly box = new Float64Array(BOX_FLOATS);

  constructor(
    private readonly surface: Surface,
    private readonly explorer: Explorer,
    private readonly pathfinder: Pathfinder,
    private readonly meter: WorkMeter,
  ) {
    const { count, firstBorders, ends } = surface;
    this.polygons = new Int32Array(count);
    this.totals = new Float64Array(count);
    this.bounds = new Float32Array(BOX_FLOATS * count);
    for (let polygon = 0; polygon < count; polygon++) {
      const corners = ends.subarray(6 * firstBorders[polygon]!, 6 * firstBorders[polygon + 1]!);
      const [xs, zs] = [corners.filter((_, at) => at % 3 === 0), corners.filter((_, at) => at % 3 === 2)];
      const box = [Math.min(...xs), Math.min(...zs), Math.max(...xs), Math.max(...zs)];
      this.bounds.set(box, BOX_FLOATS * polygon);
    }
  }

  /** Aims at the ground that one can walk to within `radius` of `centre`; with no centre, at all that passes. */
  aim(filter: Filter, centre: Place | undefined, radius: number): void {
    const { surface, explorer, box } = this;
    if (centre) copyPoint(centre, this.centre);
    this.radius = centre ? radius : Number.POSITIVE_INFINITY;
    const candidates = centre ? explorer.reachAround(centre, radius, filter) : surface.count;
    let total = 0;
    this.count = 0;
    for (let index = 0; index < candidates; index++) {
      const polygon = centre ? explorer.reached[index]! : index;
      if (surface.isLink(polygon) || !filter.passes(polygon)) continue;
      this.clipBox(polygon);
      total += Math.max(0, box[2]! - box[0]!) * Math.max(0, box[3]! - box[1]!);
      this.polygons[this.count] = polygon;
      this.totals[this.count++] = total;
    }
    this.meter.work += candidates >> 2;
  }

  /** The same seed and index give the same point. False if there is no ground to hit. */
  pick(seed: number, index: number, out: Place): boolean {
    const { box, count } = this;
    for (let tries = 0; count > 0 && tries < MOST_TRIES; tries++) {
      this.meter.work += 2;
      out.polygon = this.polygonAt(this.totals[count - 1]! * randomAt(seed, index, 3 * tries));
      this.clipBox(out.polygon);
      out.x = box[0]! + (box[2]! - box[0]!) * randomAt(seed, index, 3 * tries + 1);
      out.y = 0;
      out.z = box[1]! + (box[3]! - box[1]!) * randomAt(seed, index, 3 * tries + 2);
      if (flatDistance(out, this.centre) > this.radius || !this.surface.contains(out.polygon, out)) continue;
      this.pathfinder.settle(out);
      return true;
    }
    return false;
  }

  private polygonAt(total: number): number {
    let [low, high] = [0, this.count - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.totals[middle]! > total) high = middle;
      else low = middle + 1;
    }
    return this.polygons[low]!;
  }

  private clipBox(polygon: number): void {
    const { bounds, box, centre, radius } = this;
    const at = BOX_FLOATS * polygon;
    box[0] = Math.max(bounds[at]!, centre.x - radius);
    box[1] = Math.max(bounds[at + 1]!, centre.z - radius);
    box[2] = Math.min(bounds[at + 2]!, centre.x + radius);
    box[3] = Math.min(bounds[at + 3]!, centre.z + radius);
  }
}
