// What the culling pass is told about the kinds: where each level's list goes, and which draws it feeds.

import { KIND_COUNT } from "../../shared/channel/record.ts";
import { withRoom } from "../../shared/grow.ts";
import type { KindDraw, Level } from "./kind-draw.ts";
import { finite } from "./sight.ts";

/** Each kind has five vectors of floats; the last four have one component for each level. */
export const PLAN = {
  range: 0,
  belowPixels: 1,
  listStart: 2,
  firstDraw: 3,
  drawCount: 4,
  vectors: 5,
} as const;
/** `drawIndexedIndirect` reads five words and `drawIndirect` four; both have the instance count second. */
export const DRAW_WORDS = 5;
export const INSTANCE_COUNT = 1;

export class CullPlan {
  readonly kinds = new Float32Array(4 * PLAN.vectors * KIND_COUNT);
  /** Each draw's arguments, with no instances yet. */
  draws = new Int32Array(64 * DRAW_WORDS);
  drawWords = 0;
  listLength = 0;
  private levels: Level[] = [];

  /** Each level gets room for all of its kind's `slots`. */
  rebuild(draws: readonly KindDraw[], slots: (kind: number) => number): void {
    this.kinds.fill(0);
    this.levels = [];
    this.drawWords = this.listLength = 0;
    for (const { kind, levels, radius, maxDistance } of draws) {
      const at = (vector: number) => 4 * (kind * PLAN.vectors + vector);
      this.kinds.set([finite(radius), finite(maxDistance)], at(PLAN.range));
      for (const [index, level] of levels.entries()) {
        level.listStart.value = this.listLength;
        level.firstDraw = this.drawWords / DRAW_WORDS;
        this.kinds[at(PLAN.belowPixels) + index] = finite(level.belowPixels);
        this.kinds[at(PLAN.listStart) + index] = this.listLength;
        this.kinds[at(PLAN.firstDraw) + index] = level.firstDraw;
        this.kinds[at(PLAN.drawCount) + index] = drawCountOf(level);
        this.listLength += slots(kind);
        this.drawWords += drawCountOf(level) * DRAW_WORDS;
        this.levels.push(level);
      }
    }
    this.draws = withRoom(this.draws, this.drawWords);
  }

  /** Reads each geometry's ranges, which the game may change at any time. False if its groups have changed. */
  refreshDraws(): boolean {
    let at = 0;
    for (let i = 0; i < this.levels.length; i++) {
      const level = this.levels[i]!;
      const { groups, drawRange } = level.geometry;
      if (at !== level.firstDraw * DRAW_WORDS) return false;
      for (let draw = 0; draw < drawCountOf(level); draw++, at += DRAW_WORDS) {
        const range = (Array.isArray(level.material) && groups[draw]) || drawRange;
        const start = Math.max(range.start, drawRange.start);
        const end = Math.min(range.start + range.count, drawRange.start + drawRange.count, level.vertexCount);
        this.draws[at] = Math.max(0, end - start);
        this.draws[at + 2] = start;
      }
    }
    return at === this.drawWords;
  }
}

function drawCountOf({ material, geometry }: Level): number {
  return Array.isArray(material) ? Math.max(1, geometry.groups.length) : 1;
}
