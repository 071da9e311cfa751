// The polygons that Detour has joined up, in flat arrays: for corridors, walls and random points, which the
// binding does not offer. A polygon is a number from 0, in the order of the file's tiles.

import { DetourTile } from "../../../shared/nav/detour-tile.ts";
import { bitsFor, type NavFile, type PolygonPlace } from "../../../shared/nav/nav-contents.ts";
import type { Triple, Vec3 } from "../../../shared/vectors.ts";
import { pointFrom } from "./points.ts";

export const NOWHERE = -1;

/** A tile as Detour holds it once all its neighbours are in. */
export interface JoinedTile {
  data: Uint8Array;
  /** The reference of its first polygon. */
  base: number;
  joinsOf(polygon: number): Join[];
}

/** Detour's `dtLink`. `from` and `to` are shares of the edge, since tiles need not share their corners. */
export interface Join {
  reference: number;
  edge: number;
  from: number;
  to: number;
}

/** Detour rounds a share to a byte. */
const SLIGHTEST_GAP = 1.5 / 255;

/**
 * A polygon's outline is a run of borders, each with a neighbour beyond it or none. An off-mesh link is a polygon
 * too, and the borders that lead into and out of it are points.
 */
export class Surface {
  readonly count: number;
  readonly references: Uint32Array;
  readonly areas: Uint8Array;
  /** The place in the file's links, or `NOWHERE` for ground. */
  readonly links: Int32Array;
  /** A polygon's borders end where the next one's begin. */
  readonly firstBorders: Int32Array;
  readonly neighbours: Int32Array;
  /** Six floats for each border: its left end and its right, as seen from inside. */
  readonly ends: Float32Array;
  private readonly tileStarts: number[] = [];
  private readonly polygonBits: number;
  private readonly tileMask: number;

  constructor(file: NavFile, joined: JoinedTile[]) {
    this.polygonBits = bitsFor(file.maxPolys);
    this.tileMask = file.maxTiles - 1;
    const tiles = joined.map(({ data }) => new DetourTile(data));
    this.count = tiles.reduce((start, tile) => this.tileStarts.push(start) && start + tile.polygons, 0);
    this.references = new Uint32Array(this.count);
    this.areas = new Uint8Array(this.count);
    this.firstBorders = new Int32Array(this.count + 1);
    this.links = new Int32Array(this.count).fill(NOWHERE);
    for (const [index, link] of file.links.entries()) this.links[this.polygonAt(link)] = index;

    const neighbours: number[] = [];
    const ends: number[] = [];
    const addBorder = (neighbour: number, left: Triple, right: Triple) => {
      neighbours.push(neighbour);
      ends.push(...left, ...right);
    };
    for (const [index, tile] of tiles.entries()) {
      const { base, joinsOf } = joined[index]!;
      for (let inTile = 0; inTile < tile.polygons; inTile++) {
        const polygon = this.tileStarts[index]! + inTile;
        this.references[polygon] = base | inTile;
        this.areas[polygon] = tile.areaOf(inTile);
        const [corners, joins] = [tile.cornersOf(inTile), joinsOf(inTile)];
        if (this.isLink(polygon)) {
          for (const { reference, edge } of joins)
            addBorder(this.polygonOf(reference), corners[edge]!, corners[edge]!);
        } else {
          this.addOutline(corners, joins, addBorder);
          for (const link of joins.map(({ reference }) => this.polygonOf(reference))) {
            if (!this.isLink(link)) continue;
            const { tile: linkTile, polygon: linkPolygon } = file.links[this.links[link]!]!;
            const back = joined[linkTile]!.joinsOf(linkPolygon).find(
              (to) => to.reference === (base | inTile),
            );
            const entry = back && tiles[linkTile]!.cornersOf(linkPolygon)[back.edge];
            if (entry) addBorder(link, entry, entry);
          }
        }
        this.firstBorders[polygon + 1] = neighbours.length;
      }
    }
    this.neighbours = Int32Array.from(neighbours);
    this.ends = Float32Array.from(ends);
  }

  polygonOf(reference: number): number {
    const tile = (reference >>> this.polygonBits) & this.tileMask;
    return this.tileStarts[tile]! + (reference & ((1 << this.polygonBits) - 1));
  }

  polygonAt({ tile, polygon }: PolygonPlace): number {
    return this.tileStarts[tile]! + polygon;
  }

  isLink(polygon: number): boolean {
    return polygon !== NOWHERE && this.links[polygon] !== NOWHERE;
  }

  borderBetween(from: number, to: number): number {
    for (let border = this.firstBorders[from]!; border < this.firstBorders[from + 1]!; border++) {
      if (this.neighbours[border] === to) return border;
    }
    return NOWHERE;
  }

  /** Puts the border's nearest point in `out`, and returns how far away that is on the plan. */
  approach(border: number, { x, z }: Vec3, out: Vec3): number {
    const { ends } = this;
    const at = 6 * border;
    const alongX = ends[at + 3]! - ends[at]!;
    const alongZ = ends[at + 5]! - ends[at + 2]!;
    const projected = ((x - ends[at]!) * alongX + (z - ends[at + 2]!) * alongZ) / (alongX ** 2 + alongZ ** 2);
    // A border that is a point gives NaN.
    const share = projected > 0 ? Math.min(1, projected) : 0;
    pointFrom(ends, at, out);
    out.x += share * alongX;
    out.y += share * (ends[at + 4]! - ends[at + 1]!);
    out.z += share * alongZ;
    return Math.sqrt((out.x - x) ** 2 + (out.z - z) ** 2);
  }

  /** The unit vector that points from the border into its polygon. */
  inwards(border: number, out: Vec3): Vec3 {
    const { ends } = this;
    const alongX = ends[6 * border + 3]! - ends[6 * border]!;
    const alongZ = ends[6 * border + 5]! - ends[6 * border + 2]!;
    const length = Math.sqrt(alongX ** 2 + alongZ ** 2) || 1;
    out.x = alongZ / length;
    out.y = 0;
    out.z = -alongX / length;
    return out;
  }

  contains(polygon: number, { x, z }: Vec3): boolean {
    const { ends } = this;
    for (let at = 6 * this.firstBorders[polygon]!; at < 6 * this.firstBorders[polygon + 1]!; at += 6) {
      const alongX = ends[at + 3]! - ends[at]!;
      const alongZ = ends[at + 5]! - ends[at + 2]!;
      if ((x - ends[at]!) * alongZ < (z - ends[at + 2]!) * alongX) return false;
    }
    return true;
  }

  private addOutline(
    corners: Triple[],
    joins: Join[],
    addBorder: (neighbour: number, left: Triple, right: Triple) => void,
  ): void {
    for (const [edge, left] of corners.entries()) {
      const right = corners[(edge + 1) % corners.length]!;
      const at = (share: number) =>
        left.map((value, axis) => value + (right[axis]! - value) * share) as Triple;
      let covered = 0;
      for (const { reference, from, to } of joins.filter((join) => join.edge === edge).sort(byStart)) {
        if (from - covered > SLIGHTEST_GAP) addBorder(NOWHERE, at(covered), at(from));
        addBorder(this.polygonOf(reference), at(from), at(to));
        covered = Math.max(covered, to);
      }
      if (1 - covered > SLIGHTEST_GAP) addBorder(NOWHERE, at(covered), right);
    }
  }
}

const byStart = (a: Join, b: Join) => a.from - b.from;
