import type { NavArea } from "../../../shared/nav/nav-contents.ts";
import type { Arena, Detour } from "./detour.ts";
import { CLOSED_FLAG, type Routes } from "./routes.ts";
import { NOWHERE } from "./surface.ts";

/** Where someone may walk, and at what cost. Until `setCosts`, that is everywhere, closed or not. */
export class Filter {
  readonly address: number;
  /** The flags that keep one out of a polygon. */
  excluded = 0;
  private readonly raw: InstanceType<Detour["dtQueryFilter"]>;
  private costs: Float32Array | undefined;

  constructor(
    arena: Arena,
    private readonly routes: Routes,
    private readonly areas: readonly NavArea[],
  ) {
    this.raw = arena.own(new arena.detour.dtQueryFilter());
    this.address = arena.detour.getPointer(this.raw);
  }

  /** `costs` has pairs of an area and what it costs instead of the file's figure. */
  setCosts(costs: Float32Array): this {
    if (costs === this.costs || (costs.length === 0 && this.costs?.length === 0)) return this;
    this.costs = costs;
    this.excluded = CLOSED_FLAG;
    for (const [area, { cost }] of this.areas.entries()) this.raw.setAreaCost(area, cost);
    for (let at = 0; at < costs.length; at += 2) {
      if (Number.isFinite(costs[at + 1])) this.raw.setAreaCost(costs[at]!, costs[at + 1]!);
      else this.excluded |= this.routes.flagOf(costs[at]!);
    }
    this.raw.setExcludeFlags(this.excluded);
    return this;
  }

  passes(polygon: number): boolean {
    return polygon !== NOWHERE && (this.routes.flags[polygon]! & this.excluded) === 0;
  }
}
