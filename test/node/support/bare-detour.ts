// A nav file loaded into Detour with nothing of Skein's in between, to judge what the baker wrote.

import { Detour, init, NavMesh, NavMeshParams, NavMeshQuery, UnsignedCharArray } from "recast-navigation";
import type { PolygonPlace } from "../../../src/shared/nav/nav-contents.ts";
import { decodeNavFile } from "../../../src/shared/nav/nav-file.ts";
import type { Triple } from "../../../src/shared/vectors.ts";

const MOST_POLYGONS = 4096;
const vector = ([x, y, z]: Triple) => ({ x, y, z });

export async function openInDetour(bytes: Uint8Array) {
  await init();
  const nav = decodeNavFile(bytes);
  const { tileSize, maxTiles, maxPolys } = nav;
  const mesh = new NavMesh();
  const grid = { orig: vector(nav.origin), tileWidth: tileSize, tileHeight: tileSize, maxTiles, maxPolys };
  if (!mesh.initTiled(NavMeshParams.create(grid))) throw new Error("Detour refused the grid.");
  const bases = nav.tiles.map((tile) => {
    const data = new UnsignedCharArray();
    data.copy(tile);
    return mesh.addTile(data, Detour.DT_TILE_FREE_DATA, 0).tileRef;
  });
  const refOf = ({ tile, polygon }: PolygonPlace) => bases[tile]! + polygon;
  const query = new NavMeshQuery(mesh, { maxNodes: 16_384 });
  for (const [id, { cost }] of nav.areas.entries()) query.defaultFilter.setAreaCost(id, cost);
  const nearest = (point: Triple) =>
    query.findNearestPoly(vector(point), { halfExtents: vector([0.3, 1, 0.3]) });

  return {
    nav,
    isOnMesh: (point: Triple) => nearest(point).nearestRef !== 0 && nearest(point).isOverPoly,
    areaAt: (point: Triple) => nav.areas[mesh.getPolyArea(nearest(point).nearestRef).area]!.name,

    /** Closes these route groups, and opens all others. */
    close(...names: string[]) {
      for (const isClosing of [false, true]) {
        for (const { name, polygons, linkIds } of nav.groups) {
          if (names.includes(name) !== isClosing) continue;
          const links = nav.links.filter(({ id }) => linkIds.includes(id));
          for (const place of [...polygons, ...links]) mesh.setPolyFlags(refOf(place), Number(!isClosing));
        }
      }
    },

    path(from: Triple, to: Triple) {
      const [start, end] = [nearest(from), nearest(to)];
      if (!start.nearestRef || !end.nearestRef) return { status: "none", length: 0, links: [] };
      const ends = [start.nearestPoint, end.nearestPoint] as const;
      const { polys } = query.findPath(start.nearestRef, end.nearestRef, ...ends, {
        maxPathPolys: MOST_POLYGONS,
      });
      const refs = [...polys.getHeapView()];
      const straight = query.findStraightPath(...ends, polys, { maxStraightPathPoints: MOST_POLYGONS });
      const points = straight.straightPath.toTypedArray();
      let length = 0;
      for (let at = 3; at < 3 * straight.straightPathCount; at += 3) {
        length += Math.hypot(...[0, 1, 2].map((axis) => points[at + axis]! - points[at + axis - 3]!));
      }
      return {
        status: refs.at(-1) === end.nearestRef ? "complete" : "partial",
        length,
        links: refs.flatMap((ref) => nav.links.filter((link) => refOf(link) === ref).map(({ id }) => id)),
      };
    },
  };
}
