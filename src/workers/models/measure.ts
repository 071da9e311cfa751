import { Box3, BufferGeometry, type InstancedMesh, type Mesh, type Object3D, Vector3 } from "three";
import type { Extent } from "../../shared/models/parts.ts";

/** Counts every instance. */
export function countTriangles(scene: Object3D): number {
  let triangles = 0;
  scene.traverse((node) => {
    const { isMesh, geometry, count = 1 } = node as InstancedMesh;
    if (isMesh)
      triangles += count * Math.floor((geometry.index ?? geometry.getAttribute("position")).count / 3);
  });
  return triangles;
}

/** Exact, with skins and morphs as they rest. A model with nothing to draw is a point. */
export function boundsOf(scene: Object3D): Box3 {
  const [box, part, point] = [new Box3(), new Box3(), new Vector3()];
  scene.traverse((node) => {
    const { geometry, matrixWorld } = node as Mesh;
    if (geometry === undefined) return;
    if ("isInstancedMesh" in node) {
      (node as InstancedMesh).computeBoundingBox();
      return box.union(part.copy((node as InstancedMesh).boundingBox!).applyMatrix4(matrixWorld));
    }
    const [used, positions] = [fewUsedOf(geometry), geometry.getAttribute("position")];
    for (let at = 0; at < (used?.length ?? positions.count); at++) {
      const vertex = used?.[at] ?? at;
      if ("isMesh" in node) (node as Mesh).getVertexPosition(vertex, point);
      else point.fromBufferAttribute(positions, vertex);
      box.expandByPoint(point.applyMatrix4(matrixWorld));
    }
  });
  if (box.isEmpty()) return new Box3(new Vector3(), new Vector3());
  if (Number.isFinite(box.min.distanceTo(box.max))) return box;
  throw new Error("some of its positions are not numbers");
}

/** In the thing's own space. */
export function extentOf(whole: BufferGeometry | InstancedMesh): Extent {
  const thing = whole instanceof BufferGeometry ? usedPartOf(whole) : whole;
  thing.computeBoundingBox();
  thing.computeBoundingSphere();
  const { min, max } = thing.boundingBox!;
  const { center, radius } = thing.boundingSphere!;
  return { min: min.toArray(), max: max.toArray(), center: center.toArray(), radius };
}

/** Its indices, where they are fewer than its vertices. Many meshes may share one list, and each must not walk it all. */
function fewUsedOf({ index, attributes }: BufferGeometry): ArrayLike<number> | undefined {
  return index && index.count > 0 && index.count < attributes.position!.count ? index.array : undefined;
}

function usedPartOf(geometry: BufferGeometry): BufferGeometry {
  const used = fewUsedOf(geometry);
  if (used === undefined || geometry.morphAttributes.position) return geometry;
  const positions = geometry.getAttribute("position");
  return new BufferGeometry().setFromPoints(
    Array.from(used, (at) => new Vector3().fromBufferAttribute(positions, at)),
  );
}
