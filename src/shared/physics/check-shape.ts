import * as check from "./check-values.ts";
import { MAX_COORDINATE, refusal } from "./check-values.ts";
import type { Primitive, SimpleShape } from "./descriptions.ts";
import type { PrimitiveSpec, ShapeSpec } from "./engine.ts";

const MAX_HULL_POINTS = 100_000;
const MAX_TRIANGLES = 2_000_000;
const MAX_HEIGHTS = 2049 * 2049;
const PRIMITIVES = ["box", "sphere", "capsule", "cylinder"] as const;
const SHAPES = [...PRIMITIVES, "hull", "mesh", "heightfield"] as const;
/** A hull thinner than this share of its length has no inside for an engine to work with. */
const THINNEST_HULL = 1e-4;

export function checkPrimitive(call: string, name: string, shape: Primitive): PrimitiveSpec {
  check.choice(call, `${name}.type`, shape?.type, PRIMITIVES);
  if (shape.type === "box") {
    check.keys(call, name, shape, ["type", "size"]);
    const size = check.vector(call, `${name}.size`, shape.size);
    check.size(call, `the shortest side of ${name}.size`, Math.min(size.x, size.y, size.z));
    return { type: "box", size };
  }
  const radius = check.size(call, `${name}.radius`, shape.radius);
  if (shape.type === "sphere") {
    check.keys(call, name, shape, ["type", "radius"]);
    return { type: "sphere", radius };
  }
  check.keys(call, name, shape, ["type", "radius", "height"]);
  const height = check.size(call, `${name}.height`, shape.height);
  if (shape.type === "capsule" && height < 2 * radius) {
    const fix = "A capsule's height counts its caps, so give at least twice the radius.";
    throw refusal(call, `${name} is ${height} high with a radius of ${radius}`, fix);
  }
  return { type: shape.type, radius, height };
}

export function checkShape(call: string, name: string, shape: SimpleShape): ShapeSpec {
  check.choice(call, `${name}.type`, shape?.type, SHAPES);
  if (shape.type === "hull") return checkHull(call, name, shape);
  if (shape.type === "mesh") return checkMesh(call, name, shape);
  if (shape.type === "heightfield") return checkHeightfield(call, name, shape);
  return checkPrimitive(call, name, shape);
}

function checkHull(call: string, name: string, shape: SimpleShape & { type: "hull" }): ShapeSpec {
  check.keys(call, name, shape, ["type", "points"]);
  check.itemCount(call, `${name}.points`, shape.points, 3, 4, MAX_HULL_POINTS);
  const points = check.floats(call, `${name}.points`, shape.points, MAX_COORDINATE);
  if (!isFlat(points)) return { type: "hull", points };
  throw refusal(
    call,
    `${name} is a flat hull`,
    "Give points that do not all lie in one plane, or use a thin box.",
  );
}

function checkMesh(call: string, name: string, shape: SimpleShape & { type: "mesh" }): ShapeSpec {
  check.keys(call, name, shape, ["type", "points", "indices"]);
  const pointCount = check.itemCount(call, `${name}.points`, shape.points, 3, 3, 3 * MAX_TRIANGLES);
  const given = shape.indices;
  if (given === undefined) check.itemCount(call, `${name}.points`, shape.points, 9, 1, MAX_TRIANGLES);
  else check.itemCount(call, `${name}.indices`, given, 3, 1, MAX_TRIANGLES);

  const indices = new Uint32Array(given?.length ?? pointCount);
  for (let at = 0; at < indices.length; at++) {
    const index = given === undefined ? at : given[at]!;
    indices[at] = index;
    if (indices[at] !== index || index >= pointCount)
      check.integer(call, `${name}.indices[${at}]`, index, 0, pointCount - 1);
  }
  return {
    type: "mesh",
    points: check.floats(call, `${name}.points`, shape.points, MAX_COORDINATE),
    indices,
  };
}

function checkHeightfield(
  call: string,
  name: string,
  shape: SimpleShape & { type: "heightfield" },
): ShapeSpec {
  check.keys(call, name, shape, ["type", "heights", "columns", "width", "depth"]);
  const columns = check.integer(call, `${name}.columns`, shape.columns, 2, MAX_HEIGHTS >> 1);
  check.itemCount(call, `${name}.heights`, shape.heights, columns, 2, Math.floor(MAX_HEIGHTS / columns));
  return {
    type: "heightfield",
    heights: check.floats(call, `${name}.heights`, shape.heights, MAX_COORDINATE),
    columns,
    width: check.size(call, `${name}.width`, shape.width),
    depth: check.size(call, `${name}.depth`, shape.depth),
  };
}

/** Takes the longest direction out of the points, three times. The third is their thickness. */
function isFlat(points: Float32Array): boolean {
  const rest = Float64Array.from(points, (value, at) => value - points[at % 3]!);
  const dot = (at: number, x: number, y: number, z: number) =>
    rest[at]! * x + rest[at + 1]! * y + rest[at + 2]! * z;
  let least = check.MIN_SIZE;
  for (let round = 0; round < 3; round++) {
    let [x, y, z, squared] = [0, 0, 0, 0];
    for (let at = 0; at < rest.length; at += 3) {
      const own = dot(at, rest[at]!, rest[at + 1]!, rest[at + 2]!);
      if (own > squared) [x, y, z, squared] = [rest[at]!, rest[at + 1]!, rest[at + 2]!, own];
    }
    if (squared < least * least) return true;
    least = Math.max(least, THINNEST_HULL * Math.sqrt(squared));
    for (let at = 0; at < rest.length; at += 3) {
      const along = dot(at, x, y, z) / squared;
      rest[at]! -= along * x;
      rest[at + 1]! -= along * y;
      rest[at + 2]! -= along * z;
    }
  }
  return false;
}
