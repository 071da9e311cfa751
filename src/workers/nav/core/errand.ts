import type { RequestOf } from "../../../shared/nav/nav-records.ts";
import { DEFAULT_REACH, ERRANDS, type ErrandKind } from "../../../shared/nav/nav-terms.ts";
import type { Filter } from "./filter.ts";
import type { Level } from "./level.ts";
import { newPlace, type Place } from "./pathfinder.ts";
import { newPoint, pointFrom } from "./points.ts";

const point = newPoint();
const centre = newPlace();

/** What an agent was told to do: a source of goals, so that the page need not hand out each one. */
export class Errand {
  readonly kind: ErrandKind;
  readonly pauseSeconds: number;
  private readonly points: Float32Array;
  private readonly radius: number;
  private goalsTaken = 0;

  constructor(
    { errand, points, radius, pauseSeconds }: RequestOf<"order">,
    private readonly seed: number,
  ) {
    this.kind = ERRANDS[errand]!;
    this.points = points;
    this.radius = radius;
    this.pauseSeconds = pauseSeconds;
  }

  get isEndless(): boolean {
    return this.kind === "patrol" || this.kind === "wander";
  }

  /** False if the next goal is off the mesh. */
  takeGoal({ pathfinder, scatter, anywhere }: Level, filter: Filter, from: Place, goal: Place): boolean {
    const { points } = this;
    const index = this.goalsTaken++;
    if (this.kind !== "wander") {
      return pathfinder.locate(
        pointFrom(points, (3 * index) % points.length, point),
        anywhere,
        DEFAULT_REACH,
        goal,
      );
    }
    const hasHome = points.length > 0;
    if (hasHome && !pathfinder.locate(pointFrom(points, 0, point), filter, DEFAULT_REACH, centre))
      return false;
    scatter.aim(filter, hasHome ? centre : from, this.radius);
    return scatter.pick(this.seed, index, goal);
  }
}
