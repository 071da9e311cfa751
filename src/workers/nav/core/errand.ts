import type { RequestOf } from "../../../shared/nav/nav-records.ts";
import { DEFAULT_REACH, ERRANDS, type ErrandKind } from "../../../shared/nav/nav-terms.ts";
import type { Vec3 } from "../../../shared/vectors.ts";
import type { Filter } from "./filter.ts";
import type { Level } from "./level.ts";
import { newPlace, type Place } from "./pathfinder.ts";
import { copyPoint, distance, newPoint, pointFrom } from "./points.ts";
import type { Saved } from "./saved.ts";
import type { Teams } from "./team.ts";

export type Order = RequestOf<"order" | "chase">;

/** A chaser plans again when its quarry has moved this far, or this share of the way between them. */
const LEAST_DRIFT = 0.3;
const DRIFT_SHARE = 0.15;
/** How long one that was held up waits before it presses on. */
const CHASER_PAUSE = 0.4;

const point = newPoint();
const centre = newPlace();

/** What an agent was told to do: a source of goals, so that the page need not hand out each one. */
export class Errand {
  readonly kind: ErrandKind | "chase";
  readonly pauseSeconds: number;

  constructor(
    private readonly order: Order,
    private readonly seed: number,
    private goalsTaken = 0,
    /** Where the quarry was when it last planned. */
    private readonly sighting = newPoint(),
  ) {
    this.kind = order.type === "chase" ? "chase" : ERRANDS[order.errand]!;
    this.pauseSeconds = order.type === "chase" ? CHASER_PAUSE : order.pauseSeconds;
  }

  static restore({ order, seed, goalsTaken, sighting }: Saved<Errand>): Errand {
    return new Errand(order, seed, goalsTaken, sighting);
  }

  save() {
    const { order, seed, goalsTaken, sighting } = this;
    return { order, seed, goalsTaken, sighting };
  }

  get isEndless(): boolean {
    return this.kind === "patrol" || this.kind === "wander";
  }

  /** Undefined unless this is a chase, and its quarry is still there. */
  quarryIn(teams: Teams): Vec3 | undefined {
    return this.order.type === "chase" ? teams.get(this.order.quarry)?.feet : undefined;
  }

  hasLostSight(chaser: Vec3, quarry: Vec3): boolean {
    return distance(quarry, this.sighting) > Math.max(LEAST_DRIFT, DRIFT_SHARE * distance(chaser, quarry));
  }

  /** While the quarry is off the mesh, as in a jump, the goal stays where it was. */
  sight({ pathfinder, anywhere }: Level, quarry: Vec3, goal: Place): void {
    copyPoint(quarry, this.sighting);
    if (pathfinder.locate(quarry, anywhere, DEFAULT_REACH, centre)) Object.assign(goal, centre);
  }

  /** False if the next goal is off the mesh. */
  takeGoal({ pathfinder, scatter, anywhere }: Level, filter: Filter, from: Place, goal: Place): boolean {
    if (this.order.type === "chase") return false;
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
