import type { RequestOf } from "../../../shared/nav/nav-records.ts";
import { DEFAULT_REACH, ERRANDS, type ErrandKind } from "../../../shared/nav/nav-terms.ts";
import type { Filter } from "./filter.ts";
import type { Level } from "./level.ts";
import { newPlace, type Place } from "./pathfinder.ts";
import { newPoint, pointFrom } from "./points.ts";
import type { Saved } from "./saved.ts";

const point = newPoint();
const centre = newPlace();

/** What an agent was told to do: a source of goals, so that the page need not hand out each one. */
export class Errand {
  readonly kind: ErrandKind;
  readonly pauseSeconds: number;

  constructor(
    private readonly order: RequestOf<"order">,
    private readonly seed: number,
    private goalsTaken = 0,
  ) {
    this.kind = ERRANDS[order.errand]!;
    this.pauseSeconds = order.pauseSeconds;
  }

  static restore({ order, seed, goalsTaken }: Saved<Errand>): Errand {
    return new Errand(order, seed, goalsTaken);
  }

  save() {
    const { order, seed, goalsTaken } = this;
    return { order, seed, goalsTaken };
  }

  get isEndless(): boolean {
    return this.kind === "patrol" || this.kind === "wander";
  }

  /** False if the next goal is off the mesh. */
  takeGoal({ pathfinder, scatter, anywhere }: Level, filter: Filter, from: Place, goal: Place): boolean {
    const { points, radius } = this.order;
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
    scatter.aim(filter, hasHome ? centre : from, radius);
    return scatter.pick(this.seed, index, goal);
  }
}
