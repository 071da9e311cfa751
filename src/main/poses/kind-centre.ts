import { Sphere, Vector3 } from "three/webgpu";
import { PAGE_SHIFT, PAGE_SLOTS } from "../../shared/channel/segment.ts";
import type { KindDraw } from "./kind-draw.ts";
import type { PoseLayer } from "./pose-layer.ts";

const SAMPLES = 16;
const position = new Vector3();
const sum = new Vector3();

/**
 * three.js orders transparent meshes by the middle of their bounds. This gives a kind's the middle of a few of
 * its `count` instances, so that it takes its turn among the other transparent things.
 */
export function centreKind(draw: KindDraw, layer: PoseLayer, count: number): void {
  const { table } = layer.reader;
  const { pages } = layer.store.pagesOf(draw.kind);
  const stride = Math.ceil(count / SAMPLES);
  let found = 0;
  sum.setScalar(0);
  for (let instance = 0; instance < count; instance += stride) {
    const slot = pages[instance >> PAGE_SHIFT]! * PAGE_SLOTS + (instance & (PAGE_SLOTS - 1));
    if (!table.readSlot(slot)) continue;
    table.row.getPosition(position);
    sum.add(position);
    found++;
  }
  if (found === 0) return;
  sum.divideScalar(found).sub(layer.frame.origin);
  for (let i = 0; i < draw.levels.length; i++) {
    const { geometry } = draw.levels[i]!;
    geometry.boundingSphere ??= new Sphere();
    geometry.boundingSphere.center.copy(sum);
  }
}
