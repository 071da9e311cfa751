// What the tests of `skein3d/scene` add to the stage.

import { Mesh, MeshLambertMaterial, PlaneGeometry } from "three/webgpu";
import { vi } from "vitest";

/** A white wall that fills the view. */
export function addWall({ scene }, material = new MeshLambertMaterial()) {
  const wall = Object.assign(new Mesh(new PlaneGeometry(200, 200), material), { receiveShadow: true });
  scene.add(wall);
  return wall;
}

export function place(object, parent, x, y, z = 0) {
  object.position.set(x, y, z);
  parent.add(object);
  return object;
}

/** Counts the shaders and pipelines that the GPU is asked to make from now on. */
export function countCompiles({ renderer: { backend } }) {
  const spies = ["createProgram", "createRenderPipeline", "createNodeBuilder"].map((name) =>
    vi.spyOn(backend, name),
  );
  return () => spies.reduce((sum, spy) => sum + spy.mock.calls.length, 0);
}

/** How many pixels differ by more than `tolerance` in a channel, with `b` shifted left by `shift` pixels. */
export function differences({ image: a }, { image: b }, { tolerance = 2, shift = 0 } = {}) {
  let count = 0;
  for (let y = 0; y < a.height; y++) {
    for (let x = shift; x < a.width; x++) {
      const at = 4 * (y * a.width + x);
      if ([0, 1, 2].some((i) => Math.abs(a.data[at + i] - b.data[at + i - 4 * shift]) > tolerance)) count++;
    }
  }
  return count;
}
