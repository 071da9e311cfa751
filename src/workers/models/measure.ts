import { Box3, type BufferGeometry, type InstancedMesh, type Object3D, Vector3 } from "three";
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
  const box = new Box3().setFromObject(scene, true);
  if (box.isEmpty()) return new Box3(new Vector3(), new Vector3());
  if (Number.isFinite(box.min.distanceTo(box.max))) return box;
  throw new Error("some of its positions are not numbers");
}

/** In the thing's own space. */
export function extentOf(thing: BufferGeometry | InstancedMesh): Extent {
  thing.computeBoundingBox();
  thing.computeBoundingSphere();
  const { min, max } = thing.boundingBox!;
  const { center, radius } = thing.boundingSphere!;
  return { min: min.toArray(), max: max.toArray(), center: center.toArray(), radius };
}
