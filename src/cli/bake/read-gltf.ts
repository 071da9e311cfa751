// The triangles of a glTF file's scene, at rest.

import {
  type Accessor,
  type Document,
  MathUtils,
  type mat4,
  type Node,
  Primitive,
} from "@gltf-transform/core";
import type { InstancedMesh } from "@gltf-transform/extensions";
import { messageOf, SkeinError } from "../../shared/errors.ts";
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
    const fault = messageOf(cause).replace(/\.$/, "");
    throw new SkeinError("bad-file", `${name} cannot be read as glTF: ${fault}.`, "Export it again.", {
      cause,
    });
  }
}

function readScene(document: Document, name: string): Triangles[] {
  const root = document.getRoot();
  const shapes = new Map(
    root.listMeshes().map((mesh) => [mesh, mesh.listPrimitives().flatMap(readPrimitive)]),
  );
  const parts: Triangles[] = [];
  let triangleCount = 0;

  const visit = (node: Node, parentMatrix: readonly number[], ancestors: string[]) => {
    if (ancestors.length >= MAX_NODE_DEPTH) throw new Error(`its nodes nest over ${MAX_NODE_DEPTH} deep`);
    const [world, lineage] = [multiply(parentMatrix, node.getMatrix()), [node.getName(), ...ancestors]];
    const mesh = node.getMesh();
    if (mesh) {
      const names = [...lineage, mesh.getName()].filter(Boolean);
      for (const shape of shapes.get(mesh)!) {
        for (const matrix of placesOf(node, world)) {
          triangleCount += shape.indices.length / 3;
          if (triangleCount > MAX_TRIANGLES) throw tooManyTriangles(name);
          parts.push({ ...shape, names, matrix });
        }
      }
    }
    for (const child of node.listChildren()) visit(child, world, lineage);
  };
  const scene = root.getDefaultScene() ?? root.listScenes()[0];
  const tops = scene?.listChildren() ?? root.listNodes().filter((node) => !node.getParentNode());
  for (const node of tops) visit(node, IDENTITY, []);
  return parts;
}

/** Nothing for points and lines. */
function readPrimitive(primitive: Primitive): { positions: Float64Array; indices: Uint32Array }[] {
  const [position, mode] = [primitive.getAttribute("POSITION"), primitive.getMode()];
  if (!position || ![TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN].includes(mode)) return [];
  const positions = new Float64Array(3 * position.getCount());
  const point = [0, 0, 0];
  for (let vertex = 0; vertex < position.getCount(); vertex++) {
    positions.set(position.getElement(vertex, point), 3 * vertex);
  }

  const given = primitive.getIndices()?.getArray();
  const length = given?.length ?? position.getCount();
  const indices = new Uint32Array(mode === TRIANGLES ? length : 3 * Math.max(0, length - 2)).map((_, at) => {
    const place = mode === TRIANGLES ? at : placeInRun(mode, Math.floor(at / 3), at % 3);
    return given?.[place] ?? place;
  });
  return indices.length > 0 ? [{ positions, indices }] : [];
}

/** Every other triangle of a strip is listed backwards. */
function placeInRun(mode: number, triangle: number, corner: number): number {
  if (mode === TRIANGLE_FAN) return corner === 0 ? 0 : triangle + corner;
  return triangle + (triangle % 2 === 0 ? corner : 2 - corner);
}

function* placesOf(node: Node, world: number[]): Iterable<number[]> {
  const instances = node.getExtension<InstancedMesh>("EXT_mesh_gpu_instancing");
  if (!instances) return yield world;
  const [moves, turns, scales] = ["TRANSLATION", "ROTATION", "SCALE"].map((key) =>
    instances.getAttribute(key),
  );
  for (let instance = 0; instance < (instances.listAttributes()[0]?.getCount() ?? 0); instance++) {
    const read = <Value extends number[]>(accessor: Accessor | null | undefined, usual: Value) =>
      accessor?.getElement(instance, usual) ?? usual;
    const local = [...IDENTITY] as mat4;
    MathUtils.compose(read(moves, [0, 0, 0]), read(turns, [0, 0, 0, 1]), read(scales, [1, 1, 1]), local);
    yield multiply(world, local);
  }
}
