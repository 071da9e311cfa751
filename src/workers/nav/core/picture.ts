// What debug drawing shows.

import { DetourTile } from "../../../shared/nav/detour-tile.ts";
import type { MeshPicture } from "../../../shared/nav/nav-contract.ts";
import type { Agent } from "./agent.ts";
import type { Level } from "./level.ts";
import { newPoint } from "./points.ts";
import { CLOSED_FLAG } from "./routes.ts";
import { NOWHERE } from "./surface.ts";

export function pictureOf({ file, surface, routes }: Level): MeshPicture {
  const isOpen = (polygon: number) => (routes.flags[polygon]! & CLOSED_FLAG) === 0;
  const grouped = new Set(routes.members.flat());
  const areas = file.areas.map((): number[] => []);
  const [open, closed, walls, seams]: [number[], number[], number[], number[]] = [[], [], [], []];
  for (const [index, bytes] of file.tiles.entries()) {
    const tile = new DetourTile(bytes);
    for (let inTile = 0; inTile < tile.groundPolygons; inTile++) {
      const polygon = surface.polygonAt({ tile: index, polygon: inTile });
      const inGroup = isOpen(polygon) ? open : closed;
      (grouped.has(polygon) ? inGroup : areas[surface.areas[polygon]!]!).push(
        ...tile.surfaceOf(inTile).flat(2),
      );
      for (
        let border = surface.firstBorders[polygon]!;
        border < surface.firstBorders[polygon + 1]!;
        border++
      ) {
        const beyond = surface.neighbours[border]!;
        if (beyond > polygon || surface.isLink(beyond)) continue;
        (beyond === NOWHERE ? walls : seams).push(...surface.ends.subarray(6 * border, 6 * border + 6));
      }
    }
  }
  const pack = (floats: number[]) => Float32Array.from(floats);
  return {
    areas: areas.map(pack),
    open: pack(open),
    closed: pack(closed),
    walls: pack(walls),
    seams: pack(seams),
    linksOpen: file.links.map((link) => isOpen(surface.polygonAt(link))),
  };
}

/** Writes the way that each agent has yet to go, until `segments` is full. Returns the floats written. */
export function tracePaths({ pathfinder }: Level, agents: Agent[], segments: Float32Array): number {
  const point = newPoint();
  let written = 0;
  for (const { state, place, corridor } of agents) {
    if (state !== "walking") continue;
    pathfinder.straighten(place, corridor.end, corridor.polygons);
    const ends = 2 * (pathfinder.pointCount - 1);
    if (written + 3 * ends > segments.length) break;
    for (let end = 0; end < ends; end++) {
      pathfinder.pointAt((end + 1) >> 1, point);
      segments[written++] = point.x;
      segments[written++] = point.y;
      segments[written++] = point.z;
    }
  }
  return written;
}
