import { Fn, float, screenCoordinate, uint, vec4 } from "three/tsl";
import { NoBlending, NodeMaterial, QuadMesh, RenderTarget, type WebGPURenderer } from "three/webgpu";
import { PAGE_SLOTS } from "../../shared/channel/segment.ts";
import { readPixels } from "../gpu/read-pixels.ts";
import type { PoseLayer } from "../poses/pose-layer.ts";
import { isAlive } from "../poses/record-nodes.ts";
import type { PoseStore } from "../poses/store.ts";

const WIDTH = 4 * PAGE_SLOTS;
const PRIME = 0x01000193;

/**
 * Main's output is what the GPU holds. This hashes the records of every live slot there, as of this call.
 * Blends are left out: they are floats, and no two GPUs round alike.
 */
export async function checksumOnGpu(renderer: WebGPURenderer, layers: readonly PoseLayer[]): Promise<number> {
  const sums = await Promise.all(
    layers.map(({ store }) => (store.slotCount === 0 ? 0 : sumOf(renderer, store))),
  );
  return sums.reduce((hash, sum) => Math.imul(hash ^ sum, PRIME), 1) >>> 0;
}

/** A pixel for each slot, added up. */
async function sumOf(renderer: WebGPURenderer, store: PoseStore): Promise<number> {
  const target = new RenderTarget(WIDTH, Math.ceil(store.slotCount / WIDTH), { depthBuffer: false });
  const material = new NodeMaterial();
  material.blending = NoBlending;
  material.fragmentNode = Fn(() => {
    const slot = uint(screenCoordinate.y).mul(uint(WIDTH)).add(uint(screenCoordinate.x)).toVar();
    const quads = store.quadsOf(slot);
    const hash = uint(1).toVar();
    for (const { x, y, z, w } of [quads.place, quads.motion, quads.shape, quads.data]) {
      for (const word of [x, y, z, w])
        hash.assign(
          hash
            .bitXor(hash.shiftRight(uint(15)))
            .bitXor(word)
            .mul(uint(PRIME)),
        );
    }
    const byte = (shift: number) => float(hash.shiftRight(uint(shift)).bitAnd(uint(0xff))).div(255);
    const counts = isAlive(quads).and(slot.lessThan(uint(store.slotCount)));
    return vec4(byte(0), byte(8), byte(16), byte(24)).mul(counts.select(1, 0));
  })();

  const former = renderer.getRenderTarget();
  renderer.setRenderTarget(target);
  new QuadMesh(material).render(renderer);
  renderer.setRenderTarget(former);
  try {
    return new Int32Array((await readPixels(renderer, target)).buffer).reduce(
      (sum, word) => (sum + word) | 0,
      0,
    );
  } finally {
    material.dispose();
    target.dispose();
  }
}
