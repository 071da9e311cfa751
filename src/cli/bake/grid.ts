// The squares that a level's tiles lie on, and how large they are.

import { SkeinError } from "../../shared/errors.ts";
import type { Bounds } from "../../shared/nav/nav-contents.ts";
import type { Triple } from "../../shared/vectors.ts";
import { count } from "../../shared/wording.ts";
import type { Floor } from "./floor.ts";
import { sizeOf } from "./level.ts";
import { reachOf } from "./links.ts";
import type { Settings } from "./sidecar.ts";
import { rounded } from "./wording.ts";

export const TILE_CELLS = { fewest: 16, usual: 128, whole: 1024, most: 2048 } as const;
const MOST_BOXES_IN_ONE_TILE = 32;

export class Grid {
  readonly origin: Triple;
  readonly tileCells: number;
  readonly tileSize: number;
  /** Cells round a tile that are baked with it, so that walls just outside it count. */
  readonly borderCells: number;
  readonly columns: number;
  readonly rows: number;
  readonly #margin: number;

  constructor(floor: Floor, settings: Settings) {
    const { size, height } = settings.cell;
    // On whole cells of the world, so that a change to one end of a level leaves the voxels of the other alone.
    const snap = (axis: number, step: number) => step * Math.floor(floor.bounds.min[axis]! / step);
    this.origin = [snap(0, size), snap(1, height), snap(2, size)];
    this.tileCells = chooseTileCells(settings, floor);
    this.tileSize = this.tileCells * size;
    this.borderCells = settings.agentCells.radius + 3;
    this.#margin = this.borderCells * size;
    this.columns = this.#lineOf(floor.bounds.max[0], 0) + 1;
    this.rows = this.#lineOf(floor.bounds.max[2], 2) + 1;
  }

  squareOf({ x, z }: { x: number; z: number }): number {
    return z * this.columns + x;
  }

  /** Visits each square of the grid that is within `margin` of `bounds`: by default, whose border reaches them. */
  forSquaresNear({ min, max }: Bounds, visit: (square: number) => void, margin = this.#margin): void {
    const firstX = Math.max(0, this.#lineOf(min[0] - margin, 0));
    const lastX = Math.min(this.columns - 1, this.#lineOf(max[0] + margin, 0));
    const lastZ = Math.min(this.rows - 1, this.#lineOf(max[2] + margin, 2));
    for (let z = Math.max(0, this.#lineOf(min[2] - margin, 2)); z <= lastZ; z++) {
      for (let x = firstX; x <= lastX; x++) visit(z * this.columns + x);
    }
  }

  #lineOf(coordinate: number, axis: 0 | 2): number {
    return Math.floor((coordinate - this.origin[axis]) / this.tileSize);
  }
}

/** Seams add polygons and lead paths astray, so a small level is one tile, unless its boxes could overfill that. */
function usualTileCells({ cell, areaOverrides, routeGroups }: Settings, floor: Floor): number {
  const [width, , depth] = sizeOf(floor.bounds);
  const whole = Math.ceil(Math.max(width, depth) / cell.size) + 2;
  const isSmall = whole <= TILE_CELLS.whole && floor.area <= (TILE_CELLS.whole * cell.size) ** 2;
  const isPlain = areaOverrides.length + routeGroups.length <= MOST_BOXES_IN_ONE_TILE;
  return isSmall && isPlain ? whole : TILE_CELLS.usual;
}

/** Detour joins a link only to the tile that it starts in and the eight round that, so tiles grow to fit. */
function chooseTileCells(settings: Settings, floor: Floor): number {
  const { tileSize, cell, offMeshLinks } = settings;
  const { min, max } = floor.bounds;
  const wanted = tileSize === undefined ? usualTileCells(settings, floor) : Math.round(tileSize / cell.size);
  let cells = Math.min(Math.max(wanted, TILE_CELLS.fewest), TILE_CELLS.most);
  for (const link of offMeshLinks) {
    const { id, start, end } = link;
    const reach = reachOf(link, settings);
    const isOverFloor = (point: Triple) =>
      [0, 2].every((axis) => point[axis]! >= min[axis]! - reach && point[axis]! <= max[axis]! + reach);
    if (!isOverFloor(start) || !isOverFloor(end)) continue;
    const span = Math.max(Math.abs(end[0] - start[0]), Math.abs(end[2] - start[2])) + 2 * reach;
    cells = Math.max(cells, Math.ceil(span / cell.size));
    if (cells <= TILE_CELLS.most) continue;
    throw new SkeinError(
      "level-too-large",
      `Link ${id} spans ${rounded(span)} m with its radius, and the most is ${count(TILE_CELLS.most, "cell")}.`,
      `Split it in two, or set cell.size to ${rounded((1.1 * span) / TILE_CELLS.most, 2)} or more.`,
    );
  }
  return cells;
}
