/** Rapier merges faces that are nearly level with each other. A denser hull loses its volume, and can trap. */
const MOST_POINTS = 4096;
const CELLS = 16;
const thinned = new WeakMap<Float32Array, Float32Array>();

/** Of a dense cloud, the outermost point in each of 1,536 directions. */
export function thinHull(points: Float32Array): Float32Array {
  if (points.length <= 3 * MOST_POINTS) return points;
  if (!thinned.has(points)) thinned.set(points, outermostPoints(points));
  return thinned.get(points)!;
}

function outermostPoints(points: Float32Array): Float32Array {
  const kept = new Set<number>();
  for (let cell = 0; cell < CELLS * CELLS; cell++) {
    const u = (2 * (cell % CELLS) + 1) / CELLS - 1;
    const v = (2 * Math.floor(cell / CELLS) + 1) / CELLS - 1;
    for (const side of [-1, 1]) {
      kept.add(outermost(points, side, u, v));
      kept.add(outermost(points, u, side, v));
      kept.add(outermost(points, u, v, side));
    }
  }
  return Float32Array.from([...kept].flatMap((at) => [...points.subarray(at, at + 3)]));
}

function outermost(points: Float32Array, x: number, y: number, z: number): number {
  let best = 0;
  let furthest = Number.NEGATIVE_INFINITY;
  for (let at = 0; at < points.length; at += 3) {
    const reach = points[at]! * x + points[at + 1]! * y + points[at + 2]! * z;
    if (reach <= furthest) continue;
    furthest = reach;
    best = at;
  }
  return best;
}
