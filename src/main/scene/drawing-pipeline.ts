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
  type Scene,
  StandardDrawingPipeline,
} from "three/webgpu";
import { SkeinError } from "../../shared/errors.ts";
import type { Runtime } from "../runtime.ts";

export type Clipping = Parameters<StandardDrawingPipeline["project"]>[4];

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
  readonly camera: Camera;
  readonly lightsArray: (Light | Node)[];
  readonly opaque: DrawItem[];
}

/** Passes that are open at the same time, as a shadow's is within the view's, never share one. */
export interface RenderContext {
  readonly clippingContext: { readonly shadowPass: boolean };
}

export interface ListEditor {
  edit(list: RenderList, context: RenderContext): void;
}

class EditedPipeline extends StandardDrawingPipeline {
  readonly editors: ListEditor[] = [];
  readonly names = new Set<string>();
  private context!: RenderContext;

  constructor(private readonly scene: Scene) {
    super();
  }

  override begin(camera: Camera, context: RenderContext): void {
    super.begin(camera, context);
    this.context = context;
  }

  override finishRenderList(list: RenderList): void {
    const { editors } = this;
    if (list.scene === this.scene)
      for (let i = 0; i < editors.length; i++) editors[i]!.edit(list, this.context);
    super.finishRenderList(list);
  }
}

/** Lets `editor` edit every pass over the runtime's scene. Returns a function that ends this. */
export function editRenderLists(runtime: Runtime, name: string, editor: ListEditor): () => void {
  const pipeline = pipelineOf(runtime, name);
  if (pipeline.names.has(name)) {
    throw new SkeinError(
      "bad-argument",
      `${name} is in use on this runtime already.`,
      "Dispose the first one.",
    );
  }
  pipeline.names.add(name);
  pipeline.editors.push(editor);
  const stop = runtime.on("renderer", (renderer) => {
    renderer.drawingPipeline = pipeline;
  });
  return () => {
    stop();
    pipeline.names.delete(name);
    pipeline.editors.splice(pipeline.editors.indexOf(editor), 1);
    if (pipeline.editors.length === 0) runtime.renderer.drawingPipeline = new StandardDrawingPipeline();
  };
}

function pipelineOf({ renderer, scene }: Runtime, name: string): EditedPipeline {
  const current = renderer.drawingPipeline;
  if (current instanceof EditedPipeline) return current;
  if (current.constructor !== StandardDrawingPipeline) {
    throw new SkeinError(
      "bad-argument",
      `${name} needs three.js's standard drawing pipeline, and this renderer has another.`,
      "Leave renderer.drawingPipeline as it is, or do without it.",
    );
  }
  const pipeline = new EditedPipeline(scene);
  renderer.drawingPipeline = pipeline;
  return pipeline;
}
