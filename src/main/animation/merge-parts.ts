import {
  BufferAttribute,
  BufferGeometry,
  type Material,
  Matrix3,
  type Matrix4,
  type Mesh,
  type Sphere,
  Vector3,
} from "three/webgpu";
import { JOINTS, WEIGHTS } from "./skinning.ts";

export interface Part {
  mesh: Mesh;
  toModel: Matrix4;
  isSkinned: boolean;
  /** The rig's joint for one of the mesh's bones. A rigid part has one, whatever is asked. */
  jointOf(bone: number): number;
}

export interface Merged {
  geometry: BufferGeometry;
  material: Material | Material[];
}

/** `count` of a part's vertices, which start at `from` in its own geometry and at `to` in the merged one. */
interface Run {
  from: number;
  to: number;
  count: number;
}

/** Vertices or triangles between two pauses. */
const STEP = 2048;
const point = new Vector3();

/** One indexed geometry with a group for each material. Each joint's bounds grow to hold its vertices. */
export function* mergeParts(
  parts: readonly Part[],
  joints: readonly { bounds: Sphere }[],
): Generator<void, Merged> {
  const geometry = emptyGeometry(parts.map(({ mesh }) => mesh.geometry));
  const triangles = new Map<Material, number[]>();
  let first = 0;
  for (const part of parts) {
    const source = withNormals(part.mesh.geometry);
    const { count } = source.attributes.position!;
    for (let from = 0; from < count; from += STEP) {
      const run = { from, to: first + from, count: Math.min(STEP, count - from) };
      copyVertices(source, part.toModel, geometry, run);
      bindVertices(part, geometry, run, joints);
      yield;
    }
    yield* listTriangles(part, first, triangles);
    first += count;
  }

  const index = new Uint32Array([...triangles.values()].reduce((sum, { length }) => sum + length, 0));
  let start = 0;
  for (const corners of triangles.values()) {
    index.set(corners, start);
    geometry.addGroup(start, corners.length, geometry.groups.length);
    start += corners.length;
  }
  geometry.setIndex(new BufferAttribute(index, 1));
  const materials = [...triangles.keys()];
  return { geometry, material: materials.length === 1 ? materials[0]! : materials };
}

function emptyGeometry(sources: readonly BufferGeometry[]): BufferGeometry {
  const sizes = new Map([
    ["normal", 3],
    [JOINTS, 4],
    [WEIGHTS, 4],
  ]);
  for (const [name, { itemSize }] of sources.flatMap(({ attributes }) => Object.entries(attributes)))
    sizes.set(name, Math.max(itemSize, sizes.get(name) ?? 0));
  // Without tangents three.js derives them from the UVs, which it would not for parts that only lack them.
  if (!sources.every((source) => source.hasAttribute("tangent"))) sizes.delete("tangent");

  const count = sources.reduce((sum, { attributes }) => sum + attributes.position!.count, 0);
  const geometry = new BufferGeometry();
  for (const [name, size] of sizes) {
    const values = new Float32Array(count * size).fill(name === "color" ? 1 : 0);
    geometry.setAttribute(name, new BufferAttribute(values, size));
  }
  return geometry;
}

function withNormals(geometry: BufferGeometry): BufferGeometry {
  if (geometry.hasAttribute("normal")) return geometry;
  const copy = geometry.clone();
  copy.computeVertexNormals();
  return copy;
}

function copyVertices(source: BufferGeometry, toModel: Matrix4, merged: BufferGeometry, run: Run): void {
  const { count } = run;
  for (const [name, from] of Object.entries(source.attributes)) {
    const to = merged.attributes[name] as BufferAttribute | undefined;
    if (to === undefined) continue;
    const values = to.array.subarray(run.to * to.itemSize, (run.to + count) * to.itemSize);
    for (let vertex = 0; vertex < count; vertex++)
      for (let i = 0; i < from.itemSize; i++)
        values[vertex * to.itemSize + i] = from.getComponent(run.from + vertex, i);

    const own = new BufferAttribute(values, to.itemSize);
    if (name === "position") own.applyMatrix4(toModel);
    else if (name === "normal") own.applyNormalMatrix(new Matrix3().getNormalMatrix(toModel));
    else if (name === "tangent") own.transformDirection(toModel);
    if (name === "tangent" && toModel.determinant() < 0)
      for (let vertex = 0; vertex < count; vertex++) own.setW(vertex, -own.getW(vertex));
  }
}

/** Replaces the mesh's bones with the rig's joints, and makes each vertex's weights add up to 1. */
function bindVertices(
  part: Part,
  merged: BufferGeometry,
  { to, count }: Run,
  joints: readonly { bounds: Sphere }[],
): void {
  const { position, [JOINTS]: indices, [WEIGHTS]: weights } = merged.attributes;
  const known: number[] = [];
  for (let vertex = to; vertex < to + count; vertex++) {
    let total = weights!.getX(vertex) + weights!.getY(vertex) + weights!.getZ(vertex) + weights!.getW(vertex);
    if (!part.isSkinned || !(total > 0)) {
      weights!.setXYZW(vertex, 1, 0, 0, 0);
      total = 1;
    }
    point.fromBufferAttribute(position!, vertex);
    for (let i = 0; i < 4; i++) {
      const weight = weights!.getComponent(vertex, i) / total;
      const bone = indices!.getComponent(vertex, i);
      if (weight > 0) {
        known[bone] ??= part.jointOf(bone);
        joints[known[bone]]!.bounds.expandByPoint(point);
      }
      weights!.setComponent(vertex, i, weight);
      indices!.setComponent(vertex, i, weight > 0 ? known[bone]! : 0);
    }
  }
}

function* listTriangles(
  { mesh, toModel }: Part,
  first: number,
  triangles: Map<Material, number[]>,
): Generator<void> {
  const { index, attributes, groups, drawRange } = mesh.geometry;
  const last = Math.min((index ?? attributes.position!).count, drawRange.start + drawRange.count);
  const vertexAt = (corner: number) => first + (index === null ? corner : index.getX(corner));
  // A mirror turns triangles inside out.
  const [second, third] = toModel.determinant() < 0 ? [2, 1] : [1, 2];
  const materials = [mesh.material].flat();
  for (const { start, count, materialIndex = 0 } of Array.isArray(mesh.material)
    ? groups
    : [{ start: 0, count: last }]) {
    const material = materials[materialIndex];
    if (material === undefined) continue;
    const corners = triangles.get(material) ?? [];
    triangles.set(material, corners);
    for (let at = Math.max(start, drawRange.start); at + 3 <= Math.min(start + count, last); at += 3) {
      corners.push(vertexAt(at), vertexAt(at + second), vertexAt(at + third));
      if (corners.length % (3 * STEP) === 0) yield;
    }
  }
}
