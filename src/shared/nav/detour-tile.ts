// Reads one tile as Detour lays it out (its version 7, with 32-bit references). Detour trusts every count and
// index in a tile, so `check` follows them all first.

import { viewOf } from "../parts.ts";
import type { Triple } from "../vectors.ts";
import { demand } from "./file-fields.ts";

export const MAX_CORNERS = 6;

const MAGIC = 0x444e4156;
const VERSION = 7;
const HEADER_BYTES = 100;
const HEADER = { magic: 0, version: 4, x: 8, z: 12, layer: 16, groundPolygons: 56, floats: 60 } as const;
const POLYGON = { corners: 4, neighbours: 16, cornerCount: 30, areaAndType: 31 } as const;
const DETAIL = { firstVertex: 0, firstTriangle: 4, vertexCount: 8, triangleCount: 9 } as const;
const CONNECTION = { floats: 7, polygon: 28, side: 31, id: 32 } as const;
const TREE_NODE_INDEX = 12;
const ACROSS_TILES = 0x8000;
const SIDES = 8;
const SAME_TILE = 0xff;
/** Beyond any that is baked. Far larger ones overflow when squared, and Detour's crowd then writes out of bounds. */
export const LARGEST_NUMBER = 1e7;

/** The arrays that follow the header, in order: where the header counts each, and the size of an item. */
const ARRAYS = [
  ["vertices", 28, 12],
  ["polygons", 24, 32],
  ["portals", 32, 12],
  ["details", 36, 12],
  ["detailVertices", 40, 12],
  ["detailTriangles", 44, 4],
  ["treeNodes", 48, 16],
  ["connections", 52, 36],
] as const;

type Arrays = Record<(typeof ARRAYS)[number][0], { count: number; at: (index: number) => number }>;

export class DetourTile {
  readonly #view: DataView;
  readonly #arrays = {} as Arrays;

  /** Throws `Damage` unless the header is Detour's, and its counts add up to the length of `data`. */
  constructor(private readonly data: Uint8Array) {
    this.#view = viewOf(data);
    demand(data.length >= HEADER_BYTES && this.#u32(HEADER.magic) === MAGIC, "a tile is not Detour's");
    demand(this.#u32(HEADER.version) === VERSION, "a tile is from another version of Detour");
    let end = HEADER_BYTES;
    for (const [name, countAt, itemBytes] of ARRAYS) {
      const [start, count] = [end, this.#u32(countAt)];
      this.#arrays[name] = { count, at: (index) => start + index * itemBytes };
      end += count * itemBytes;
    }
    demand(end === data.length, "a tile's counts do not add up to its size");
  }

  /** Its column and row in the grid of tiles. */
  get place(): [x: number, z: number] {
    return [this.#u32(HEADER.x), this.#u32(HEADER.z)];
  }

  /** The polygons of the ground come first, and then one for each link that starts in this tile. */
  get groundPolygons(): number {
    return this.#u32(HEADER.groundPolygons);
  }

  get polygons(): number {
    return this.#arrays.polygons.count;
  }

  /** The ids of the links that start here, in the order of their polygons. */
  get linkIds(): number[] {
    const { count, at } = this.#arrays.connections;
    return Array.from({ length: count }, (_, index) => this.#u32(at(index) + CONNECTION.id));
  }

  areaOf(polygon: number): number {
    return this.data[this.#arrays.polygons.at(polygon) + POLYGON.areaAndType]! & 0x3f;
  }

  cornersOf(polygon: number): Triple[] {
    const at = this.#arrays.polygons.at(polygon);
    return Array.from({ length: this.data[at + POLYGON.cornerCount]! }, (_, corner) =>
      this.#point(this.#arrays.vertices.at(this.#vertexAt(at, corner))),
    );
  }

  /** The triangles that give a ground polygon its height. */
  surfaceOf(polygon: number): [Triple, Triple, Triple][] {
    const corners = this.cornersOf(polygon);
    const { firstVertex, firstTriangle, triangleCount } = this.#detailOf(polygon);
    const vertex = (at: number) =>
      corners[this.data[at]!] ??
      this.#point(this.#arrays.detailVertices.at(firstVertex + this.data[at]! - corners.length));
    return Array.from({ length: triangleCount }, (_, triangle) => {
      const at = this.#arrays.detailTriangles.at(firstTriangle + triangle);
      return [vertex(at), vertex(at + 1), vertex(at + 2)];
    });
  }

  /** Throws `Damage` if Detour would read outside this tile, or meet a number that is no place or size. */
  check(areaCount: number): void {
    const { vertices, portals, details, detailVertices, connections } = this.#arrays;
    const ground = this.groundPolygons;
    demand(this.#u32(HEADER.layer) === 0, "a tile has layers");
    demand(
      ground > 0 &&
        portals.count > 0 &&
        details.count === ground &&
        ground + connections.count === this.polygons,
      "a tile's counts disagree",
    );
    this.#checkNumbers(HEADER.floats, (HEADER_BYTES - HEADER.floats) / 4);
    this.#checkNumbers(vertices.at(0), 3 * vertices.count);
    this.#checkNumbers(detailVertices.at(0), 3 * detailVertices.count);
    for (let polygon = 0; polygon < this.polygons; polygon++) {
      demand(this.areaOf(polygon) < areaCount, "a polygon is in an unknown area");
      const corners = this.#checkCorners(polygon);
      if (polygon < ground) this.#checkDetail(polygon, corners);
      else this.#checkConnection(polygon);
    }
    for (let polygon = 0; polygon < ground; polygon++) this.#checkNeighbours(polygon);
    this.#checkTree();
  }

  #checkCorners(polygon: number): number {
    const at = this.#arrays.polygons.at(polygon);
    const [corners, type] = [this.data[at + POLYGON.cornerCount]!, this.data[at + POLYGON.areaAndType]! >> 6];
    const isGround = type === 0 && corners >= 3 && corners <= MAX_CORNERS;
    demand(
      polygon < this.groundPolygons ? isGround : type === 1 && corners === 2,
      "a polygon has a bad shape",
    );
    for (let corner = 0; corner < corners; corner++) {
      const neighbour = this.#u16(at + POLYGON.neighbours + 2 * corner);
      demand(
        this.#vertexAt(at, corner) < this.#arrays.vertices.count,
        "a polygon has a corner that is not there",
      );
      demand(
        neighbour >= ACROSS_TILES ? neighbour < ACROSS_TILES + SIDES : neighbour <= this.groundPolygons,
        "a polygon has a neighbour that is not there",
      );
    }
    return corners;
  }

  #checkNeighbours(polygon: number): void {
    const at = this.#arrays.polygons.at(polygon);
    for (let edge = 0; edge < this.data[at + POLYGON.cornerCount]!; edge++) {
      // It counts from 1.
      const neighbour = this.#u16(at + POLYGON.neighbours + 2 * edge);
      if (neighbour === 0 || neighbour >= ACROSS_TILES) continue;
      demand(
        this.#hasEdge(neighbour - 1, this.#vertexAt(at, edge + 1), this.#vertexAt(at, edge)),
        "a polygon has a neighbour that does not touch it",
      );
    }
  }

  #hasEdge(polygon: number, from: number, to: number): boolean {
    const at = this.#arrays.polygons.at(polygon);
    for (let edge = 0; edge < this.data[at + POLYGON.cornerCount]!; edge++)
      if (this.#vertexAt(at, edge) === from && this.#vertexAt(at, edge + 1) === to) return true;
    return false;
  }

  /** Of the polygon whose bytes start `at`. Its first corner follows its last. */
  #vertexAt(at: number, corner: number): number {
    return this.#u16(at + POLYGON.corners + 2 * (corner % this.data[at + POLYGON.cornerCount]!));
  }

  #checkDetail(polygon: number, corners: number): void {
    const { detailVertices, detailTriangles } = this.#arrays;
    const { firstVertex, vertexCount, firstTriangle, triangleCount } = this.#detailOf(polygon);
    const damage = "a polygon's heights are not there";
    demand(firstVertex + vertexCount <= detailVertices.count, damage);
    demand(triangleCount > 0 && firstTriangle + triangleCount <= detailTriangles.count, damage);
    for (let triangle = firstTriangle; triangle < firstTriangle + triangleCount; triangle++) {
      const at = detailTriangles.at(triangle);
      demand(
        Math.max(this.data[at]!, this.data[at + 1]!, this.data[at + 2]!) < corners + vertexCount,
        damage,
      );
    }
  }

  #checkConnection(polygon: number): void {
    const at = this.#arrays.connections.at(polygon - this.groundPolygons);
    const side = this.data[at + CONNECTION.side]!;
    this.#checkNumbers(at, CONNECTION.floats);
    demand(
      this.#u16(at + CONNECTION.polygon) === polygon && (side < SIDES || side === SAME_TILE),
      "a link leads nowhere",
    );
  }

  /** A leaf holds a polygon; a branch holds, negated, how many nodes to skip. */
  #checkTree(): void {
    const { count, at } = this.#arrays.treeNodes;
    for (let node = 0; node < count; node++) {
      const index = this.#view.getInt32(at(node) + TREE_NODE_INDEX, true);
      demand(index < this.groundPolygons && node - index <= count, "a tile's search tree leads outside it");
    }
  }

  #checkNumbers(start: number, floats: number): void {
    for (let at = start; at < start + 4 * floats; at += 4) {
      demand(Math.abs(this.#f32(at)) <= LARGEST_NUMBER, "a tile has a number that is out of range");
    }
  }

  #detailOf(polygon: number) {
    const at = this.#arrays.details.at(polygon);
    return {
      firstVertex: this.#u32(at + DETAIL.firstVertex),
      firstTriangle: this.#u32(at + DETAIL.firstTriangle),
      vertexCount: this.data[at + DETAIL.vertexCount]!,
      triangleCount: this.data[at + DETAIL.triangleCount]!,
    };
  }

  #point(at: number): Triple {
    return [this.#f32(at), this.#f32(at + 4), this.#f32(at + 8)];
  }

  #u16(at: number): number {
    return this.#view.getUint16(at, true);
  }

  #u32(at: number): number {
    return this.#view.getUint32(at, true);
  }

  #f32(at: number): number {
    return this.#view.getFloat32(at, true);
  }
}
