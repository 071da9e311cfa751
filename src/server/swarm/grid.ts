import type { Vec3 } from "../../shared/vectors.ts";
import { POSITION, STRIDE } from "./bodies.ts";

const LAYERS = 8;
const MAX_SIDE = 512;
const NONE = -1;

/** Finds nearby bodies. The cells wrap round in every direction, so a caller must check distances. */
export class Grid {
  /** Filled by `gather`. Its length bounds the work of one search. */
  readonly found: Int32Array;
  private firstInCell = new Int32Array(0);
  private nextInCell = new Int32Array(0);
  private side = 0;
  private readonly cellsPerMetre: number;

  /** A search covers at least `reach` metres in every direction. */
  constructor(reach: number, maxFound: number) {
    this.cellsPerMetre = 1 / (2 * reach);
    this.found = new Int32Array(maxFound);
  }

  /** Empties the grid, and sizes it for bodies with indices below `count` in a world `width` metres across. */
  clear(count: number, width: number): void {
    this.side = Math.min(MAX_SIDE, 2 ** Math.ceil(Math.log2(Math.max(2, width * this.cellsPerMetre))));
    const cells = this.side * this.side * LAYERS;
    if (this.firstInCell.length !== cells) this.firstInCell = new Int32Array(cells);
    if (this.nextInCell.length < count) this.nextInCell = new Int32Array(count);
    this.firstInCell.fill(NONE);
  }

  add(bodies: Float64Array, index: number): void {
    const at = index * STRIDE + POSITION;
    const cell = this.cellAt(
      Math.floor(bodies[at]! * this.cellsPerMetre),
      Math.floor(bodies[at + 1]! * this.cellsPerMetre),
      Math.floor(bodies[at + 2]! * this.cellsPerMetre),
    );
    this.nextInCell[index] = this.firstInCell[cell]!;
    this.firstInCell[cell] = index;
  }

  /** Lists the others in the eight cells nearest a body, its own cell first, and returns how many. */
  gather(bodies: Float64Array, index: number): number {
    const { found, firstInCell, nextInCell } = this;
    const at = index * STRIDE + POSITION;
    const x = bodies[at]! * this.cellsPerMetre;
    const y = bodies[at + 1]! * this.cellsPerMetre;
    const z = bodies[at + 2]! * this.cellsPerMetre;
    const ownX = Math.floor(x) | 0;
    const ownY = Math.floor(y) | 0;
    const ownZ = Math.floor(z) | 0;
    const nearX = x - ownX < 0.5 ? ownX - 1 : ownX + 1;
    const nearY = y - ownY < 0.5 ? ownY - 1 : ownY + 1;
    const nearZ = z - ownZ < 0.5 ? ownZ - 1 : ownZ + 1;

    let count = 0;
    for (let corner = 0; corner < 8; corner++) {
      const cell = this.cellAt(
        corner & 1 ? nearX : ownX,
        corner & 2 ? nearY : ownY,
        corner & 4 ? nearZ : ownZ,
      );
      for (let other = firstInCell[cell]!; other !== NONE; other = nextInCell[other]!) {
        if (other === index) continue;
        found[count++] = other;
        if (count === found.length) return count;
      }
    }
    return count;
  }

  /** Everyone in the cells that reach within `radius` of a point. For the few, since it allocates. */
  around({ x, y, z }: Vec3, radius: number): Set<number> {
    const found = new Set<number>();
    const span = this.side === 0 ? 0 : Math.ceil(2 * radius * this.cellsPerMetre) + 1;
    const first = (metres: number) => Math.floor((metres - radius) * this.cellsPerMetre);
    for (let step = 0; step < span ** 3; step++) {
      const cell = this.cellAt(
        first(x) + (step % span),
        first(y) + (Math.floor(step / span) % span),
        first(z) + Math.floor(step / span ** 2),
      );
      for (let index = this.firstInCell[cell]!; index !== NONE; index = this.nextInCell[index]!)
        found.add(index);
    }
    return found;
  }

  private cellAt(x: number, y: number, z: number): number {
    const mask = this.side - 1;
    return ((z & mask) * this.side + (x & mask)) * LAYERS + (y & (LAYERS - 1));
  }
}
