// Puts baked tiles together as a nav file, if Detour can name all of their polygons.

import { SkeinError } from "../../shared/errors.ts";
import { DetourTile } from "../../shared/nav/detour-tile.ts";
import {
  bitsFor,
  type NavContents,
  type PolygonPlace,
  REFERENCE_BITS,
} from "../../shared/nav/nav-contents.ts";
import { encodeNavFile } from "../../shared/nav/nav-file.ts";
import { MAX_NAV_FILE_BYTES } from "../../shared/nav/nav-terms.ts";
import { count } from "../../shared/wording.ts";
import type { Grid } from "./grid.ts";
import type { Level } from "./level.ts";
import type { Attachment } from "./links.ts";
import type { Settings } from "./sidecar.ts";
import type { TileBaker } from "./tile-baker.ts";

/** Detour names a neighbour in the same tile with 15 bits. */
const MAX_POLYGONS_PER_TILE = 2 ** 15 - 1;

export function checkReferences(name: string, tiles: number, mostPolygons: number): void {
  if (tiles === 0) return;
  const room = Math.min(MAX_POLYGONS_PER_TILE, 2 ** (REFERENCE_BITS - bitsFor(tiles)));
  if (mostPolygons <= room) return;
  throw new SkeinError(
    "level-too-large",
    `${name} has a tile of ${count(mostPolygons, "polygon")} and links. With ${count(tiles, "tile")}, Detour's ` +
      `32-bit references can name only ${room} in each.`,
    "Set a larger cell.size or another tileSize, or bake the level in parts.",
  );
}

export function assemble(
  { links, byTile }: Attachment,
  baker: TileBaker,
  grid: Grid,
  settings: Settings,
): NavContents {
  const tiles = Array.from(byTile, ([mesh, own]) => baker.pack(mesh, own));
  const places = new Map<number, PolygonPlace>();
  for (const [tile, data] of tiles.entries()) {
    const { linkIds, groundPolygons } = new DetourTile(data);
    for (const [index, id] of linkIds.entries()) places.set(id, { tile, polygon: groundPolygons + index });
  }
  const groups = settings.routeGroups.map(({ name, enabledByDefault, bounds, linkIds }) => ({
    name,
    enabledByDefault,
    bounds,
    polygons: [] as PolygonPlace[],
    linkIds: [...new Set(linkIds)].filter((id) => places.has(id)),
  }));
  for (const [tile, { zones }] of [...byTile.keys()].entries()) {
    for (const [polygon, zone] of zones.entries()) {
      for (const group of zone.groups) groups[group]!.polygons.push({ tile, polygon });
    }
  }
  const { agent, cell, areas } = settings;
  const placed = links.map((link) => ({ ...link, ...places.get(link.id)! }));
  return { agent, cell, origin: grid.origin, tileSize: grid.tileSize, areas, tiles, links: placed, groups };
}

export function encode(nav: NavContents, { name }: Level): Uint8Array<ArrayBuffer> {
  const mostPolygons = nav.tiles.reduce((most, data) => Math.max(most, new DetourTile(data).polygons), 0);
  checkReferences(name, nav.tiles.length, mostPolygons);
  const bytes = encodeNavFile(nav);
  if (bytes.length <= MAX_NAV_FILE_BYTES) return bytes;
  const problem = `${name} makes a nav file of over ${MAX_NAV_FILE_BYTES / 2 ** 20} MiB.`;
  throw new SkeinError("level-too-large", problem, "Set a larger cell.size, or bake the level in parts.");
}
