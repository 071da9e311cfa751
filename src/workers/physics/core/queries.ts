import { RAY_FLOATS } from "../../../shared/physics/check-query.ts";
import type { Details } from "../../../shared/physics/command.ts";
import type { Hit, RayHits } from "../../../shared/physics/contract.ts";
import type { Body } from "../../../shared/physics/descriptions.ts";
import type { QuerySpec } from "../../../shared/physics/engine.ts";
import { getVector, putVector } from "../../../shared/physics/states.ts";
import type { BodyTable } from "./body-table.ts";

export function cast({ solver, columns }: BodyTable, query: QuerySpec, ignore: number): Hit | null {
  const hit = solver.cast(query, ignore);
  if (hit === null) return null;
  const { index, distance, point, normal } = hit;
  return { body: columns.handles[index] as Body, distance, point, normal };
}

export function castRays(
  { solver, columns }: BodyTable,
  { query, rays }: Details["raycastMany"],
  ignore: number,
): Omit<RayHits, "step"> {
  const count = rays.length / RAY_FLOATS;
  const bodies = new Int32Array(count);
  const distances = new Float32Array(count).fill(Number.POSITIVE_INFINITY);
  const normals = new Float32Array(3 * count);
  for (let ray = 0; ray < count; ray++) {
    getVector(rays, ray * RAY_FLOATS, query.origin);
    getVector(rays, ray * RAY_FLOATS + 3, query.direction);
    const hit = solver.cast(query, ignore);
    if (hit === null) continue;
    bodies[ray] = columns.handles[hit.index]!;
    distances[ray] = hit.distance;
    putVector(normals, 3 * ray, hit.normal);
  }
  return { bodies, distances, normals };
}

/** In the order of their handles, since the engine's own order may differ after a snapshot. */
export function overlap({ solver, columns }: BodyTable, query: QuerySpec, ignore: number): Body[] {
  const bodies = new Set<Body>();
  solver.overlap(query, ignore, (index) => bodies.add(columns.handles[index] as Body));
  return [...bodies].sort((a, b) => a - b);
}
