import { checkMask } from "./check-body.ts";
import { checkPrimitive } from "./check-shape.ts";
import * as check from "./check-values.ts";
import { MAX_COORDINATE } from "./check-values.ts";
import type { CastQuery, OverlapQuery, RayFilter, RayQuery } from "./descriptions.ts";
import type { QuerySpec } from "./engine.ts";
import { getVector, newRotation, newVector, putVector } from "./states.ts";

export const RAY_FLOATS = 6;
const MAX_RAYS = 100_000;
const FILTER_KEYS = ["layers", "ignore", "sensors"];
const RAY_FILTER_KEYS = [...FILTER_KEYS, "maxDistance"];
const RAY_KEYS = ["origin", "direction", ...RAY_FILTER_KEYS];
const CAST_KEYS = ["shape", "rotation", ...RAY_KEYS];
const OVERLAP_KEYS = ["shape", "position", "rotation", ...FILTER_KEYS];

export function checkRay(call: string, query: RayQuery): QuerySpec {
  check.keys(call, "the query", query, RAY_KEYS);
  return aimed(call, query);
}

export function checkCast(call: string, query: CastQuery): QuerySpec {
  check.keys(call, "the query", query, CAST_KEYS);
  return shaped(call, query, aimed(call, query));
}

export function checkOverlap(call: string, query: OverlapQuery): QuerySpec {
  check.keys(call, "the query", query, OVERLAP_KEYS);
  const spec = filtered(call, query);
  check.vector(call, "position", query.position, MAX_COORDINATE, spec.origin);
  return shaped(call, query, spec);
}

export function checkRays(call: string, given: ArrayLike<number>, filter: RayFilter) {
  check.keys(call, "the filter", filter, RAY_FILTER_KEYS);
  check.itemCount(call, "rays", given, RAY_FLOATS, 0, MAX_RAYS);
  const rays = check.floats(call, "rays", given, MAX_COORDINATE);
  const direction = newVector();
  for (let at = 3; at < rays.length; at += RAY_FLOATS) {
    putVector(
      rays,
      at,
      check.direction(call, "a ray's direction", getVector(rays, at, direction), direction),
    );
  }
  return { query: filtered(call, filter), rays };
}

function filtered(call: string, { layers, sensors = false, maxDistance = 1000 }: RayFilter): QuerySpec {
  const reach = check.number(call, "maxDistance", maxDistance, 0, Number.POSITIVE_INFINITY);
  return {
    origin: newVector(),
    rotation: newRotation(),
    direction: newVector(),
    maxDistance: Math.min(reach, 4 * MAX_COORDINATE),
    layers: checkMask(call, "layers", layers),
    sensors: check.flag(call, "sensors", sensors),
  };
}

function aimed(call: string, query: RayQuery): QuerySpec {
  const spec = filtered(call, query);
  check.vector(call, "origin", query.origin, MAX_COORDINATE, spec.origin);
  check.direction(call, "direction", query.direction, spec.direction);
  return spec;
}

function shaped(call: string, { shape, rotation }: CastQuery | OverlapQuery, spec: QuerySpec): QuerySpec {
  spec.shape = checkPrimitive(call, "shape", shape);
  if (rotation !== undefined) check.rotation(call, "rotation", rotation, spec.rotation);
  return spec;
}
