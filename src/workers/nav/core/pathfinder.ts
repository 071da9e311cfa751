// Detour's queries, on buffers that are made once.

import { MAX_NODES, MAX_PATH_POINTS } from "../../../shared/nav/nav-terms.ts";
import type { Vec3 } from "../../../shared/vectors.ts";
import type { RawMesh } from "./add-tiles.ts";
import { type Arena, BUFFER_TOO_SMALL, type ByAddress, type Detour, OUT_OF_NODES } from "./detour.ts";
import type { Filter } from "./filter.ts";
import { distance, newPoint } from "./points.ts";
import { NOWHERE, type Surface } from "./surface.ts";
import type { WorkMeter } from "./work-meter.ts";

/** A point on the mesh. */
export interface Place extends Vec3 {
  polygon: number;
}

export const newPlace = (): Place => ({ x: 0, y: 0, z: 0, polygon: NOWHERE });

export type SearchOutcome = "complete" | "partial" | "cut-short";

/** Word offsets in `dtNavMeshQuery`, `dtNodePool` and the binding's arrays. */
const QUERY_NODE_POOL = 16;
const POOL = { limit: 3, used: 5 } as const;
const ARRAY = { words: 3, data: 0, size: 1 } as const;

/** A polygon has a node for each side from which a search can enter its tile. */
const NODES_PER_POLYGON = 4;
/** Detour visits every square of the grid that a box covers, whether or not a tile is there. */
const MOST_TILES_REACHED = 1024;
/** About what finding the nearest polygon costs, in nodes. */
const LOOKUP_WORK = 8;
const STARTS_LINK = 4;
/** A goal this near to open ground, in metres, is on its edge. */
const ON_EDGE = 0.02;

export class Pathfinder {
  /** Whether the last search wanted more nodes. It may have reached the goal even so, by a worse way. */
  ranOutOfNodes = false;
  /** How many polygons the last search's corridor has. */
  corridorLength = 0;
  /** How many points `straighten` made, and whether there were more. */
  pointCount = 0;
  hasMorePoints = false;

  private readonly detour: Detour;
  private readonly query: ByAddress<InstanceType<Detour["NavMeshQuery"]>>;
  private readonly maxNodes: number;
  /** Addresses. */
  private readonly at: Record<
    | "pool"
    | "from"
    | "to"
    | "found"
    | "number"
    | "flag"
    | "corridor"
    | "givenCorridor"
    | "points"
    | "pointFlags"
    | "pointPolygons",
    number
  >;
  private readonly extents = newPoint();

  constructor(
    private readonly arena: Arena,
    mesh: RawMesh,
    private readonly surface: Surface,
    private readonly meter: WorkMeter,
    private readonly tileSize: number,
  ) {
    const { detour } = arena;
    this.detour = detour;
    this.maxNodes = Math.min(MAX_NODES, NODES_PER_POLYGON * surface.count + 16);
    const query = arena.own(new detour.NavMeshQuery());
    query.init(mesh, this.maxNodes);
    this.query = query as unknown as typeof this.query;
    const array = (words: number) => {
      const [address, data] = [arena.words(ARRAY.words), arena.words(words)];
      detour.HEAPU32[(address >> 2) + ARRAY.data] = data;
      return address;
    };
    this.at = {
      pool: arena.follow(detour.getPointer(query.m_navQuery), QUERY_NODE_POOL),
      from: arena.words(3),
      to: arena.words(3),
      found: arena.words(3),
      number: arena.words(1),
      flag: arena.words(1),
      corridor: detour.getPointer(arena.own(new detour.UnsignedIntArray())),
      givenCorridor: array(this.maxNodes),
      points: array(3 * MAX_PATH_POINTS),
      pointFlags: array(MAX_PATH_POINTS / 4),
      pointPolygons: array(MAX_PATH_POINTS),
    };
    if (arena.follow(this.at.pool, POOL.limit) !== this.maxNodes)
      throw new Error("This build of Detour keeps its node pool somewhere else.");
  }

  /** Finds the nearest place within `reach`. If there is none, `out` gets `NOWHERE` and keeps its point. */
  locate(point: Vec3, filter: Filter, reach: number, out: Place): boolean {
    const { arena, at, extents } = this;
    this.meter.work += LOOKUP_WORK;
    extents.y = reach;
    extents.x = extents.z = Math.min(reach, MOST_TILES_REACHED * this.tileSize);
    this.detour.HEAPU32[at.number >> 2] = 0;
    const [centre, box] = [arena.put(at.from, point), arena.put(at.to, extents)];
    this.query.findNearestPoly(centre, box, filter.address, at.number, at.found, at.flag);
    const reference = arena.follow(at.number);
    arena.get(at.found, extents);
    // Detour takes any polygon whose bounds touch the box, however far away it is.
    const isFound = reference !== 0 && distance(point, extents) <= reach;
    out.polygon = isFound ? this.surface.polygonOf(reference) : NOWHERE;
    if (isFound) arena.get(at.found, out);
    return isFound;
  }

  /** Moves a place onto its polygon, which gives it its height. */
  settle(place: Place): void {
    const { arena, at } = this;
    const reference = this.surface.references[place.polygon]!;
    this.query.closestPointOnPoly(reference, arena.put(at.from, place), at.found, at.flag);
    arena.get(at.found, place);
  }

  /** Finds a corridor, and moves `goal` to where that ends. */
  search(start: Place, goal: Place, filter: Filter, maxNodes: number): SearchOutcome {
    const { arena, at } = this;
    const { references } = this.surface;
    const { polygon } = goal;
    // A point on the edge of closed ground, as `nearestPoint` gives, is in the polygons on both sides.
    if (!filter.passes(polygon) && !this.locate(goal, filter, ON_EDGE, goal)) goal.polygon = polygon;
    // The binding fixes the pool's size for good. Lowering its limit bounds this one search.
    this.detour.HEAPU32[(at.pool >> 2) + POOL.limit] = Math.min(maxNodes, this.maxNodes);
    const status = this.query.findPath(
      references[start.polygon]!,
      references[goal.polygon]!,
      arena.put(at.from, start),
      arena.put(at.to, goal),
      filter.address,
      at.corridor,
      this.maxNodes,
    );
    this.ranOutOfNodes = (status & OUT_OF_NODES) !== 0;
    this.corridorLength = arena.follow(at.corridor, ARRAY.size);
    if (start.polygon !== goal.polygon) this.meter.work += arena.follow(at.pool, POOL.used);

    let last = this.corridorAt(this.corridorLength - 1);
    if (last === goal.polygon) return "complete";
    // No one can stand on a link.
    if (this.surface.isLink(last)) last = this.corridorAt(--this.corridorLength - 1);
    goal.polygon = last;
    this.settle(goal);
    return this.ranOutOfNodes ? "cut-short" : "partial";
  }

  corridorAt(index: number): number {
    return this.surface.polygonOf(this.arena.follow(this.arena.follow(this.at.corridor), index));
  }

  /** Finds the corners of the shortest way along the last search's corridor, or along `polygons`. */
  straighten(start: Vec3, end: Vec3, polygons?: number[]): void {
    const { arena, at } = this;
    const words = this.detour.HEAPU32;
    const corridor = polygons ? at.givenCorridor : at.corridor;
    const given = polygons?.slice(0, this.maxNodes).map((polygon) => this.surface.references[polygon]!);
    if (given) words.set(given, arena.follow(corridor) >> 2);
    words[(corridor >> 2) + ARRAY.size] = given?.length ?? this.corridorLength;
    const status = this.query.findStraightPath(
      arena.put(at.from, start),
      arena.put(at.to, end),
      corridor,
      at.points,
      at.pointFlags,
      at.pointPolygons,
      at.number,
      MAX_PATH_POINTS,
      0,
    );
    this.pointCount = arena.follow(at.number);
    this.hasMorePoints = (status & BUFFER_TOO_SMALL) !== 0;
    this.meter.work += this.corridorLength;
  }

  pointAt(index: number, out: Vec3): void {
    this.arena.get(this.arena.follow(this.at.points) + 12 * index, out);
  }

  /** The place in the file of the link that starts at this point, or `NOWHERE`. */
  linkAt(index: number): number {
    const { arena, at, surface } = this;
    if ((this.detour.HEAPU8[arena.follow(at.pointFlags) + index]! & STARTS_LINK) === 0) return NOWHERE;
    return surface.links[surface.polygonOf(arena.follow(arena.follow(at.pointPolygons), index))]!;
  }
}
