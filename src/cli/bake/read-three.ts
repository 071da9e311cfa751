// three.js objects, known by their shape so that the baker needs no copy of three.js.

import { SkeinError } from "../../shared/errors.ts";
import type { Triangles } from "./level.ts";
import { multiply } from "./matrix.ts";

/** Any three.js `Object3D`. Every mesh in it is baked, visible or not. */
export interface ThreeObject {
  name: string;
  parent: ThreeObject | null;
  matrixWorld: { elements: ArrayLike<number> };
  updateWorldMatrix(parents: boolean, children: boolean): void;
  traverse(visit: (object: ThreeObject) => void): void;
}

/** Its methods see through interleaving and normalised integers. Its array does not. */
interface Attribute {
  count: number;
  getX(index: number): number;
  getY(index: number): number;
  getZ(index: number): number;
}

interface Geometry {
  attributes: { position?: Attribute };
  index: Attribute | null;
  drawRange: { start: number; count: number };
}

interface Mesh extends ThreeObject {
  isMesh?: boolean;
  isBatchedMesh?: boolean;
  geometry: Geometry;
  count: number;
  instanceMatrix?: { array: Float32Array };
}

export function readThree(root: ThreeObject): Triangles[] {
  const parts: Triangles[] = [];
  const shapes = new Map<Geometry, Triangles>();
  root.updateWorldMatrix(true, true);
  root.traverse((object) => {
    const mesh = object as Mesh;
    if (!mesh.isMesh || !mesh.geometry.attributes.position) return;
    if (mesh.isBatchedMesh) {
      throw new SkeinError(
        "bad-argument",
        "A BatchedMesh cannot be baked.",
        "Give the meshes that it was made of.",
      );
    }
    const shape = shapes.get(mesh.geometry) ?? readGeometry(mesh.geometry);
    shapes.set(mesh.geometry, shape);
    const names = namesOf(mesh);
    for (const matrix of placesOf(mesh)) parts.push({ ...shape, names, matrix });
  });
  return parts;
}

function readGeometry({ attributes, index, drawRange }: Geometry): Triangles {
  const position = attributes.position!;
  const positions = new Float64Array(3 * position.count);
  for (let vertex = 0; vertex < position.count; vertex++) {
    positions[3 * vertex] = position.getX(vertex);
    positions[3 * vertex + 1] = position.getY(vertex);
    positions[3 * vertex + 2] = position.getZ(vertex);
  }
  const { start } = drawRange;
  const drawn = Math.max(0, Math.min(drawRange.count, (index ?? position).count - start));
  const indices = new Uint32Array(drawn - (drawn % 3)).map((_, at) => index?.getX(start + at) ?? start + at);
  return { positions, indices };
}

function placesOf({ matrixWorld, instanceMatrix, count }: Mesh): ArrayLike<number>[] {
  if (!instanceMatrix) return [matrixWorld.elements];
  return Array.from({ length: count }, (_, instance) =>
    multiply(matrixWorld.elements, instanceMatrix.array.subarray(16 * instance)),
  );
}

function namesOf(object: ThreeObject): string[] {
  const names: string[] = [];
  for (let each: ThreeObject | null = object; each; each = each.parent) if (each.name) names.push(each.name);
  return names;
}
