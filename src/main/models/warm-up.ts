import type { Object3D } from "three/webgpu";
import type { Runtime } from "../runtime.ts";
import type { Asset } from "./asset.ts";
import { type Pacer, unlessAborted } from "./pacer.ts";

/** Does beforehand, a little at a time, what three.js would do all at once in the first frame that draws `scene`. */
export async function warmUp(
  runtime: Runtime,
  asset: Asset,
  scene: Object3D,
  pacer: Pacer,
  onProgress: (done: number) => void,
): Promise<void> {
  for (const [place, texture] of asset.textures.entries()) {
    await pacer.rest();
    runtime.renderer.initTexture(texture);
    onProgress((0.5 * (place + 1)) / asset.textures.length);
  }
  await pacer.rest();
  const culled: Object3D[] = [];
  scene.traverse((node) => node.frustumCulled && culled.push(node));
  for (const node of culled) node.frustumCulled = false;
  await unlessAborted(runtime.renderer.compileAsync(scene, runtime.camera, runtime.scene), pacer.signal);
  for (const node of culled) node.frustumCulled = true;
}
