// Recast's steps for one tile: triangles to voxels, voxels to regions, regions to polygons, and those to Detour.

import type RecastModule from "@recast-navigation/wasm";
import { SkeinError } from "../../shared/errors.ts";
import { MAX_CORNERS } from "../../shared/nav/detour-tile.ts";
import { WALKABLE_FLAG } from "../../shared/nav/nav-contents.ts";
import type { Floor } from "./floor.ts";
import type { Grid } from "./grid.ts";
import { type Level, TRIANGLE_FLOATS } from "./level.ts";
import type { Link } from "./links.ts";
import { MAX_TILE_VOXELS, type Tile } from "./plan-tiles.ts";
import { type Recast, Scope } from "./recast.ts";
import type { Settings } from "./sidecar.ts";
import { describePoint } from "./wording.ts";
import { isObstacle, type Mark, Voxels, type Zone } from "./zones.ts";

/** In cells. */
const ISLAND_ALWAYS_KEPT = 64;
const MERGE_REGIONS_UNDER = 400;
const OUTLINE_ERROR = 1.3;
const LONGEST_WALL_EDGE = 80;
const HEIGHT_SAMPLE_STEP = 6;
const HEIGHT_ERROR = 1;

const TRIANGLES_PER_BATCH = 4096;

/** A tile's polygons, still in WebAssembly memory, since links can join them only when all tiles are known. */
export interface TileMesh {
  tile: Tile;
  /** For each polygon. */
  zones: Zone[];
  polygons: RecastModule.rcPolyMesh;
  heights: RecastModule.rcPolyMeshDetail;
}

export class TileBaker {
  readonly #kept: Scope;
  readonly #batch;

  /** Closing `kept` frees the baker, and every `TileMesh`. */
  constructor(
    private readonly recast: Recast,
    kept: Scope,
    private readonly level: Level,
    private readonly floor: Floor,
    private readonly grid: Grid,
    private readonly settings: Settings,
  ) {
    const { wasm } = recast;
    this.#kept = kept;
    this.#batch = {
      corners: this.#kept.own(new wasm.FloatArray()),
      indices: this.#kept.own(new wasm.IntArray()),
      labels: this.#kept.own(new wasm.UnsignedCharArray()),
    };
    const { corners, indices, labels } = this.#batch;
    corners.resize(TRIANGLE_FLOATS * TRIANGLES_PER_BATCH);
    indices.resize(3 * TRIANGLES_PER_BATCH);
    labels.resize(TRIANGLES_PER_BATCH);
    for (let corner = 0; corner < 3 * TRIANGLES_PER_BATCH; corner++) indices.set(corner, corner);
  }

  /** Gives nothing for a tile with no room to stand. */
  bake(tile: Tile, marks: Mark[]): TileMesh | undefined {
    const { wasm, steps, context } = this.recast;
    const { cell, agentCells } = this.settings;
    return this.#briefly((scope) => {
      const field = scope.own(steps.allocCompactHeightfield(), (it) => steps.freeCompactHeightfield(it));
      this.#voxelise(tile, field);
      if (field.spanCount === 0) return undefined;
      const voxels = new Voxels(wasm, field, tile, this.grid, cell);
      voxels.block(marks.filter(isObstacle));
      this.#demand(tile, steps.erodeWalkableArea(context, agentCells.radius, field));
      const zoneOfLabel = voxels.divide(marks.filter((mark) => !isObstacle(mark)));

      const polygons = this.#trace(field, "watershed") ?? this.#trace(field, "monotone");
      if (!polygons) throw this.#tooIntricate(tile);
      if (polygons.npolys === 0) return undefined;
      const heights = this.#kept.own(steps.allocPolyMeshDetail(), (it) => steps.freePolyMeshDetail(it));
      const [step, error] = [HEIGHT_SAMPLE_STEP * cell.size, HEIGHT_ERROR * cell.height];
      this.#demand(tile, steps.buildPolyMeshDetail(context, polygons, field, step, error, heights));

      const zones = Array.from(
        { length: polygons.npolys },
        (_, at) => zoneOfLabel[polygons.get_areas(at) - 1]!,
      );
      zones.forEach(({ area }, polygon) => {
        polygons.set_areas(polygon, area);
        polygons.set_flags(polygon, WALKABLE_FLAG);
      });
      return { tile, zones, polygons, heights };
    });
  }

  /** Detour's data for a tile. It keeps the links that start in it, and leaves room for those that end in it. */
  pack({ tile, polygons, heights }: TileMesh, links: Link[]): Uint8Array {
    const { wasm, builder } = this.recast;
    const { agent, cell } = this.settings;
    return this.#briefly((scope) => {
      const params = scope.own(new wasm.dtNavMeshCreateParams());
      builder.setPolyMeshCreateParams(params, polygons);
      builder.setPolyMeshDetailCreateParams(params, heights);
      Object.assign(params, {
        tileX: tile.x,
        tileY: tile.z,
        cs: cell.size,
        ch: cell.height,
        walkableHeight: agent.height,
        walkableRadius: agent.radius,
        walkableClimb: Math.max(agent.maxClimb, cell.height),
        buildBvTree: true,
      });
      if (links.length > 0) {
        builder.setOffMeshConnections(
          params,
          links.length,
          links.flatMap(({ start, end }) => [...start, ...end]),
          links.map(() => cell.size),
          links.map(({ bidirectional }) => Number(bidirectional)),
          links.map(({ area }) => area),
          links.map(() => WALKABLE_FLAG),
          links.map(({ id }) => id),
        );
        scope.own(params, (it) => builder.freeOffMeshConnections(it));
      }
      const result = scope.own(builder.createNavMeshData(params));
      const data = scope.own(result.navMeshData);
      this.#demand(tile, result.success);
      return wasm.HEAPU8.slice(data.getDataPointer(), data.getDataPointer() + data.size);
    });
  }

  #voxelise(tile: Tile, field: RecastModule.rcCompactHeightfield): void {
    const { steps, context } = this.recast;
    const { size, height } = this.settings.cell;
    const agent = this.settings.agentCells;
    const { min, max } = tile.bounds;
    const side = this.grid.tileCells + 2 * this.grid.borderCells;
    const border = this.grid.borderCells * size;
    this.#briefly((scope) => {
      const solid = scope.own(steps.allocHeightfield(), (it) => steps.freeHeightfield(it));
      const low = [min[0] - border, min[1], min[2] - border];
      const high = [max[0] + border, max[1], max[2] + border];
      this.#demand(tile, steps.createHeightfield(context, solid, side, side, low, high, size, height));
      for (let start = 0; start < tile.triangles.length; start += TRIANGLES_PER_BATCH) {
        this.#demand(
          tile,
          this.#rasterise(tile.triangles.subarray(start, start + TRIANGLES_PER_BATCH), solid),
        );
      }
      steps.filterLowHangingWalkableObstacles(context, agent.maxClimb, solid);
      steps.filterLedgeSpans(context, agent.height, agent.maxClimb, solid);
      steps.filterWalkableLowHeightSpans(context, agent.height, solid);
      const { complaints } = this.recast;
      const isBuilt = steps.buildCompactHeightfield(context, agent.height, agent.maxClimb, solid, field);
      this.#demand(
        tile,
        isBuilt && this.recast.complaints === complaints && field.spanCount < MAX_TILE_VOXELS,
      );
    });
  }

  #rasterise(triangles: Uint32Array, solid: RecastModule.rcHeightfield): boolean {
    const { wasm, steps, context } = this.recast;
    const { corners, indices, labels } = this.#batch;
    const cornersOut = wasm.HEAPF32.subarray(corners.getDataPointer() / 4);
    const labelsOut = wasm.HEAPU8.subarray(labels.getDataPointer());
    triangles.forEach((triangle, at) => {
      labelsOut[at] = this.floor.isFlat[triangle]!;
      for (let float = 0; float < TRIANGLE_FLOATS; float++) {
        cornersOut[TRIANGLE_FLOATS * at + float] = this.level.corners[TRIANGLE_FLOATS * triangle + float]!;
      }
    });
    const [count, climb] = [triangles.length, this.settings.agentCells.maxClimb];
    return steps.rasterizeTriangles(context, corners, 3 * count, indices, labels, count, solid, climb);
  }

  /**
   * Gives nothing if Recast complains. Watershed makes the better polygons, but on a spiral stair it can lay a
   * region over itself. Monotone never does.
   */
  #trace(field: RecastModule.rcCompactHeightfield, method: "watershed" | "monotone") {
    const { wasm, steps, context, complaints } = this.recast;
    const sizes = [this.grid.borderCells, smallestIsland(this.settings), MERGE_REGIONS_UNDER] as const;
    return this.#briefly((scope) => {
      const outlines = scope.own(steps.allocContourSet(), (it) => steps.freeContourSet(it));
      const polygons = this.#kept.own(steps.allocPolyMesh(), (it) => steps.freePolyMesh(it));
      const hasRegions =
        method === "watershed"
          ? steps.buildDistanceField(context, field) && steps.buildRegions(context, field, ...sizes)
          : steps.buildRegionsMonotone(context, field, ...sizes);
      const walls = wasm.RC_CONTOUR_TESS_WALL_EDGES;
      const isTraced =
        hasRegions &&
        steps.buildContours(context, field, OUTLINE_ERROR, LONGEST_WALL_EDGE, outlines, walls) &&
        steps.buildPolyMesh(context, outlines, MAX_CORNERS, polygons);
      return isTraced && this.recast.complaints === complaints ? polygons : undefined;
    });
  }

  #briefly<T>(work: (scope: Scope) => T): T {
    const scope = new Scope(this.recast.wasm);
    try {
      return work(scope);
    } finally {
      scope.close();
    }
  }

  #demand(tile: Tile, succeeded: boolean): void {
    if (!succeeded) throw this.#tooIntricate(tile);
  }

  #tooIntricate({ bounds }: Tile): SkeinError {
    return new SkeinError(
      "level-too-large",
      `${this.level.name}: the tile at ${describePoint(bounds.min)} is too intricate for Recast, or has over 62 storeys.`,
      "Set a smaller tileSize or a larger cell.size, or simplify the level there.",
    );
  }
}

/** In cells. By default, what is smaller than the agent's own footprint is taken for the top of a prop. */
function smallestIsland({ minIslandArea, agent, cell }: Settings): number {
  const cells = (minIslandArea ?? Math.PI * agent.radius ** 2) / cell.size ** 2;
  return Math.min(cells, minIslandArea === undefined ? ISLAND_ALWAYS_KEPT : 2 ** 30);
}
