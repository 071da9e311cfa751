import { SkeinError } from "../../shared/errors.ts";
import type { Vec3, VectorLike } from "../../shared/vectors.ts";

/** As far as the pose channel reaches. */
const FURTHEST = 130_000;

/** Throws `bad-argument` unless each is a point. */
export function packPoints(...points: VectorLike[]): Float32Array {
  const floats = new Float32Array(3 * points.length);
  for (const [index, point] of points.entries()) {
    const { x, y, z } = Object(point) as Vec3;
    const isList = Array.isArray(point) || ArrayBuffer.isView(point);
    const triple = isList ? Array.from(point as ArrayLike<number>) : [x, y, z];
    if (triple.length !== 3 || !triple.every(isCoordinate))
      throw notPoint(`(${triple.map(String).join(", ")})`);
    floats.set(triple, 3 * index);
  }
  return floats;
}

/** Checks an array with `each` points for a query, and returns how many queries that makes. */
export function countQueries(floats: Float32Array, each: number): number {
  if (!(floats instanceof Float32Array) || floats.length % (3 * each) !== 0) {
    throw new SkeinError(
      "bad-argument",
      "The points are not a Float32Array of whole queries.",
      `Give ${3 * each} floats for each.`,
    );
  }
  const bad = floats.findIndex((value) => !isCoordinate(value));
  if (bad >= 0) throw notPoint(`In query ${Math.floor(bad / (3 * each))}, one with ${floats[bad]}`);
  return floats.length / (3 * each);
}

function isCoordinate(value: number): boolean {
  return typeof value === "number" && Math.abs(value) <= FURTHEST;
}

function notPoint(what: string): SkeinError {
  return new SkeinError(
    "bad-argument",
    `${what} is not a point.`,
    `Give x, y and z in metres, within ${FURTHEST} of the origin.`,
  );
}
