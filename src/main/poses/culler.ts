// WebGPU: just before a camera draws a layer, a compute pass lists what that camera sees. A shadow's
// camera gets a list of its own, so an entity that is off screen still casts its shadow.

import { instanceIndex, storage } from "three/tsl";
import type {
  Camera,
  GeometryGroup,
  IndirectStorageBufferAttribute,
  Mesh,
  Object3D,
  Scene,
  WebGPURenderer,
} from "three/webgpu";
import { PAGE_SLOTS } from "../../shared/channel/segment.ts";
import { StorageBuffer } from "../gpu/storage-buffer.ts";
import type { ComputeStore } from "./compute-store.ts";
import { CullPlan, DRAW_WORDS } from "./cull-plan.ts";
import { type CullInputs, CullView } from "./cull-view.ts";
import type { KindDraw, Level } from "./kind-draw.ts";
import type { FrameUniforms } from "./motion.ts";
import type { SlotQuads } from "./motion-nodes.ts";

// three.js draws shadows and mirrors in the middle of the pass that needs them, and submits that pass
// last. So passes that can be open together need lists apart, while those that follow each other share.
const MAIN = 0;
const SHADOW = 1;
const OTHER = 2;

export class Culler {
  private readonly inputs: CullInputs;
  private readonly views: (CullView | undefined)[];
  /** Pointed at one view's list before each draw. */
  private readonly visible;
  private mainCamera: Camera | undefined;
  private plannedDraws: readonly KindDraw[] | undefined;
  private plannedPages = -1;

  constructor(
    renderer: WebGPURenderer,
    private readonly store: ComputeStore,
    private readonly layer: { frame: FrameUniforms; group: Object3D },
  ) {
    const plan = new CullPlan();
    const planBuffer = new StorageBuffer(renderer, "vec4", "skein cull plan", plan.kinds.byteLength);
    this.inputs = { renderer, frame: layer.frame, plan, planBuffer, quadsOf: (slot) => store.quadsOf(slot) };
    const main = new CullView(this.inputs);
    this.views = [main, undefined, undefined];
    this.visible = storage(main.list.attribute, "uint");
  }

  /** The state of the instance being drawn. Call while a vertex shader is being built. */
  quads(level: Level): SlotQuads {
    return this.store.quadsOf(this.visible.element(level.listStart.add(instanceIndex)).toVar());
  }

  /** Makes `mesh` an indirect draw of `level`. */
  drive(mesh: Mesh, level: Level): void {
    mesh.onBeforeRender = (_renderer, scene, camera, geometry, _material, group) => {
      const view = this.viewFor(scene, camera);
      view.cull(camera, this.layer.group.matrixWorld, this.store.slotCount);
      const draw = group ? geometry.groups.indexOf(group as unknown as GeometryGroup) : 0;
      this.visible.value = view.list.attribute;
      geometry.setIndirect(
        view.draws.attribute as IndirectStorageBufferAttribute,
        4 * DRAW_WORDS * (level.firstDraw + draw),
      );
    };
  }

  /** Once a frame, after the store's flush. `draws` is a new array whenever it has changed. */
  update(draws: readonly KindDraw[], camera: Camera): void {
    const { plan } = this.inputs;
    this.mainCamera = camera;
    let hasResized = false;
    for (let i = 0; i < draws.length; i++) if (draws[i]!.measure()) hasResized = true;
    if (
      hasResized ||
      draws !== this.plannedDraws ||
      this.store.pagesVersion !== this.plannedPages ||
      !plan.refreshDraws()
    ) {
      this.replan(draws);
    }
    for (let i = 0; i < this.views.length; i++) {
      const view = this.views[i];
      if (view !== undefined) view.isFresh = false;
    }
  }

  dispose(): void {
    for (const view of this.views) view?.dispose();
    this.inputs.planBuffer.dispose();
  }

  private replan(draws: readonly KindDraw[]): void {
    const { plan, planBuffer } = this.inputs;
    this.plannedDraws = draws;
    this.plannedPages = this.store.pagesVersion;
    // The directory can be a batch ahead of the records, so a kind's list is sized by its most pages so far.
    plan.rebuild(
      draws.filter(({ isCulled }) => isCulled),
      (kind) => this.store.pagesOf(kind).mostPages * PAGE_SLOTS,
    );
    plan.refreshDraws();
    planBuffer.write(0, plan.kinds, 0, plan.kinds.length);
  }

  private viewFor(scene: Scene, camera: Camera): CullView {
    const isShadow = scene.overrideMaterial != null && "isShadowPassMaterial" in scene.overrideMaterial;
    const role = isShadow ? SHADOW : camera === this.mainCamera || "isArrayCamera" in camera ? MAIN : OTHER;
    this.views[role] ??= new CullView(this.inputs);
    return this.views[role];
  }
}
