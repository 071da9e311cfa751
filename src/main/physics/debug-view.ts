import { BufferAttribute, BufferGeometry, LineBasicNodeMaterial, LineSegments } from "three/webgpu";
import type { PhysicsLines } from "../../shared/physics/contract.ts";

/** An engine's own picture of its colliders and joints, drawn over the scene. */
export class DebugView {
  readonly object = new LineSegments(
    new BufferGeometry(),
    new LineBasicNodeMaterial({
      vertexColors: true,
      depthTest: false,
      transparent: true,
      fog: false,
      toneMapped: false,
    }),
  );
  private shown: PhysicsLines | null = null;
  private capacity = 0;

  constructor() {
    Object.assign(this.object, {
      name: "Skein physics lines",
      frustumCulled: false,
      visible: false,
      renderOrder: 1000,
    });
  }

  show(lines: PhysicsLines | null): void {
    if (lines === this.shown) return;
    this.shown = lines;
    const count = (lines?.positions.length ?? 0) / 3;
    this.object.visible = count > 0;
    if (lines === null || count === 0) return;
    if (count > this.capacity) this.grow(Math.ceil(1.5 * count));
    const { geometry } = this.object;
    for (const [name, values] of [
      ["position", lines.positions],
      ["color", lines.colors],
    ] as const) {
      (geometry.getAttribute(name) as BufferAttribute).set(values).needsUpdate = true;
    }
    geometry.setDrawRange(0, count);
  }

  dispose(): void {
    this.object.removeFromParent();
    this.object.geometry.dispose();
    this.object.material.dispose();
  }

  /** three.js fixes a buffer's size at its first use. */
  private grow(capacity: number): void {
    this.capacity = capacity;
    this.object.geometry.dispose();
    this.object.geometry = new BufferGeometry()
      .setAttribute("position", new BufferAttribute(new Float32Array(3 * capacity), 3))
      .setAttribute("color", new BufferAttribute(new Float32Array(4 * capacity), 4));
  }
}
