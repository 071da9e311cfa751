import { withRoom } from "../../shared/grow.ts";
import type { Vec3 } from "../../shared/vectors.ts";
import { ACCELERATION, HORIZON_TICKS, MOTION_SIZE, VELOCITY } from "../../shared/wire/packed/records.ts";
import { TICKS_PER_SECOND } from "../../shared/zone-terms.ts";
import type { Bitset } from "./bitset.ts";
import type { Model } from "./model.ts";

export interface View extends Vec3 {
  /** 0 is the whole zone. */
  radius: number;
}

const CELL_METRES = 16;
const SIDE = 256;
const NONE = -1;

/** Finds the entities near a view. Its cells are upright columns, and wrap round every 4 km. */
export class SpatialIndex {
  private readonly firstInCell = new Int32Array(SIDE * SIDE);
  private nextInCell = new Int32Array(0);
  /** In metres, when the index was built. */
  private positions = new Float64Array(0);
  private builtAt = -1;

  constructor(
    private readonly model: Model,
    private readonly live: Bitset,
  ) {}

  /** Adds to `near` whoever is within the view, and whoever of `kept` is within `keptRadius`. */
  gather(view: View, near: Bitset, kept: Bitset, keptRadius: number): void {
    if (this.builtAt !== this.model.tick) this.build();
    const { firstInCell, nextInCell, positions } = this;
    const span = Math.min(SIDE, Math.ceil((2 * keptRadius) / CELL_METRES) + 1);
    const left = columnOf(view.x - keptRadius);
    const front = columnOf(view.z - keptRadius);
    for (let row = 0; row < span; row++) {
      for (let column = 0; column < span; column++) {
        for (let at = firstInCell[cellAt(left + column, front + row)]!; at !== NONE; at = nextInCell[at]!) {
          const x = positions[3 * at]! - view.x;
          const y = positions[3 * at + 1]! - view.y;
          const z = positions[3 * at + 2]! - view.z;
          const reach = kept.has(at) ? keptRadius : view.radius;
          if (x * x + y * y + z * z <= reach * reach) near.add(at);
        }
      }
    }
  }

  private build(): void {
    const { firstInCell, live } = this;
    const { motions, publishedAt, tick, unitsPerMetre } = this.model;
    this.builtAt = tick;
    this.nextInCell = withRoom(this.nextInCell, publishedAt.length);
    this.positions = withRoom(this.positions, 3 * publishedAt.length);
    const { nextInCell, positions } = this;
    firstInCell.fill(NONE);
    for (let handle = live.next(0); handle >= 0; handle = live.next(handle + 1)) {
      const t = Math.min(tick - publishedAt[handle]!, HORIZON_TICKS) / TICKS_PER_SECOND;
      for (let axis = 0, at = handle * MOTION_SIZE; axis < 3; axis++, at++) {
        const moved = (motions[at + VELOCITY]! + motions[at + ACCELERATION]! * t) * t;
        positions[3 * handle + axis] = (motions[at]! + moved) / unitsPerMetre;
      }
      const cell = cellAt(columnOf(positions[3 * handle]!), columnOf(positions[3 * handle + 2]!));
      nextInCell[handle] = firstInCell[cell]!;
      firstInCell[cell] = handle;
    }
  }
}

function columnOf(metres: number): number {
  return Math.floor(metres / CELL_METRES) & (SIDE - 1);
}

function cellAt(column: number, row: number): number {
  return (row & (SIDE - 1)) * SIDE + (column & (SIDE - 1));
}
