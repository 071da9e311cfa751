// One bake, from a level's triangles to the bytes of its nav file.

import { setImmediate as nextTurn } from "node:timers/promises";
import { SkeinError } from "../../shared/errors.ts";
import { DetourTile } from "../../shared/nav/detour-tile.ts";
import {
  type Bounds,
  bitsFor,
  encodeNavFile,
  type NavContents,
  type NavRouteGroup,
  type PolygonPlace,
  REFERENCE_BITS,
} from "../../shared/nav/nav-file.ts";
import { MAX_NAV_FILE_BYTES } from "../../shared/nav/nav-terms.ts";
import { count } from "../../shared/wording.ts";
import { nothingWalkable, suspectLevel } from "./diagnose.ts";
import { findFloor, Grid, planTiles, type Tile } from "./grid.ts";
import type { Level } from "./level.ts";
import { type Attachment, attachLinks } from "./links.ts";
import { drawPreview } from "./preview/preview.ts";
import { keepReachable } from "./reachable.ts";
import { Recast, Scope } from "./recast.ts";
import type { Settings } from "./sidecar.ts";
import { TileBaker, type TileMesh } from "./tile-baker.ts";
import type { Mark } from "./zones.ts";

/** Detour names a neighbour in the same tile with 15 bits. */
const MAX_POLYGONS_PER_TILE = 2 ** 15 - 1;

/** For `bakeNavMesh`. */
export interface BakeOptions {
  /** Called after each tile. */
  onProgress?: (done: number, total: number) => void;
  /** Called with each of the result's warnings. One about the whole level comes early, before minutes are spent. */
  onWarning?: (warning: string) => void;
  /** Ends the bake between two tiles, with the error `cancelled`. */
  signal?: AbortSignal;
  /** Also draw the result from above. */
  preview?: boolean;
}

/** A nav file, and figures about it. */
export interface BakeResult {
  /** The nav file. The same input gives the same bytes. */
  bytes: Uint8Array<ArrayBuffer>;
  /** How many went in, after `includedNodes`. */
  triangles: number;
  polygons: number;
  tiles: number;
  /** Of those triangles, in metres. */
  bounds: Bounds;
  warnings: string[];
  /** A PNG, if it was asked for. */
  preview?: Uint8Array;
}

export async function bakeLevel(level: Level, settings: Settings, options: BakeOptions): Promise<BakeResult> {
  const floor = findFloor(level, settings.agent.maxSlope);
  if (!floor) throw nothingWalkable(level, settings);
  const grid = new Grid(floor, settings);
  const tiles = planTiles(level, floor, grid, settings);
  const marks = listMarks(settings);

  const warnings: string[] = [];
  const warn = (found: string[]) => {
    for (const warning of found) {
      warnings.push(warning);
      options.onWarning?.(warning);
    }
  };
  // Not before there is floor: without any, the error says the same.
  const hooks = { ...options, onFirstFloor: () => warn(suspectLevel(level, settings)) };

  const recast = await Recast.load();
  const kept = new Scope(recast.wasm);
  let hasTrapped = false;
  try {
    const baker = new TileBaker(recast, kept, level, floor, grid, settings);
    const meshes = await bakeTiles(baker, tiles, sortMarks([...marks.values()], grid), grid, level, hooks);
    if (meshes.length === 0) throw nothingWalkable(level, settings);
    let attachment = attachLinks(meshes, baker, grid, settings);
    if (settings.reachableFrom.length > 0) {
      const whole = encode(assemble(attachment, baker, grid, settings), level);
      attachment = keepReachable(recast.wasm, attachment, whole, settings.reachableFrom, level.name);
    }
    const { byTile } = attachment;
    const nav = assemble(attachment, baker, grid, settings);
    const bytes = encode(nav, level);
    warn([...attachment.warnings, ...findUnused(nav.groups, marks, settings)]);
    return {
      bytes,
      triangles: level.triangleCount,
      polygons: [...byTile.keys()].reduce((sum, { zones }) => sum + zones.length, 0),
      tiles: byTile.size,
      bounds: level.bounds,
      warnings,
      preview: options.preview ? drawPreview(nav, level) : undefined,
    };
  } catch (cause) {
    hasTrapped = cause instanceof Error && cause.name === "RuntimeError";
    if (!hasTrapped) throw cause;
    const fix = "Set a smaller tileSize or a larger cell.size.";
    throw new SkeinError("level-too-large", `${level.name} made Recast run out of memory.`, fix, { cause });
  } finally {
    recast.finish(hasTrapped, () => kept.close());
  }
}

/** Each is kept under the override or group that it came from. */
function listMarks({ areaOverrides, routeGroups, areas }: Settings): Map<object, Mark> {
  const marks = new Map<object, Mark>();
  for (const override of areaOverrides) {
    const { bounds, walkable } = override;
    const area = walkable ? areas.findIndex(({ name }) => name === override.name) : undefined;
    if (bounds) marks.set(override, { bounds, area, isUsed: false });
  }
  for (const [index, group] of routeGroups.entries()) {
    if (group.bounds) marks.set(group, { bounds: group.bounds, group: index, isUsed: false });
  }
  return marks;
}

function sortMarks(marks: Mark[], grid: Grid): Map<number, Mark[]> {
  const bySquare = new Map<number, Mark[]>();
  for (const mark of marks) {
    grid.forSquaresNear(
      mark.bounds,
      (square) => bySquare.get(square)?.push(mark) ?? bySquare.set(square, [mark]),
    );
  }
  return bySquare;
}

async function bakeTiles(
  baker: TileBaker,
  tiles: Tile[],
  marks: Map<number, Mark[]>,
  grid: Grid,
  level: Level,
  { onProgress, signal, onFirstFloor }: BakeOptions & { onFirstFloor(): void },
): Promise<TileMesh[]> {
  const meshes: TileMesh[] = [];
  let mostPolygons = 0;
  for (const [index, tile] of tiles.entries()) {
    await nextTurn();
    if (signal?.aborted) {
      throw new SkeinError("cancelled", "The bake was cancelled.", "Nothing was written.", {
        cause: signal.reason,
      });
    }
    const mesh = baker.bake(tile, marks.get(grid.squareOf(tile)) ?? []);
    if (mesh && meshes.length === 0) onFirstFloor();
    if (mesh) meshes.push(mesh);
    mostPolygons = Math.max(mostPolygons, mesh?.zones.length ?? 0);
    checkReferences(level.name, meshes.length, mostPolygons);
    onProgress?.(index + 1, tiles.length);
  }
  return meshes;
}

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

function assemble(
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

function encode(nav: NavContents, { name }: Level): Uint8Array<ArrayBuffer> {
  const mostPolygons = nav.tiles.reduce((most, data) => Math.max(most, new DetourTile(data).polygons), 0);
  checkReferences(name, nav.tiles.length, mostPolygons);
  const bytes = encodeNavFile(nav);
  if (bytes.length <= MAX_NAV_FILE_BYTES) return bytes;
  const problem = `${name} makes a nav file of over ${MAX_NAV_FILE_BYTES / 2 ** 20} MiB.`;
  throw new SkeinError("level-too-large", problem, "Set a larger cell.size, or bake the level in parts.");
}

function findUnused(
  groups: NavRouteGroup[],
  marks: Map<object, Mark>,
  { areaOverrides, offMeshLinks, areas }: Settings,
): string[] {
  const advice = "Check that its bounds hold the floor, in height too.";
  const overrides = areaOverrides.flatMap((override, index) =>
    marks.get(override)?.isUsed === false
      ? [`areaOverrides[${index}], "${override.name}", covers no floor. ${advice}`]
      : [],
  );
  const empty = groups.flatMap(({ name, bounds, polygons, linkIds }) => {
    if (polygons.length > 0 || (!bounds && linkIds.length > 0)) return [];
    const what = linkIds.length > 0 ? "no polygon, only links" : "nothing";
    return [
      `Route group "${name}" selects ${what}. ${bounds ? advice : "Give it bounds, or links that touch the mesh."}`,
    ];
  });
  const placed = new Set([
    ...areaOverrides.flatMap(({ name, bounds }) => (bounds ? [name] : [])),
    ...offMeshLinks.map(({ area }) => area),
  ]);
  const nowhere = areas
    .slice(1)
    .filter(({ name }) => !placed.has(name))
    .map(
      ({ name }) => `The area "${name}" is nowhere. Give its override bounds, or name it as a link's area.`,
    );
  return [...overrides, ...nowhere, ...empty];
}
