// Sorts a level's triangles into tiles, once. All of it is counted before anything is allocated, so that a level
// too large is refused at once.

import { SkeinError } from "../../shared/errors.ts";
import { type Bounds, MAX_TILES } from "../../shared/nav/nav-contents.ts";
import type { Triple } from "../../shared/vectors.ts";
import { count } from "../../shared/wording.ts";
import type { Floor } from "./floor.ts";
import { type Grid, TILE_CELLS } from "./grid.ts";
import { emptyBounds, faceNormal, type Level, sizeOf, triangleBounds } from "./level.ts";
import type { Settings } from "./sidecar.ts";
import { describeSize, IF_CENTIMETRES, rounded } from "./wording.ts";

const MAX_CELLS = 2 ** 28;
const MAX_GRID_SQUARES = 2 ** 22;
/** Each triangle counts once for each tile that it reaches into. */
const MAX_OVERLAPS = 2 ** 26;
/** Beyond this, Detour's single precision is too coarse to join tiles. */
const MAX_COORDINATE = 32_768;
/** Recast keeps a height in 13 bits. */
const MAX_HEIGHT_CELLS = 8191;
/** It numbers the floor voxels of a tile with 24 bits. */
export const MAX_TILE_VOXELS = 2 ** 24;

export interface Tile {
  x: number;
  z: number;
  /** Without its border. */
  bounds: Bounds;
  /** Those that reach into it or its border. */
  triangles: Uint32Array;
}

/** The tiles that have any floor, row by row. */
export function planTiles(level: Level, floor: Floor, grid: Grid, settings: Settings): Tile[] {
  const cellsOf = (tiles: number) =>
    Math.max(tiles * grid.tileCells ** 2, floor.area / settings.cell.size ** 2);
  const tooLarge = (tiles: number) => tooManyCells(level, grid, settings, tiles, cellsOf(tiles));
  const squares = grid.columns * grid.rows;
  if (squares > MAX_GRID_SQUARES || cellsOf(1) > MAX_CELLS) throw tooLarge(squares);

  const [counts, hasFloor] = [new Uint32Array(squares), new Uint8Array(squares)];
  let [overlaps, tileCount] = [0, 0];
  forEachOverlap(level, grid, (triangle, square) => {
    if (++overlaps > MAX_OVERLAPS) throw tooLarge(squares);
    counts[square]!++;
    if (floor.isFlat[triangle]! > hasFloor[square]!) [hasFloor[square], tileCount] = [1, tileCount + 1];
  });
  if (tileCount > MAX_TILES || cellsOf(tileCount) > MAX_CELLS) throw tooLarge(tileCount);
  checkNearOrigin(level.name, floor.bounds);

  const sorted = new Uint32Array(overlaps);
  const ends = new Uint32Array(squares);
  for (let square = 1; square < squares; square++) ends[square] = ends[square - 1]! + counts[square - 1]!;
  forEachOverlap(level, grid, (triangle, square) => {
    sorted[ends[square]!++] = triangle;
  });

  const tiles: Tile[] = [];
  for (let square = 0; square < squares; square++) {
    if (!hasFloor[square]) continue;
    const [x, z] = [square % grid.columns, Math.floor(square / grid.columns)];
    const triangles = sorted.subarray(ends[square]! - counts[square]!, ends[square]);
    const floors = triangles.filter((triangle) => floor.isFlat[triangle]);
    const [low, high] = heightRange(level, floors, settings);
    const corner = (step: number, y: number): Triple => [
      grid.origin[0] + (x + step) * grid.tileSize,
      y,
      grid.origin[2] + (z + step) * grid.tileSize,
    ];
    const bounds = { min: corner(0, low), max: corner(1, high) };
    checkVoxels(level, floors, bounds, grid, settings);
    tiles.push({ x, z, triangles, bounds });
  }
  return tiles;
}

function forEachOverlap(level: Level, grid: Grid, visit: (triangle: number, square: number) => void): void {
  for (let triangle = 0; triangle < level.triangleCount; triangle++) {
    grid.forSquaresNear(triangleBounds(level.corners, triangle), (square) => visit(triangle, square));
  }
}

/** From a step below the lowest floor to an agent's head above the highest. Nothing else can be in the way. */
function heightRange({ name, corners }: Level, floors: Uint32Array, { cell, agentCells }: Settings) {
  const { min, max } = floors.reduce((bounds, each) => triangleBounds(corners, each, bounds), emptyBounds());
  const low = Math.floor(min[1] / cell.height) - agentCells.maxClimb - 2;
  const high = Math.ceil(max[1] / cell.height) + agentCells.maxClimb + agentCells.height + 2;
  if (high - low > MAX_HEIGHT_CELLS) {
    throw new SkeinError(
      "level-too-large",
      `${name} has floors from ${rounded(min[1])} to ${rounded(max[1])} m high in one tile, which is over ` +
        `${count(MAX_HEIGHT_CELLS, "cell")} of ${cell.height} m.`,
      `Set cell.height to ${rounded((1.1 * cell.height * (high - low)) / MAX_HEIGHT_CELLS, 2)} or more, or leave ` +
        `out the sky with includedNodes. ${IF_CENTIMETRES}`,
    );
  }
  // Floors are mostly on whole cells. Lifting the voxels a little keeps rounding from putting such a floor in
  // one voxel here and in the next there.
  return [(low + 1 / 16) * cell.height, high * cell.height] as const;
}

/** Recast would find a tile too full only after minutes. A triangle counts by the share of its box that is inside. */
function checkVoxels(
  { name, corners }: Level,
  floors: Uint32Array,
  tile: Bounds,
  grid: Grid,
  { cell }: Settings,
) {
  const normal: Triple = [0, 0, 0];
  let voxels = 0;
  for (const triangle of floors) {
    const { min, max } = triangleBounds(corners, triangle);
    const share = (axis: 0 | 2) =>
      Math.max(0, Math.min(max[axis], tile.max[axis]) - Math.max(min[axis], tile.min[axis])) /
      (max[axis] - min[axis]);
    faceNormal(corners, triangle, normal);
    voxels += (share(0) * share(2) * normal[1]) / 2 / cell.size ** 2;
  }
  if (voxels <= MAX_TILE_VOXELS) return;
  const fitting = Math.min(TILE_CELLS.usual * cell.size, grid.tileSize / 2);
  throw new SkeinError(
    "level-too-large",
    `${name} has ${inMillions(voxels)} of floor in one tile of ${rounded(grid.tileSize)} m, and the most is ` +
      `${inMillions(MAX_TILE_VOXELS)}.`,
    `Set tileSize to ${rounded(fitting, 2)}, or raise cell.size. A tile is at least as wide as the longest link.`,
  );
}

function checkNearOrigin(name: string, { min, max }: Bounds): void {
  const farthest = Math.max(...[...min, ...max].map(Math.abs));
  if (farthest <= MAX_COORDINATE) return;
  throw new SkeinError(
    "level-too-large",
    `${name} has floor ${rounded(farthest)} m from the origin, and the most is ${MAX_COORDINATE} m.`,
    `Move it nearer. ${IF_CENTIMETRES}`,
  );
}

const inMillions = (cells: number) => `${Math.round(cells / 1e6).toLocaleString("en")} million cells`;

function tooManyCells(
  { name, bounds }: Level,
  grid: Grid,
  { cell }: Settings,
  tiles: number,
  cells: number,
): SkeinError {
  const refusal = (excess: string, key: string, least: number) =>
    new SkeinError(
      "level-too-large",
      `${name} is ${describeSize(sizeOf(bounds))}, which takes ${excess}.`,
      `Set ${key} to ${rounded(1.1 * least, 2)} or more, or bake it in parts. ${IF_CENTIMETRES}`,
    );
  if (cells <= MAX_CELLS) {
    const growth = Math.max(2, Math.sqrt(tiles / MAX_TILES));
    return refusal(`too many tiles of ${rounded(grid.tileSize)} m`, "tileSize", growth * grid.tileSize);
  }
  const excess = `${inMillions(cells)} of ${cell.size} m, and the most is ${inMillions(MAX_CELLS)}`;
  return refusal(excess, "cell.size", cell.size * Math.sqrt(cells / MAX_CELLS));
}
