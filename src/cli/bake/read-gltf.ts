// The triangles of a glTF file's scene, at rest.

import {
  type Accessor,
  type Document,
  MathUtils,
  type Mesh,
  type mat4,
  type Node,
  Primitive,
} from "@gltf-transform/core";
import type { InstancedMesh } from "@gltf-transform/extensions";
import { clauseOf, SkeinError } from "../../shared/errors.ts";
import { MAX_TRIANGLES, type Triangles, tooManyTriangles } from "./level.ts";
import { IDENTITY, multiply } from "./matrix.ts";
import { openGltf } from "./open-gltf.ts";

const MAX_NODE_DEPTH = 256;
const { TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN } = Primitive.Mode;

export async function readGltf(bytes: Buffer, path: string, name: string): Promise<Triangles[]> {
  try {
    return readScene(await openGltf(bytes, path, name), name);
  } catch (cause) {
    if (cause instanceof SkeinError) throw cause;
    const fault = clauseOf(cause);
    throw new SkeinError("bad-file", `${name} cannot be read as glTF: ${fault}.`, "Export it again.", {
      cause,
    });
  }
}

interface Placed {
  node: Node;
  mesh: Mesh;
  world: number[];
  names: string[];
}

/** It counts before it reads, since a few bytes can ask for any number of triangles. */
function readScene(document: Document, name: string): Triangles[] {
  const placed = placedMeshes(document);
  const primitivesOf = once((mesh: Mesh) => mesh.listPrimitives().filter(cornerCountOf));
  const cornersOf = once((mesh: Mesh) =>
    primitivesOf(mesh).reduce((sum, each) => sum + cornerCountOf(each), 0),
  );
  const corners = placed.reduce((sum, { node, mesh }) => sum + cornersOf(mesh) * copiesOf(node), 0);
  if (corners > 3 * MAX_TRIANGLES) throw tooManyTriangles(name);

  const positionsOf = once(readPositions);
  const shapeOf = once((primitive: Primitive) => ({
    positions: positionsOf(primitive.getAttribute("POSITION")!),
    indices: readIndices(primitive),
  }));
  return placed
    .filter(({ node }) => copiesOf(node) > 0)
    .flatMap(({ node, mesh, world, names }) =>
      primitivesOf(mesh).flatMap((primitive) =>
        Array.from(placesOf(node, world), (matrix) => ({ ...shapeOf(primitive), names, matrix })),
      ),
    );
}

function placedMeshes(document: Document): Placed[] {
  const root = document.getRoot();
  const placed: Placed[] = [];
  const visit = (node: Node, parentMatrix: readonly number[], ancestors: string[]) => {
    if (ancestors.length >= MAX_NODE_DEPTH) throw new Error(`its nodes nest over ${MAX_NODE_DEPTH} deep`);
    const [world, lineage] = [multiply(parentMatrix, node.getMatrix()), [node.getName(), ...ancestors]];
    const mesh = node.getMesh();
    if (mesh) placed.push({ node, mesh, world, names: [...lineage, mesh.getName()].filter(Boolean) });
    for (const child of node.listChildren()) visit(child, world, lineage);
  };
  const scene = root.getDefaultScene() ?? root.listScenes()[0];
  const tops = scene?.listChildren() ?? root.listNodes().filter((node) => !node.getParentNode());
  for (const node of tops) visit(node, IDENTITY, []);
  return placed;
}

/** Nodes share meshes, and meshes share lists of vertices. */
function once<Key, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const made = new Map<Key, Value>();
  return (key) => made.get(key) ?? made.set(key, make(key)).get(key)!;
}

/** 0 for points and lines. */
function cornerCountOf(primitive: Primitive): number {
  const [position, mode] = [primitive.getAttribute("POSITION"), primitive.getMode()];
  if (!position || ![TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN].includes(mode)) return 0;
  const length = primitive.getIndices()?.getArray()?.length ?? position.getCount();
  return mode === TRIANGLES ? length : 3 * Math.max(0, length - 2);
}

function readPositions(position: Accessor): ArrayLike<number> {
  if (position.getElementSize() === 3 && !position.getNormalized()) return position.getArray()!;
  const positions = new Float64Array(3 * position.getCount());
  const point = [0, 0, 0];
  for (let vertex = 0; vertex < position.getCount(); vertex++) {
    positions.set(position.getElement(vertex, point), 3 * vertex);
  }
  return positions;
}

function readIndices(primitive: Primitive): Uint32Array {
  const [given, mode] = [primitive.getIndices()?.getArray(), primitive.getMode()];
  return new Uint32Array(cornerCountOf(primitive)).map((_, at) => {
    const place = mode === TRIANGLES ? at : placeInRun(mode, Math.floor(at / 3), at % 3);
    return given?.[place] ?? place;
  });
}

/** Every other triangle of a strip is listed backwards. */
function placeInRun(mode: number, triangle: number, corner: number): number {
  if (mode === TRIANGLE_FAN) return corner === 0 ? 0 : triangle + corner;
  return triangle + (triangle % 2 === 0 ? corner : 2 - corner);
}

const instancesOf = (node: Node) => node.getExtension<InstancedMesh>("EXT_mesh_gpu_instancing");

function copiesOf(node: Node): number {
  const instances = instancesOf(node);
  return instances ? (instances.listAttributes()[0]?.getCount() ?? 0) : 1;
}

function* placesOf(node: Node, world: number[]): Iterable<number[]> {
  const instances = instancesOf(node);
  if (!instances) return yield world;
  const [moves, turns, scales] = ["TRANSLATION", "ROTATION", "SCALE"].map((key) =>
    instances.getAttribute(key),
  );
  for (let instance = 0; instance < copiesOf(node); instance++) {
    const read = <Value extends number[]>(accessor: Accessor | null | undefined, usual: Value) =>
      accessor?.getElement(instance, usual) ?? usual;
    const local = [...IDENTITY] as mat4;
    MathUtils.compose(read(moves, [0, 0, 0]), read(turns, [0, 0, 0, 1]), read(scales, [1, 1, 1]), local);
    yield multiply(world, local);
  }
}
