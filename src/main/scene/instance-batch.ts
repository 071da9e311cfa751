import { InstancedBufferAttribute, InstancedMesh } from "three/webgpu";
import { withRoom } from "../../shared/grow.ts";
import type { DrawItem, RenderContext } from "./drawing-pipeline.ts";

export const CASTS = 1;
export const RECEIVES = 2;
export const MIRRORED = 4;
const FIRST_CAPACITY = 16;

/** The draws of one pass that have a geometry and a material in common, and differ only by their matrix. */
export class InstanceBatch {
  /** The first of this round's draws, which stands for them all. */
  item: DrawItem | undefined;
  /** Made when two meet, and then kept even for one, since a change would compile a shader. */
  mesh: InstancedMesh | undefined;
  private readonly group: DrawItem["group"];
  private readonly clipping: DrawItem["clippingContext"];
  private readonly groupOrder: number;
  private readonly renderOrder: number;
  private matrices = new Float32Array(0);
  private count = 0;
  private hasChanged = false;
  private readonly changed = { start: 0, count: 0 };

  constructor(
    item: DrawItem,
    private readonly context: RenderContext,
    private readonly flags: number,
  ) {
    this.group = item.group;
    this.clipping = item.clippingContext;
    this.groupOrder = item.groupOrder;
    this.renderOrder = item.object.renderOrder;
  }

  takes(item: DrawItem, context: RenderContext, flags: number): boolean {
    return (
      flags === this.flags &&
      context === this.context &&
      item.group === this.group &&
      item.clippingContext === this.clipping &&
      item.groupOrder === this.groupOrder &&
      item.object.renderOrder === this.renderOrder
    );
  }

  open(item: DrawItem): void {
    this.item = item;
    this.count = 0;
    if (this.mesh !== undefined) this.write(item);
  }

  join(item: DrawItem): void {
    const first = this.item!;
    if (this.mesh === undefined) {
      this.mesh = this.makeMesh(first);
      this.write(first);
    }
    this.write(item);
    if (item.z < first.z) first.z = item.z;
  }

  /** Turns the first draw into that of all. */
  close(): void {
    const { mesh, changed } = this;
    const item = this.item!;
    this.item = undefined;
    if (mesh === undefined) return;
    item.object = mesh;
    mesh.count = this.count;
    if (mesh.instanceMatrix.array !== this.matrices) {
      mesh.instanceMatrix.dispose();
      mesh.instanceMatrix = new InstancedBufferAttribute(this.matrices, 16);
    } else if (this.hasChanged) {
      // A range that no draw has uploaded yet is still there, and must not shrink.
      const { updateRanges } = mesh.instanceMatrix;
      changed.count = Math.max(16 * this.count, updateRanges.length === 0 ? 0 : changed.count);
      updateRanges[0] = changed;
      mesh.instanceMatrix.needsUpdate = true;
    }
    this.hasChanged = false;
  }

  private write({ object }: DrawItem): void {
    const at = 16 * this.count++;
    if (at === this.matrices.length) {
      this.matrices = withRoom(this.matrices, Math.max(16 * FIRST_CAPACITY, 2 * at));
    }
    const { matrices } = this;
    const { elements } = object.matrixWorld;
    // The mesh is what is mirrored, so that three.js turns the winding round.
    const sign = this.flags & MIRRORED ? -1 : 1;
    for (let i = 0; i < 16; i++) {
      const value = Math.fround((i & 3) === 0 ? sign * elements[i]! : elements[i]!);
      if (matrices[at + i] === value) continue;
      matrices[at + i] = value;
      this.hasChanged = true;
    }
  }

  private makeMesh({ geometry, material }: DrawItem): InstancedMesh {
    const mesh = new InstancedMesh(geometry, material, 0);
    mesh.name = "Skein instances";
    mesh.castShadow = (this.flags & CASTS) !== 0;
    mesh.receiveShadow = (this.flags & RECEIVES) !== 0;
    if (this.flags & MIRRORED) mesh.matrixWorld.makeScale(-1, 1, 1);
    return mesh;
  }
}
