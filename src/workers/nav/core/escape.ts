import type { Vec3 } from "../../../shared/vectors.ts";
import { Corridor } from "./corridor.ts";
import type { Filter } from "./filter.ts";
import type { Level } from "./level.ts";
import { newPlace, type Place } from "./pathfinder.ts";

/** How far beyond closed ground an agent aims. */
const MARGIN = 0.5;

/** The nearest way off ground that has closed under an agent, so that it does not go on through a shut gate. */
export class Escape {
  /** Where the way comes out. */
  readonly exit = newPlace();
  private readonly corridor: Corridor;
  private hasWay = false;
  private revision: number | undefined;

  constructor(
    private readonly level: Level,
    private readonly filter: Filter,
  ) {
    this.corridor = new Corridor(level.surface);
  }

  /** Keeps the way up to date. False if there is none. */
  leadsFrom(place: Place): boolean {
    const { level, corridor, exit } = this;
    const isCurrent = this.revision === level.routes.revision;
    if (isCurrent && (!this.hasWay || corridor.advanceTo(place.polygon))) return this.hasWay;
    this.revision = level.routes.revision;
    const way = level.explorer.findExit(place, this.filter, MARGIN, exit);
    this.hasWay = way.length > 0;
    if (this.hasWay) {
      corridor.set(way.length, (index) => way[index]!, exit);
      exit.polygon = corridor.lastPolygon;
      level.pathfinder.settle(exit);
    }
    return this.hasWay;
  }

  lookAhead(place: Place, out: Vec3): Vec3 {
    this.corridor.lookAhead(place, 0, out);
    return out;
  }
}
