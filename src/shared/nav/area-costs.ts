import { checkChoice, checkRange, SkeinError } from "../errors.ts";
import type { NavArea } from "./nav-contents.ts";
import { MAX_FORBIDDEN_AREAS } from "./nav-terms.ts";

/** What a metre costs, by the name of an area: from 1 to 1,000,000, or `Infinity` to keep out of it. */
export type AreaCosts = Readonly<Record<string, number>>;

export const NO_COSTS = new Float32Array(0);
const MAX_COST = 1_000_000;

/** Checks the costs that are asked of one mesh, and turns them into pairs of an area and its cost. */
export class CostPacker {
  private readonly names: string[];
  private readonly forbidden = new Set<string>();

  constructor(areas: readonly NavArea[]) {
    this.names = areas.map(({ name }) => name);
  }

  pack(costs: AreaCosts | undefined): Float32Array {
    if (costs === undefined) return NO_COSTS;
    const pairs = Object.entries(costs).flatMap(([name, cost]) => {
      checkChoice("area", name, this.names);
      if (cost === Number.POSITIVE_INFINITY) this.forbid(name);
      else checkRange(`The cost of "${name}"`, cost, 1, MAX_COST);
      return [this.names.indexOf(name), cost];
    });
    return Float32Array.from(pairs);
  }

  private forbid(name: string): void {
    if (this.forbidden.size === MAX_FORBIDDEN_AREAS && !this.forbidden.has(name)) {
      throw new SkeinError(
        "bad-argument",
        `"${name}" cannot be forbidden: ${MAX_FORBIDDEN_AREAS} areas of this mesh have been, which is the limit.`,
        "Give it a high cost instead.",
      );
    }
    this.forbidden.add(name);
  }
}
