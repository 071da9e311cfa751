// Drops the floor that no one can get to, such as roofs and the insides of solids.

import { SkeinError } from "../../shared/errors.ts";
import { MAX_CORNERS } from "../../shared/nav/detour-tile.ts";
import type { PolygonPlace } from "../../shared/nav/nav-contents.ts";
import { DEFAULT_REACH } from "../../shared/nav/nav-terms.ts";
import type { Triple } from "../../shared/vectors.ts";
import { Level as LoadedLevel } from "../../workers/nav/core/level.ts";
import { newPlace } from "../../workers/nav/core/pathfinder.ts";
import { NOWHERE } from "../../workers/nav/core/surface.ts";
import type { Attachment } from "./links.ts";
import type { Wasm } from "./recast.ts";
import type { TileMesh } from "./tile-baker.ts";
import { describePoint } from "./wording.ts";

/** In Recast's arrays, a polygon has its corners and then its neighbours, and its heights have four numbers. */
const POLYGON_ITEMS = 2 * MAX_CORNERS;
const HEIGHTS_ITEMS = 4;
/** Set where the neighbour is a wall or another tile. */
const NOT_IN_TILE = 0x8000;

/** `bytes` is the nav file of all that is `whole`, whose meshes this changes. Route groups count as open. */
export function keepReachable(
  wasm: Wasm,
  whole: Attachment,
  bytes: Uint8Array,
  starts: Triple[],
  name: string,
): Attachment {
  const level = new LoadedLevel(wasm, bytes, name);
  try {
    const reached = flood(level, starts, name);
    const isReached = (place: PolygonPlace) => reached.has(level.surface.polygonAt(place));
    const lost = new Set(level.file.links.filter((link) => !isReached(link)).map(({ id }) => id));
    const isKept = ({ id }: { id: number }) => !lost.has(id);
    const byTile: Attachment["byTile"] = new Map();
    for (const [tile, [mesh, links]] of [...whole.byTile].entries()) {
      keepPolygons(mesh, (polygon) => isReached({ tile, polygon }));
      if (mesh.zones.length > 0) byTile.set(mesh, links.filter(isKept));
    }
    const warnings = [...lost].map(
      (id) => `Link ${id} cannot be reached, and is left out. Add a point near its start to reachableFrom.`,
    );
    return { links: whole.links.filter(isKept), byTile, warnings: [...whole.warnings, ...warnings] };
  } finally {
    level.dispose();
  }
}

function flood({ pathfinder, anywhere, surface }: LoadedLevel, starts: Triple[], name: string): Set<number> {
  const [reached, place] = [new Set<number>(), newPlace()];
  for (const [index, [x, y, z]] of starts.entries()) {
    if (!pathfinder.locate({ x, y, z }, anywhere, DEFAULT_REACH, place)) {
      throw new SkeinError(
        "nothing-walkable",
        `${name} has no floor within ${DEFAULT_REACH} m of reachableFrom[${index}], ${describePoint([x, y, z])}.`,
        "Move that point to where agents stand.",
      );
    }
    reached.add(place.polygon);
  }
  for (const polygon of reached) {
    for (let border = surface.firstBorders[polygon]!; border < surface.firstBorders[polygon + 1]!; border++) {
      if (surface.neighbours[border] !== NOWHERE) reached.add(surface.neighbours[border]!);
    }
  }
  return reached;
}

/** Whole islands go, so no polygon that stays loses a neighbour. */
function keepPolygons(mesh: TileMesh, isKept: (polygon: number) => boolean): void {
  const { polygons, heights, zones } = mesh;
  const kept = [...zones.keys()].filter(isKept);
  const places = new Map(kept.map((from, to) => [from, to]));
  for (const [from, to] of places) {
    for (let item = 0; item < POLYGON_ITEMS; item++) {
      const value = polygons.get_polys(POLYGON_ITEMS * from + item);
      const isNeighbour = item >= MAX_CORNERS && (value & NOT_IN_TILE) === 0;
      polygons.set_polys(POLYGON_ITEMS * to + item, isNeighbour ? places.get(value)! : value);
    }
    for (let item = 0; item < HEIGHTS_ITEMS; item++)
      heights.set_meshes(HEIGHTS_ITEMS * to + item, heights.get_meshes(HEIGHTS_ITEMS * from + item));
    polygons.set_areas(to, polygons.get_areas(from));
  }
  polygons.npolys = heights.nmeshes = kept.length;
  mesh.zones = kept.map((polygon) => zones[polygon]!);
}
