// Recast never lets a polygon straddle voxels with different labels. So each mix of an area and route groups in a
// tile, a zone, gets a label of its own: polygons are then cut at every box, and a polygon's label says what holds it.

import type RecastModule from "@recast-navigation/wasm";
import { SkeinError } from "../../shared/errors.ts";
import type { Bounds } from "../../shared/nav/nav-contents.ts";
import type { Grid } from "./grid.ts";
import type { Tile } from "./plan-tiles.ts";
import type { Wasm } from "./recast.ts";
import { ROUNDING, type Settings } from "./sidecar.ts";
import { describePoint, rounded } from "./wording.ts";

/** A label is a byte, and 0 is where nobody can stand. */
const MAX_ZONES = 255;
const UNWALKABLE = 0;
/** Simplifying an outline may flatten a strip one cell wide, and a closed door with it. */
const THINNEST_CELLS = 2;

/** A box from the sidecar. It is an obstacle, or sets an area, or adds a route group. */
export interface Mark {
  bounds: Bounds;
  area?: number;
  group?: number;
  /** Set once it has met any floor. */
  isUsed: boolean;
}

export interface Zone {
  area: number;
  groups: number[];
}

export const isObstacle = ({ area, group }: Mark): boolean => area === undefined && group === undefined;

/** The floor voxels of one tile and its border. */
export class Voxels {
  constructor(
    private readonly wasm: Wasm,
    private readonly field: RecastModule.rcCompactHeightfield,
    private readonly tile: Tile,
    private readonly grid: Grid,
    private readonly cell: Settings["cell"],
  ) {}

  block(obstacles: Mark[]): void {
    for (const mark of obstacles) this.#forEachIn(mark, (voxel) => this.field.set_areas(voxel, UNWALKABLE));
  }

  /** Labels the voxels, and returns the zones: that of label 1 first. */
  divide(marks: Mark[]): Zone[] {
    const zones: Zone[] = [{ area: 0, groups: [] }];
    if (marks.length === 0) return zones;
    const zoneOf = new Uint32Array(this.field.spanCount);
    for (const mark of marks) {
      const successors: number[] = [];
      this.#forEachIn(mark, (voxel) => {
        const before = zoneOf[voxel]!;
        successors[before] ??= zones.push(withMark(zones[before]!, mark)) - 1;
        zoneOf[voxel] = successors[before];
      });
    }

    // Later boxes may have covered a zone, and two boxes of one area may have made the same zone twice.
    const kept = [zones[0]!];
    const labels = new Map([[JSON.stringify(zones[0]), 1]]);
    const labelOf: number[] = [];
    const relabel = (zone: Zone) => {
      const key = JSON.stringify(zone);
      if (!labels.has(key)) labels.set(key, kept.push(zone));
      if (kept.length > MAX_ZONES) throw this.#tooManyZones();
      return labels.get(key)!;
    };
    zoneOf.forEach((zone, voxel) => {
      if (zone === 0) return;
      labelOf[zone] ??= relabel(zones[zone]!);
      this.field.set_areas(voxel, labelOf[zone]);
    });
    return kept;
  }

  #forEachIn(mark: Mark, visit: (voxel: number) => void): void {
    const { wasm, field, tile, cell } = this;
    const { min, max } = mark.bounds;
    const [[firstX, endX], [firstZ, endZ]] = [this.#cellsOf(mark, 0, tile.x), this.#cellsOf(mark, 2, tile.z)];
    // A voxel's top is up to one cell above the floor in it.
    const low = Math.floor((min[1] - tile.bounds.min[1]) / cell.height);
    const high = Math.ceil((max[1] - tile.bounds.min[1]) / cell.height) + 1;
    // Read in place, since the binding keeps an object for each item that it is asked for. A column is 24 bits of
    // its first voxel and 8 of their count; a voxel is 8 bytes that begin with its height.
    const columns = wasm.HEAPU32.subarray(wasm.getPointer(field.get_cells(0)) / 4);
    const voxels = wasm.HEAPU16.subarray(wasm.getPointer(field.get_spans(0)) / 2);
    const { width } = field;
    for (let z = firstZ; z < endZ; z++) {
      for (let x = firstX; x < endX; x++) {
        const column = columns[z * width + x]!;
        const first = column & 0xffffff;
        for (let voxel = first; voxel < first + (column >>> 24); voxel++) {
          const height = voxels[4 * voxel]!;
          if (height < low || height > high || field.get_areas(voxel) === UNWALKABLE) continue;
          mark.isUsed = true;
          visit(voxel);
        }
      }
    }
  }

  /** Counted from the grid's origin first, so that neighbouring tiles agree. */
  #cellsOf({ bounds }: Mark, axis: 0 | 2, line: number): [first: number, end: number] {
    const { origin, tileCells, borderCells } = this.grid;
    const first = Math.floor((bounds.min[axis] - origin[axis]) / this.cell.size + ROUNDING);
    const end = Math.ceil((bounds.max[axis] - origin[axis]) / this.cell.size - ROUNDING);
    const shift = borderCells - line * tileCells;
    return [
      Math.max(0, first + shift),
      Math.min(this.field.width, Math.max(end, first + THINNEST_CELLS) + shift),
    ];
  }

  #tooManyZones(): SkeinError {
    return new SkeinError(
      "level-too-large",
      `The tile at ${describePoint(this.tile.bounds.min)} has over ${MAX_ZONES} different mixes of areas and route groups.`,
      `Set tileSize to less than its ${rounded(this.grid.tileSize)} m, or overlap fewer boxes.`,
    );
  }
}

function withMark({ area, groups }: Zone, mark: Mark): Zone {
  return { area: mark.area ?? area, groups: mark.group === undefined ? groups : [...groups, mark.group] };
}
