// The polygons between an agent and the end of its path, and where to head within them.

import { withRoom } from "../../../shared/grow.ts";
import type { Vec3 } from "../../../shared/vectors.ts";
import type { Filter } from "./filter.ts";
import { copyPoint, newPoint, pointFrom } from "./points.ts";
import type { Saved } from "./saved.ts";
import { NOWHERE, type Surface } from "./surface.ts";

/** What the point to head for is. */
type Landmark = "corner" | "link" | "end";

/** How many polygons ahead an agent is looked for after a move. */
const LOOK_AHEAD = 8;
/** A border this near is as good as crossed: seen from on it, its sides cannot be told apart. */
const ON_BORDER = 0.02;
/** The most that an agent turns from a corner to give it room, as a tangent. */
const WIDEST_TURN = 0.5;

const scratch = newPoint();

export class Corridor {
  readonly end = newPoint();
  lastPolygon = NOWHERE;
  private polygon = NOWHERE;
  /** The borders to cross, with the next one last, so that moving on and stepping aside are both cheap. */
  private borders = new Int32Array(16);
  private count = 0;

  constructor(private readonly surface: Surface) {}

  /** Takes `length` polygons, from the agent's own onwards. */
  set(length: number, polygonAt: (index: number) => number, end: Vec3): void {
    this.borders = withRoom(this.borders, length);
    this.count = length - 1;
    this.polygon = this.lastPolygon = polygonAt(length - 1);
    for (let index = 0; index < this.count; index++) {
      const before = polygonAt(this.count - 1 - index);
      this.borders[index] = this.surface.borderBetween(before, this.polygon);
      this.polygon = before;
    }
    copyPoint(end, this.end);
  }

  /** From the agent's own onwards. */
  get polygons(): number[] {
    const ahead = Array.from(
      this.borders.subarray(0, this.count),
      (border) => this.surface.neighbours[border]!,
    );
    return [this.polygon, ...ahead.reverse()];
  }

  isOpen(filter: Filter): boolean {
    for (let index = 0; index < this.count; index++) if (!filter.passes(this.beyond(index))) return false;
    return filter.passes(this.polygon);
  }

  /** Follows the agent to `polygon`. False if that is neither on the way nor beside it. */
  advanceTo(polygon: number): boolean {
    if (polygon === this.polygon) return true;
    const furthest = Math.max(0, this.count - LOOK_AHEAD);
    for (let index = this.count - 1; index >= furthest; index--) {
      if (this.beyond(index) === polygon) return this.resume(polygon, index, NOWHERE);
    }
    for (let index = furthest; index <= this.count; index++) {
      const onTheWay = index === this.count ? this.polygon : this.beyond(index);
      const border = this.surface.isLink(onTheWay) ? NOWHERE : this.surface.borderBetween(polygon, onTheWay);
      if (border !== NOWHERE) return this.resume(polygon, index, border);
    }
    return false;
  }

  /** Steps over the next link. Returns its polygon, and puts where it lands in `landing`. */
  takeLink(landing: Vec3 & { polygon: number }): number {
    while (!this.surface.isLink(this.beyond(this.count - 1))) this.count--;
    const link = this.beyond(this.count - 1);
    this.count -= 2;
    pointFrom(this.surface.ends, 6 * this.borders[this.count]!, landing);
    this.polygon = landing.polygon = this.beyond(this.count);
    return link;
  }

  /**
   * Puts in `out` the furthest point that can be seen from `from` on the shortest way. The view narrows with
   * each border, until one of its sides crosses the other: that is a corner. It is given a berth where there is
   * room, or a crowd would press round it in single file.
   */
  lookAhead(from: Vec3, berth: number, out: Vec3): Landmark {
    const { surface, borders } = this;
    const { ends } = surface;
    let index = this.count - 1;
    while (index >= 0 && !surface.isLink(this.beyond(index))) {
      if (surface.approach(borders[index]!, from, scratch) > ON_BORDER) break;
      index--;
    }

    // The sides of the view start empty. A side's room is the sine of the view's angle when it was set.
    let [leftX, leftZ, leftRoom, rightX, rightZ, rightRoom] = [0, 0, 0, 0, 0, 0];
    for (; ; index--) {
      const at = index < 0 ? NOWHERE : 6 * borders[index]!;
      const landmark = at === NOWHERE ? "end" : surface.isLink(this.beyond(index)) ? "link" : "corner";
      if (at === NOWHERE) copyPoint(this.end, out);
      else pointFrom(ends, at, out);
      const [nextLeftX, nextLeftZ] = [out.x - from.x, out.z - from.z];
      const nextRightX = at === NOWHERE ? nextLeftX : ends[at + 3]! - from.x;
      const nextRightZ = at === NOWHERE ? nextLeftZ : ends[at + 5]! - from.z;

      const narrowsRight = turn(rightX, rightZ, nextRightX, nextRightZ) <= 0;
      if (narrowsRight && turn(leftX, leftZ, nextRightX, nextRightZ) < 0)
        return aimPast(from, leftX, leftZ, berth, leftRoom, out);
      const narrowsLeft = turn(leftX, leftZ, nextLeftX, nextLeftZ) >= 0;
      if (narrowsLeft && turn(rightX, rightZ, nextLeftX, nextLeftZ) > 0)
        return aimPast(from, rightX, rightZ, -berth, rightRoom, out);
      if (landmark !== "corner") return landmark;

      if (narrowsRight) [rightX, rightZ] = [nextRightX, nextRightZ];
      if (narrowsLeft) [leftX, leftZ] = [nextLeftX, nextLeftZ];
      const room = openness(leftX, leftZ, rightX, rightZ);
      if (narrowsRight) rightRoom = room;
      if (narrowsLeft) leftRoom = room;
    }
  }

  save() {
    const { end, lastPolygon, polygon } = this;
    return { end, lastPolygon, polygon, borders: [...this.borders.subarray(0, this.count)] };
  }

  restore({ borders, ...fields }: Saved<Corridor>): void {
    Object.assign(this, fields);
    this.borders = withRoom(this.borders, borders.length);
    this.borders.set(borders);
    this.count = borders.length;
  }

  private beyond(index: number): number {
    return this.surface.neighbours[this.borders[index]!]!;
  }

  private resume(polygon: number, count: number, wayBack: number): true {
    this.polygon = polygon;
    this.count = count;
    if (wayBack !== NOWHERE) {
      this.borders = withRoom(this.borders, count + 1);
      this.borders[this.count++] = wayBack;
    }
    return true;
  }
}

/** Positive if the second direction is to the right of the first, as Detour names the sides. */
function turn(fromX: number, fromZ: number, toX: number, toZ: number): number {
  return toX * fromZ - fromX * toZ;
}

/** The sine of the angle between two directions, and 1 past a right angle. */
function openness(aX: number, aZ: number, bX: number, bZ: number): number {
  if (aX * bX + aZ * bZ <= 0) return 1;
  return Math.abs(turn(aX, aZ, bX, bZ)) / Math.sqrt((aX * aX + aZ * aZ) * (bX * bX + bZ * bZ));
}

/** A positive berth passes on the right of the corner at (x, z) from `from`. */
function aimPast(from: Vec3, x: number, z: number, berth: number, room: number, out: Vec3): "corner" {
  const aside = Math.sign(berth) * Math.min(Math.abs(berth) / Math.sqrt(x * x + z * z), WIDEST_TURN * room);
  out.x = from.x + x + aside * z;
  out.z = from.z + z - aside * x;
  return "corner";
}
