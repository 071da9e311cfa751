// The operators on vectors, quaternions and matrices, which are flat lists. Matrices go row by row.
// An operand of the wrong shape gives null.

import { float, isList, longOf, numberOf, type Value } from "../values.ts";
import type { Operator } from "./scalars.ts";

type Numbers = readonly number[];
type Three = readonly [number, number, number];
type Four = readonly [number, number, number, number];

const TINY = 1e-8;
/** Quaternions that are more alike than this are blended in a straight line. */
const NEARLY_ONE = 0.9995;
const SIDES = new Map([2, 3, 4].map((side) => [side * side, side]));

const numbers = (value: Value) => (isList(value) ? value.map(numberOf) : undefined);
const floats = (list: Numbers | undefined): Value => list?.map(float) ?? null;
const first = (count: number, value: Value) =>
  isList(value) && value.length >= count ? numbers(value.slice(0, count)) : undefined;
const three = (value: Value) => first(3, value) as Three | undefined;
const four = (value: Value) => first(4, value) as Four | undefined;
const square = (value: Value) => (isList(value) && SIDES.has(value.length) ? numbers(value) : undefined);

function both<A, B, Result>(a: A | undefined, b: B | undefined, run: (a: A, b: B) => Result) {
  return a === undefined || b === undefined ? undefined : run(a, b);
}

const dot = (a: Numbers, b: Numbers) => a.slice(0, b.length).reduce((sum, x, at) => sum + x * b[at]!, 0);
const lengthOf = (a: Numbers) => Math.sqrt(dot(a, a));
const shrunk = (a: Numbers, by: number) => a.map((x) => x / by);
const blend = (a: Numbers, ofA: number, b: Numbers, ofB: number) => a.map((x, at) => x * ofA + b[at]! * ofB);
const angleOf = (cosine: number) => Math.acos(Math.max(-1, Math.min(1, cosine)));

function cross([ax, ay, az]: Three, [bx, by, bz]: Three): Three {
  return [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx];
}

function turn2([x, y]: Numbers, angle: number): Numbers {
  return [x! * Math.cos(angle) - y! * Math.sin(angle), x! * Math.sin(angle) + y! * Math.cos(angle)];
}

function turn3(point: Three, [x, y, z, w]: Four): Numbers {
  const once = cross([x, y, z], point);
  return blend(point, 1, blend(cross([x, y, z], once), 1, once, w), 2);
}

function about([x, y, z]: Numbers, angle: number): Four {
  const sine = Math.sin(angle / 2);
  return [x! * sine, y! * sine, z! * sine, Math.cos(angle / 2)];
}

function compose([ax, ay, az, aw]: Four, [bx, by, bz, bw]: Four): Four {
  return [
    aw * bx + ax * bw + ay * bz - az * by,
    aw * by + ay * bw + az * bx - ax * bz,
    aw * bz + az * bw + ax * by - ay * bx,
    aw * bw - ax * bx - ay * by - az * bz,
  ];
}

/** `order` is such as "yxz". Each turn is about the axes that those before it have left. */
export function quatFromAngles(order: string, ...angles: Value[]): Value {
  const turns = [...order].map((name) => {
    const axis = "xyz".indexOf(name);
    return about([0, 0, 0].with(axis, 1), numberOf(angles[axis]!));
  });
  return floats(turns.reduce(compose));
}

function quatSlerp(a: Four, b: Four, share: number): Numbers {
  const side = dot(a, b) < 0 ? -1 : 1;
  const cosine = side * dot(a, b);
  const angle = Math.acos(cosine);
  const weigh = (part: number) => (cosine > NEARLY_ONE ? part : Math.sin(part * angle) / Math.sin(angle));
  return blend(a, weigh(1 - share), b, side * weigh(share));
}

/** The direction turns, and the length changes evenly. */
function slerp(a: Numbers, b: Numbers, share: number): Numbers | undefined {
  if (a.length !== b.length || (a.length !== 2 && a.length !== 3)) return undefined;
  const straight = blend(a, 1 - share, b, share);
  if (lengthOf(a) < TINY || lengthOf(b) < TINY) return straight;
  const [from, to] = [a, b].map((end) => shrunk(end, lengthOf(end))) as unknown as [Three, Three];
  const cosine = dot(from, to);
  const angle = share * angleOf(cosine);
  const length = (1 - share) * lengthOf(a) + share * lengthOf(b);
  const stretched = (unit: Numbers) => unit.map((x) => x * length);
  if (a.length === 2) return stretched(turn2(from, from[0] * to[1] < from[1] * to[0] ? -angle : angle));
  if (cosine > 1 - TINY) return straight;
  // Opposite directions have no one axis, so it takes the part of x or y that lies across them.
  const spare = Math.abs(from[0]) < 0.9 ? [1, 0, 0] : [0, 1, 0];
  const axis = cosine < TINY - 1 ? blend(spare, 1, from, -dot(spare, from)) : cross(from, to);
  return stretched(turn3(from, about(shrunk(axis, lengthOf(axis)), angle)));
}

const sideOf = (matrix: Numbers) => Math.sqrt(matrix.length);
const rowOf = (matrix: Numbers, row: number) =>
  matrix.slice(row * sideOf(matrix), (row + 1) * sideOf(matrix));

function mapCells(matrix: Numbers, cell: (row: number, column: number) => number): Numbers {
  return matrix.map((_, at) => cell(Math.floor(at / sideOf(matrix)), at % sideOf(matrix)));
}

const transpose = (matrix: Numbers) => mapCells(matrix, (row, column) => rowOf(matrix, column)[row]!);

function cofactor(matrix: Numbers, row: number, column: number): number {
  const side = sideOf(matrix);
  const minor = matrix.filter((_, at) => Math.floor(at / side) !== row && at % side !== column);
  return (row + column) % 2 === 0 ? determinant(minor) : -determinant(minor);
}

function determinant(matrix: Numbers): number {
  if (matrix.length === 1) return matrix[0]!;
  return rowOf(matrix, 0).reduce((sum, x, column) => sum + x * cofactor(matrix, 0, column), 0);
}

/** With `output` 1, whether there is one. A matrix that has none gives zeros. */
export function inverse(a: Value, output: Value): Value {
  const matrix = square(a);
  if (matrix === undefined) return null;
  const volume = determinant(matrix);
  const exists = volume !== 0 && Number.isFinite(volume);
  if (output === 1) return exists;
  return floats(mapCells(matrix, (row, column) => (exists ? cofactor(matrix, column, row) / volume : 0)));
}

function multiply(a: Numbers, b: Numbers): Numbers | undefined {
  if (a.length !== b.length) return undefined;
  const columns = transpose(b);
  return mapCells(a, (row, column) => dot(rowOf(a, row), rowOf(columns, column)));
}

function transform(vector: Numbers, matrix: Numbers): Numbers | undefined {
  return vector.length === sideOf(matrix)
    ? vector.map((_, row) => dot(rowOf(matrix, row), vector))
    : undefined;
}

function placement(at: Three, [x, y, z, w]: Four, scale: Three): Numbers {
  const rotation = [
    [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
    [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
    [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
  ];
  const rows = rotation.flatMap((cells, row) => [
    ...cells.map((cell, axis) => cell * scale[axis]!),
    at[row]!,
  ]);
  return [...rows, 0, 0, 0, 1];
}

function normalize(a: Numbers): Numbers {
  const length = lengthOf(a);
  return length > 0 && length < Infinity ? shrunk(a, length) : a.map(() => 0);
}

const extract: Operator = (a, b) => (isList(a) ? (a[Number(longOf(b))] ?? null) : null);

export const VECTOR_OPERATORS: Record<string, Operator> = {
  ...Object.fromEntries(["2", "3", "4", "2x2", "3x3", "4x4"].map((size) => [`extract${size}`, extract])),
  length: (a) => float(isList(a) ? lengthOf(numbers(a)!) : Math.abs(numberOf(a))),
  dot: (a, b) => float(both(numbers(a), numbers(b), dot) ?? numberOf(a) * numberOf(b)),
  cross: (a, b) => floats(both(three(a), three(b), cross)),
  normalize: (a) => (isList(a) ? floats(normalize(numbers(a)!)) : float(1)),
  slerp: (a, b, c) => floats(both(numbers(a), numbers(b), (from, to) => slerp(from, to, numberOf(c)))),
  rotate2D: (a, b) => floats(both(first(2, a), numberOf(b), turn2)),
  rotate3D: (a, b) => floats(both(three(a), four(b), turn3)),
  transform: (a, b) => floats(both(numbers(a), square(b), transform)),

  quatMul: (a, b) => floats(both(four(a), four(b), compose)),
  quatConjugate: (a) =>
    four(a) ? [...three(a)!.map((x) => float(-x)), (a as readonly Value[])[3] as Value] : null,
  quatAngleBetween: (a, b) => both(four(a), four(b), (p, q) => float(2 * angleOf(dot(p, q)))) ?? null,
  quatFromAxisAngle: (a, b) => floats(both(three(a), numberOf(b), about)),
  quatSlerp: (a, b, c) => floats(both(four(a), four(b), (from, to) => quatSlerp(from, to, numberOf(c)))),

  transpose: (a) => floats(square(a) && transpose(square(a)!)),
  determinant: (a) => (square(a) ? float(determinant(square(a)!)) : null),
  matMul: (a, b) => floats(both(square(a), square(b), multiply)),
  matCompose: (a, b, c) =>
    floats(four(b) && both(three(a), three(c), (at, size) => placement(at, four(b)!, size))),
};
