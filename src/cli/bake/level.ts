// Every kind of input becomes `Triangles`, and these are gathered into one list in world space.

import { type ErrorCode, SkeinError } from "../../shared/errors.ts";
import type { Bounds } from "../../shared/nav/nav-contents.ts";
import type { Triple } from "../../shared/vectors.ts";
import { count, didYouMean } from "../../shared/wording.ts";
import { determinant, IDENTITY, multiply } from "./matrix.ts";
import type { Settings } from "./sidecar.ts";

export const MAX_TRIANGLES = 10_000_000;
/** Three corners of x, y and z. */
export const TRIANGLE_FLOATS = 9;

/** A part of a level. Seen from above, the corners of a floor go anticlockwise. */
export interface Triangles {
  /** x, y and z for each vertex. */
  positions: ArrayLike<number>;
  /** Three for each triangle. Without them, every three vertices are one. */
  indices?: ArrayLike<number>;
  /** From these positions to the world: 16 numbers, column by column. */
  matrix?: ArrayLike<number>;
  /** `includedNodes` selects it by any of these. */
  names?: readonly string[];
}

/** What messages call the level, and the code for its faults. */
export interface Source {
  name: string;
  code: ErrorCode;
}

export interface Level {
  name: string;
  triangleCount: number;
  corners: Float32Array;
  bounds: Bounds;
}

export function gatherLevel(
  all: readonly Triangles[],
  { includedNodes, model }: Settings,
  source: Source,
): Level {
  const parts = selectParts(all, includedNodes, source);
  const triangleCount = parts.reduce((sum, part) => sum + countTriangles(part, source), 0);
  if (triangleCount > MAX_TRIANGLES) throw tooManyTriangles(source.name);
  if (triangleCount === 0) {
    throw new SkeinError("nothing-walkable", `${source.name} has no faces.`, "Export the level as a mesh.");
  }

  const { scale: s } = model;
  const toMetres =
    model.up === "y"
      ? [s, 0, 0, 0, 0, s, 0, 0, 0, 0, s, 0, 0, 0, 0, 1]
      : [s, 0, 0, 0, 0, 0, -s, 0, 0, s, 0, 0, 0, 0, 0, 1];
  const corners = new Float32Array(TRIANGLE_FLOATS * triangleCount);
  let at = 0;
  for (const part of parts) {
    const matrix = multiply(toMetres, part.matrix ?? IDENTITY);
    const isMirrored = determinant(matrix) < 0;
    at += copyCorners(part, matrix, isMirrored !== model.flipFaces, corners.subarray(at), source);
  }
  return { name: source.name, triangleCount, corners, bounds: boundsOf(corners) };
}

export function tooManyTriangles(name: string): SkeinError {
  return new SkeinError(
    "level-too-large",
    `${name} has more than ${count(MAX_TRIANGLES, "triangle")}.`,
    "Bake a simpler collision mesh, or the level in parts.",
  );
}

export function emptyBounds(): Bounds {
  return { min: [Infinity, Infinity, Infinity], max: [-Infinity, -Infinity, -Infinity] };
}

/** Grows `bounds` to hold the points of `coordinates` from `start` to `end`. */
export function boundsOf(
  coordinates: ArrayLike<number>,
  start = 0,
  end = coordinates.length,
  bounds = emptyBounds(),
) {
  const { min, max } = bounds;
  for (let at = start; at < end; at += 3) {
    for (let axis = 0; axis < 3; axis++) {
      min[axis] = Math.min(min[axis]!, coordinates[at + axis]!);
      max[axis] = Math.max(max[axis]!, coordinates[at + axis]!);
    }
  }
  return bounds;
}

export const sizeOf = ({ min, max }: Bounds) => max.map((value, axis) => value - min[axis]!) as Triple;

/** Writes the normal of a triangle, as long as twice its area. */
export function faceNormal(corners: Float32Array, triangle: number, normal: number[]): void {
  const at = TRIANGLE_FLOATS * triangle;
  for (let axis = 0; axis < 3; axis++) {
    const u = at + ((axis + 1) % 3);
    const v = at + ((axis + 2) % 3);
    normal[axis] =
      (corners[u + 3]! - corners[u]!) * (corners[v + 6]! - corners[v]!) -
      (corners[v + 3]! - corners[v]!) * (corners[u + 6]! - corners[u]!);
  }
}

function selectParts(parts: readonly Triangles[], wanted: string[], { name, code }: Source) {
  if (wanted.length === 0) return parts;
  // One letter can be written in two ways, and tools differ in which they save.
  const namesOf = ({ names = [] }: Triangles) => names.map((each) => each.normalize());
  const known = new Set(parts.flatMap(namesOf));
  const chosen = new Set(wanted.map((each) => each.normalize()));
  for (const node of chosen) {
    if (known.has(node)) continue;
    const fix =
      known.size > 0 ? didYouMean(node, [...known]) : "None of its parts has a name: leave that key out.";
    throw new SkeinError(
      code,
      `${name} has no faces under the name "${node}", which includedNodes lists.`,
      fix,
    );
  }
  return parts.filter((part) => namesOf(part).some((each) => chosen.has(each)));
}

function countTriangles(part: Triangles, source: Source): number {
  const { positions, indices, matrix = IDENTITY } = part;
  const triangles = (indices?.length ?? positions.length / 3) / 3;
  if (positions.length % 3 !== 0)
    throw badPart(part, source, `has ${positions.length} numbers, not 3 a vertex`);
  if (!Number.isInteger(triangles)) throw badPart(part, source, "ends with part of a triangle");
  if (matrix.length !== 16) throw badPart(part, source, `has a matrix of ${matrix.length} numbers, not 16`);
  return triangles;
}

/** Returns how many numbers it wrote. */
function copyCorners(part: Triangles, matrix: number[], reverse: boolean, out: Float32Array, source: Source) {
  const { positions, indices } = part;
  const vertexCount = positions.length / 3;
  const cornerCount = indices?.length ?? vertexCount;
  for (let corner = 0; corner < cornerCount; corner++) {
    const from = reverse ? corner + 2 - 2 * (corner % 3) : corner;
    const vertex = indices ? indices[from]! : from;
    if (!(Number.isInteger(vertex) && vertex >= 0 && vertex < vertexCount)) {
      throw badPart(
        part,
        source,
        `has the index ${vertex} at place ${from}, but only ${vertexCount} vertices`,
      );
    }
    for (let axis = 0; axis < 3; axis++) {
      out[3 * corner + axis] =
        matrix[axis]! * positions[3 * vertex]! +
        matrix[4 + axis]! * positions[3 * vertex + 1]! +
        matrix[8 + axis]! * positions[3 * vertex + 2]! +
        matrix[12 + axis]!;
      if (!Number.isFinite(out[3 * corner + axis])) {
        throw badPart(part, source, `puts vertex ${vertex} at a position that is not finite`);
      }
    }
  }
  return 3 * cornerCount;
}

function badPart({ names }: Triangles, { name, code }: Source, fault: string): SkeinError {
  const mesh = names?.[0] ? `the mesh "${names[0]}"` : "a mesh";
  return new SkeinError(code, `${name}: ${mesh} ${fault}.`, "Mend it, or leave it out.");
}

export function triangleBounds(corners: Float32Array, triangle: number, bounds?: Bounds): Bounds {
  return boundsOf(corners, TRIANGLE_FLOATS * triangle, TRIANGLE_FLOATS * (triangle + 1), bounds);
}
