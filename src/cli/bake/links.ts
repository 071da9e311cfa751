// Moves the ends of off-mesh links onto the mesh. Detour would look only in the tile under each end, and say
// nothing when it found no polygon there.

import { DetourTile } from "../../shared/nav/detour-tile.ts";
import type { NavLink, PolygonPlace } from "../../shared/nav/nav-contents.ts";
import type { Triple } from "../../shared/vectors.ts";
import type { Grid } from "./grid.ts";
import type { Settings } from "./sidecar.ts";
import type { TileBaker, TileMesh } from "./tile-baker.ts";
import { describePoint, rounded } from "./wording.ts";

export type Link = Omit<NavLink, keyof PolygonPlace>;
type AuthoredLink = Settings["offMeshLinks"][number];
type Triangle = [Triple, Triple, Triple];

/** By default an end may be on the very edge of a floor, which the mesh keeps the agent's radius away from. */
export function reachOf(link: AuthoredLink, { agent, cell }: Settings): number {
  return link.radius ?? agent.radius + 4 * cell.size;
}

export interface Attachment {
  /** Those that touch the mesh. */
  links: Link[];
  /** Every tile, in the file's order, and the links to pack with it. */
  byTile: Map<TileMesh, Link[]>;
  /** One for each link that is left out. */
  warnings: string[];
}

export function attachLinks(
  meshes: TileMesh[],
  baker: TileBaker,
  grid: Grid,
  settings: Settings,
): Attachment {
  const surface = new Surface(meshes, baker, grid, settings);
  const links: Link[] = [];
  const byTile = new Map(meshes.map((mesh) => [mesh, [] as Link[]]));
  const warnings: string[] = [];
  for (const authored of settings.offMeshLinks) {
    const { id, bidirectional } = authored;
    const reach = reachOf(authored, settings);
    const [start, end] = [surface.nearest(authored.start, reach), surface.nearest(authored.end, reach)];
    if (!start || !end) {
      const loose = (["start", "end"] as const).filter((key) => !{ start, end }[key]);
      warnings.push(
        `Link ${id} touches no polygon within ${rounded(reach)} m of ` +
          `${loose.map((key) => `its ${key} ${describePoint(authored[key])}`).join(" or ")}, and is left out. ` +
          "Move it onto the floor, or give it a larger radius.",
      );
      continue;
    }
    const area = settings.areas.findIndex(({ name }) => name === authored.area);
    const link = { id, start: start.point, end: end.point, bidirectional, area };
    links.push(link);
    byTile.get(start.mesh)!.push(link);
    if (end.mesh === start.mesh) continue;
    byTile.get(end.mesh)!.push(link);
    // A link that leaves its tile uses three of Detour's slots there, and is given two. One that arrives is given
    // two and is not stored, so the same link reversed makes up the difference.
    byTile.get(start.mesh)!.push({ ...link, start: link.end, end: link.start });
  }
  return { links, byTile, warnings };
}

class Surface {
  readonly #meshes: Map<number, TileMesh>;
  readonly #triangles = new Map<TileMesh, Triangle[]>();

  constructor(
    meshes: TileMesh[],
    private readonly baker: TileBaker,
    private readonly grid: Grid,
    private readonly settings: Settings,
  ) {
    this.#meshes = new Map(meshes.map((mesh) => [grid.squareOf(mesh.tile), mesh]));
  }

  nearest(target: Triple, reach: number): { mesh: TileMesh; point: Triple } | undefined {
    const { agent, cell } = this.settings;
    const mostRise = Math.max(reach, agent.maxClimb + cell.height);
    let best: { mesh: TileMesh; point: Triple; distance: number } | undefined;
    const search = (square: number) => {
      const mesh = this.#meshes.get(square);
      if (!mesh) return;
      for (const triangle of this.#trianglesOf(mesh)) {
        const point = nearestFromAbove(triangle, target);
        const [run, rise] = [runBetween(point, target), Math.abs(point[1] - target[1])];
        const distance = Math.hypot(run, rise);
        if (run > reach || rise > mostRise || distance >= (best?.distance ?? Infinity)) continue;
        best = { mesh, point, distance };
      }
    };
    this.grid.forSquaresNear({ min: target, max: target }, search, reach);
    if (!best) return undefined;

    // On the very border, Detour could take the point for the next tile's.
    const [{ min, max }, inset] = [best.mesh.tile.bounds, cell.size / 8];
    for (const axis of [0, 2] as const) {
      best.point[axis] = Math.min(Math.max(best.point[axis], min[axis] + inset), max[axis] - inset);
    }
    return best;
  }

  #trianglesOf(mesh: TileMesh): Triangle[] {
    if (!this.#triangles.has(mesh)) {
      const tile = new DetourTile(this.baker.pack(mesh, []));
      this.#triangles.set(
        mesh,
        mesh.zones.flatMap((_, polygon) => tile.surfaceOf(polygon)),
      );
    }
    return this.#triangles.get(mesh)!;
  }
}

const runBetween = (a: Triple, b: Triple): number => Math.hypot(a[0] - b[0], a[2] - b[2]);

/** The point of a triangle that is nearest to `target` on a map. */
function nearestFromAbove([a, b, c]: Triangle, target: Triple): Triple {
  const [x, , z] = target;
  const weigh = (from: Triple, to: Triple) => (from[0] - x) * (to[2] - z) - (from[2] - z) * (to[0] - x);
  const [ofA, ofB, ofC] = [weigh(b, c), weigh(c, a), weigh(a, b)];
  const whole = ofA + ofB + ofC;
  if (whole !== 0 && Math.min(ofA * whole, ofB * whole, ofC * whole) >= 0) {
    return [x, (ofA * a[1] + ofB * b[1] + ofC * c[1]) / whole, z];
  }
  const onEdge = (from: Triple, to: Triple): Triple => {
    const [dx, dy, dz] = [to[0] - from[0], to[1] - from[1], to[2] - from[2]];
    const along = Math.min(
      1,
      Math.max(0, ((x - from[0]) * dx + (z - from[2]) * dz) / (dx * dx + dz * dz) || 0),
    );
    return [from[0] + along * dx, from[1] + along * dy, from[2] + along * dz];
  };
  return [onEdge(a, b), onEdge(b, c), onEdge(c, a)].reduce((best, point) =>
    runBetween(point, target) < runBetween(best, target) ? point : best,
  );
}
