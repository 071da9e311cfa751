// three.js lists what each pass will draw. Lights and instancing edit that list, and never the scene, so the
// game's objects stay as it made them.

import {
  type BufferGeometry,
  type Camera,
  type GeometryGroup,
  type Light,
  type Material,
  type Node,
  type Object3D,
  StandardDrawingPipeline,
} from "three/webgpu";
import { SkeinError } from "../../shared/errors.ts";
import type { Runtime } from "../runtime.ts";

type Clipping = Parameters<StandardDrawingPipeline["project"]>[4];

/** One draw that three.js has found to be in view. */
export interface DrawItem {
  object: Object3D;
  geometry: BufferGeometry;
  material: Material;
  groupOrder: number;
  z: number;
  group: GeometryGroup | null;
  clippingContext: Clipping;
}

/** The part of three.js's render list that is used here. */
export interface RenderList {
  readonly scene: Object3D;
  readonly lightsArray: (Light | Node)[];
  readonly opaque: DrawItem[];
}

/** Passes that are open at the same time, as a shadow's is within the view's, never share one. */
export interface RenderContext {
  readonly clippingContext: { readonly shadowPass: boolean };
}

interface ListEditor {
  edit(list: RenderList, context: RenderContext): void;
}

class EditedPipeline extends StandardDrawingPipeline {
  /** Runtimes with different scenes may share a renderer of the game's own. */
  entries: readonly { scene: Object3D; name: string; editor: ListEditor }[] = [];
  private context!: RenderContext;

  override begin(camera: Camera, context: RenderContext): void {
    super.begin(camera, context);
    this.context = context;
  }

  override finishRenderList(list: RenderList): void {
    for (let i = 0; i < this.entries.length; i++) {
      const { scene, editor } = this.entries[i]!;
      if (scene === list.scene) editor.edit(list, this.context);
    }
    super.finishRenderList(list);
  }
}

/** Lets `editor` edit every pass over the runtime's scene. Returns a function that ends this. */
export function editRenderLists(runtime: Runtime, name: string, editor: ListEditor): () => void {
  const { scene, renderer } = runtime;
  const current = renderer.drawingPipeline;
  const pipeline = current instanceof EditedPipeline ? current : new EditedPipeline();
  if (pipeline !== current && current.constructor !== StandardDrawingPipeline) {
    throw new SkeinError(
      "bad-argument",
      `${name} needs three.js's standard drawing pipeline, and this renderer has another.`,
      "Leave renderer.drawingPipeline as it is, or do without it.",
    );
  }
  if (pipeline.entries.some((entry) => entry.scene === scene && entry.name === name)) {
    throw new SkeinError(
      "bad-argument",
      `${name} is in use on this runtime already.`,
      "Dispose the first one.",
    );
  }
  pipeline.entries = [...pipeline.entries, { scene, name, editor }];
  renderer.drawingPipeline = pipeline;
  const stop = runtime.on("renderer", (next) => {
    next.drawingPipeline = pipeline;
  });
  return () => {
    stop();
    pipeline.entries = pipeline.entries.filter((entry) => entry.editor !== editor);
    if (pipeline.entries.length === 0) runtime.renderer.drawingPipeline = new StandardDrawingPipeline();
  };
}
