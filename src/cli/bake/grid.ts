// Lays the tiles over a level and sorts its triangles into them, once. All of it is counted before anything is
// allocated, so that a level too large is refused at once.

import { SkeinError } from "../../shared/errors.ts";
import { type Bounds, MAX_TILES } from "../../shared/nav/nav-file.ts";
import type { Triple } from "../../shared/vectors.ts";
import { count } from "../../shared/wording.ts";
import { boundsOf, emptyBounds, faceNormal, type Level, sizeOf, TRIANGLE_FLOATS } from "./level.ts";
import { reachOf } from "./links.ts";
import { ROUNDING, type Settings } from "./sidecar.ts";
import { describeSize, rounded } from "./wording.ts";

const MAX_CELLS = 2 ** 28;
const TILE_CELLS = { fewest: 16, usual: 128, whole: 1024, most: 2048 } as const;
const MOST_BOXES_IN_ONE_TILE = 32;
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

export interface Floor {
  /** 1 for each triangle that is flat enough to stand on, else 0. */
  isFlat: Uint8Array;
  bounds: Bounds;
  /** In square metres, of all storeys together. */
  area: number;
}

export function findFloor({ corners, triangleCount }: Level, maxSlope: number): Floor | undefined {
  const leastRise = Math.cos((maxSlope * Math.PI) / 180) - ROUNDING;
  const [isFlat, bounds, normal] = [new Uint8Array(triangleCount), emptyBounds(), [0, 0, 0] as Triple];
  let area = 0;
  for (let triangle = 0; triangle < triangleCount; triangle++) {
    faceNormal(corners, triangle, normal);
    if (normal[1] <= leastRise * Math.hypot(normal[0], normal[1], normal[2])) continue;
    isFlat[triangle] = 1;
    area += normal[1] / 2;
    triangleBounds(corners, triangle, bounds);
  }
  return area > 0 ? { isFlat, bounds, area } : undefined;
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

function triangleBounds(corners: Float32Array, triangle: number, bounds?: Bounds): Bounds {
  return boundsOf(corners, TRIANGLE_FLOATS * triangle, TRIANGLE_FLOATS * (triangle + 1), bounds);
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

function checkNearOrigin(name: string, { min, max }: Bounds): void {
  const farthest = Math.max(...[...min, ...max].map(Math.abs));
  if (farthest <= MAX_COORDINATE) return;
  throw new SkeinError(
    "level-too-large",
    `${name} has floor ${rounded(farthest)} m from the origin, and the most is ${MAX_COORDINATE} m.`,
    `Move it nearer. ${IF_CENTIMETRES}`,
  );
}

export const IF_CENTIMETRES = 'If it is in centimetres, set "model": { "scale": 0.01 } in the sidecar.';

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
