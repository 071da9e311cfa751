// One bake, from a level's triangles to the bytes of its nav file.

import { setImmediate as nextTurn } from "node:timers/promises";
import { SkeinError } from "../../shared/errors.ts";
import type { Bounds } from "../../shared/nav/nav-contents.ts";
import { assemble, checkReferences, encode } from "./assemble.ts";
import { nothingWalkable, suspectLevel } from "./diagnose.ts";
import { findFloor } from "./floor.ts";
import { Grid } from "./grid.ts";
import type { Level } from "./level.ts";
import { attachLinks } from "./links.ts";
import { findUnused, listMarks, sortMarks } from "./marks.ts";
import { planTiles, type Tile } from "./plan-tiles.ts";
import { drawPreview } from "./preview/preview.ts";
import { keepReachable } from "./reachable.ts";
import { Recast, Scope } from "./recast.ts";
import type { Settings } from "./sidecar.ts";
import { TileBaker, type TileMesh } from "./tile-baker.ts";
import type { Mark } from "./zones.ts";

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
