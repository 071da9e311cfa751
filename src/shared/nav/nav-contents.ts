import type { Triple } from "../vectors.ts";
import { DetourTile, LARGEST_NUMBER } from "./detour-tile.ts";
import { demand } from "./file-fields.ts";

export const MAX_TILES = 65_536;
export const MAX_AREAS = 64;
export const MAX_LINKS = 65_536;
export const MAX_ROUTE_GROUPS = 65_536;
/** Of a polygon reference's 32 bits, Detour leaves this many for the tile and the polygon together. */
export const REFERENCE_BITS = 22;
/** The Detour flags of every polygon and link in a file. Closing a route group is left to the runtime. */
export const WALKABLE_FLAG = 1;

/** Below any that is baked. Detour divides by it. */
const SMALLEST_TILE = 0.01;

/** In metres and degrees. */
export interface AgentProfile {
  height: number;
  radius: number;
  maxClimb: number;
  maxSlope: number;
}

export interface Bounds {
  min: Triple;
  max: Triple;
}

export interface NavArea {
  name: string;
  /** What a metre costs here: 1 or more. */
  cost: number;
}

/** Its Detour reference is `getPolyRefBase(tile) | polygon`. */
export interface PolygonPlace {
  /** An index into `NavFile.tiles`. */
  tile: number;
  polygon: number;
}

/** An off-mesh link, and the polygon that stands for it. Both of its ends lie on the mesh. */
export interface NavLink extends PolygonPlace {
  /** Detour's `userId`. Never 0. */
  id: number;
  start: Triple;
  end: Triple;
  bidirectional: boolean;
  area: number;
}

/** Groups may overlap: a polygon or link is open only while all of its groups are. */
export interface NavRouteGroup {
  name: string;
  enabledByDefault: boolean;
  bounds: Bounds | undefined;
  /** Polygons of the ground alone. Those of its links are in `NavFile.links`. */
  polygons: PolygonPlace[];
  linkIds: number[];
}

export interface NavContents {
  agent: AgentProfile;
  cell: { size: number; height: number };
  /** Detour's `orig`. */
  origin: Triple;
  /** Detour's `tileWidth` and `tileHeight`, in metres. */
  tileSize: number;
  /** Indexed by Detour area id. The first is "ground". */
  areas: NavArea[];
  /** Data for Detour's `addTile`. When decoded, they are views of the file's bytes. */
  tiles: Uint8Array[];
  links: NavLink[];
  groups: NavRouteGroup[];
}

export interface NavFile extends NavContents {
  /** With `origin` and `tileSize`, the parameters for Detour's `initTiled`. */
  maxTiles: number;
  maxPolys: number;
}

/** How many bits of a reference it takes to tell `count` tiles, or polygons, apart. */
export function bitsFor(count: number): number {
  return Math.max(1, 32 - Math.clz32(count - 1));
}

/** Checks that the parts agree with each other, and gives the capacity that Detour needs for them. */
export function checkContents({
  agent,
  cell,
  origin,
  tileSize,
  areas,
  tiles: data,
  links,
  groups,
}: NavContents) {
  const areUnique = (keys: unknown[]) => new Set(keys).size === keys.length;
  demand(Math.min(agent.height, cell.size, cell.height, tileSize) > 0, "a size is not above zero");
  demand(Math.min(agent.radius, agent.maxClimb, agent.maxSlope) >= 0, "a measure of the agent is below zero");
  const measures = [...Object.values(agent), cell.size, cell.height, ...origin, tileSize];
  demand(
    tileSize >= SMALLEST_TILE && measures.every((metres) => Math.abs(metres) <= LARGEST_NUMBER),
    "a size or its origin is out of range",
  );
  demand(
    areas.every(({ cost }) => cost >= 1),
    "an area costs less than 1",
  );
  demand(areUnique(areas.map(({ name }) => name)), "two areas have one name");
  demand(areUnique(groups.map(({ name }) => name)), "two route groups have one name");
  demand(areUnique([0, ...links.map(({ id }) => id)]), "a link's id is 0 or repeated");

  const tiles = data.map((bytes) => new DetourTile(bytes));
  for (const tile of tiles) tile.check(areas.length);
  demand(tiles.length > 0, "it has no tiles");
  demand(areUnique(tiles.map(({ place }) => `${place}`)), "two tiles are in one place");
  const maxPolys = tiles.reduce((most, { polygons }) => Math.max(most, polygons), 2);
  demand(
    bitsFor(tiles.length) + bitsFor(maxPolys) <= REFERENCE_BITS,
    "it has more polygons than Detour can name",
  );

  const idsByTile = tiles.map(({ linkIds }) => linkIds);
  demand(idsByTile.flat().length === links.length, "its tiles hold links that it does not list");
  for (const { id, area, tile, polygon } of links) {
    const isThere = idsByTile[tile]?.[polygon - tiles[tile]!.groundPolygons] === id;
    demand(isThere && tiles[tile]!.areaOf(polygon) === area, `link ${id} is not in its tile`);
  }
  const linkIds = new Set(links.map(({ id }) => id));
  for (const group of groups) {
    const hasPolygons = group.polygons.every(
      ({ tile, polygon }) => polygon < (tiles[tile]?.groundPolygons ?? 0),
    );
    const hasLinks = group.linkIds.every((id) => linkIds.has(id));
    demand(hasPolygons && hasLinks, `route group "${group.name}" has a member that is not there`);
  }
  return { maxTiles: 2 ** bitsFor(tiles.length), maxPolys: 2 ** bitsFor(maxPolys) };
}
