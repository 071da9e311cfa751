// Builds beforehand, a little at a time, the shaders that three.js would build in the first frame that draws a model.

import type { Material, Mesh, Object3D } from "three/webgpu";
import { type Pacer, unlessAborted } from "../pacer.ts";
import type { Runtime } from "../runtime.ts";
import { isLost } from "./gpu-queue.ts";

/** Shares of one frame's rehearsal. */
const COST = { shader: 1, material: 1 / 8, mesh: 1 / 128 };
/** After this long without a frame, the runtime is taken to be stopped or hidden. */
const FRAME_PATIENCE_MS = 1000;

export async function warmUp(runtime: Runtime, root: Object3D, pacer: Pacer): Promise<void> {
  await pacer.rest();
  const drawn: Mesh[] = [];
  root.traverse((node) => "geometry" in node && drawn.push(node as Mesh));
  const culled = drawn.filter(({ frustumCulled }) => frustumCulled);
  for (const mesh of culled) mesh.frustumCulled = false;
  await unlessAborted(compile(runtime, root), pacer.signal);
  for (const batch of batchesOf(drawn)) {
    if (!(await unlessAborted(rehearse(runtime, batch), pacer.signal))) break;
  }
  for (const mesh of culled) mesh.frustumCulled = true;
  await pacer.rest();
}

async function compile(runtime: Runtime, root: Object3D): Promise<void> {
  const { renderer, camera, scene } = runtime;
  // What a lost GPU was asked for may fail, or never come.
  const { promise: replaced, resolve } = Promise.withResolvers();
  const stopListening = runtime.on("renderer", resolve);
  try {
    await Promise.race([renderer.compileAsync(root, camera, scene), replaced]);
  } catch (error) {
    if (!isLost(renderer)) throw error;
  } finally {
    stopListening();
  }
}

/**
 * `compileAsync` leaves out shadows and post-processing. So the meshes are lent to one real frame, with no
 * instances to draw. Resolves to false if no frame comes.
 */
function rehearse(runtime: Runtime, meshes: Mesh[]): Promise<boolean> {
  const { frame, scene } = runtime;
  if (frame.time === 0 || performance.now() - frame.time > FRAME_PATIENCE_MS) return Promise.resolve(false);
  return new Promise((resolve) => {
    const timer = setTimeout(() => {
      stopListening();
      resolve(false);
    }, FRAME_PATIENCE_MS);
    const stopListening = runtime.on("frame", () => {
      stopListening();
      clearTimeout(timer);
      const own = meshes.map(({ children, count = 1 }) => ({ children, count }));
      for (const mesh of meshes) Object.assign(mesh, { children: [], count: 0 });
      scene.children.push(...meshes);
      // It runs when the frame's callback has drawn.
      queueMicrotask(() => {
        for (const [place, mesh] of meshes.entries()) {
          Object.assign(mesh, own[place]);
          const at = scene.children.lastIndexOf(mesh);
          if (at >= 0) scene.children.splice(at, 1);
        }
        resolve(true);
      });
    });
  });
}

function* batchesOf(meshes: Mesh[]): Generator<Mesh[]> {
  const seen = new Set<unknown>();
  const isNew = (key: unknown) => seen.size < seen.add(key).size;
  let batch: Mesh[] = [];
  let cost = 0;
  for (const mesh of meshes) {
    batch.push(mesh);
    cost += COST.mesh;
    for (const material of [mesh.material].flat()) {
      if (isNew(shadowShaderOf(mesh, material))) cost += COST.shader;
      if (isNew(material)) cost += COST.material;
    }
    if (cost < 1) continue;
    yield batch;
    [batch, cost] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/** Roughly: meshes for which this is equal share one. */
function shadowShaderOf({ type, geometry, morphTargetInfluences }: Mesh, material: Material): string {
  const { side, transparent, alphaTest, id } = material as Material & { id: number };
  const usesAlpha = transparent || alphaTest > 0;
  return `${[type, Object.keys(geometry.attributes).sort(), side, usesAlpha && id, morphTargetInfluences && geometry.id]}`;
}
