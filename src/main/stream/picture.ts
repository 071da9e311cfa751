import {
  Color,
  type DataTexture,
  HalfFloatType,
  OrthographicCamera,
  RenderTarget,
  Vector2,
  type WebGPURenderer,
} from "three/webgpu";
import { Head, ROW_WORDS, View } from "../../shared/stream/packed-frame.ts";
import type { Slot } from "../../shared/stream/triple-buffer.ts";
import { Span } from "../../shared/trace/tracer.ts";
import { backendOf } from "../gpu/create-renderer.ts";
import { DrawList } from "./draw-list.ts";
import { Finish } from "./finish.ts";
import type { Resources } from "./resources.ts";
import { Shading } from "./shading.ts";
import { texelTable } from "./texels.ts";
import { Views } from "./views.ts";

const UPLOAD = new Span("upload frame");
/** three.js needs one, but the matrices are the sender's. */
const camera = new OrthographicCamera();
const size = new Vector2();

/** All that one renderer needs to draw a stream. */
export class Picture {
  readonly views = new Views();
  private readonly shading: Shading;
  private readonly list: DrawList;
  private readonly target: RenderTarget;
  private readonly finish: Finish;
  private readonly background = new Color();
  private isStale = true;

  constructor(
    private readonly renderer: WebGPURenderer,
    private readonly resources: Resources,
  ) {
    this.shading = new Shading(backendOf(renderer) === "webgl2");
    this.list = new DrawList(resources, this.shading);
    this.target = new RenderTarget(1, 1, { type: HalfFloatType, samples: renderer.samples });
    this.finish = new Finish(renderer, this.target.texture);
  }

  /** Copies the frame to the GPU, straight from shared memory. */
  load({ words, floats }: Slot): void {
    const { renderer, shading, resources } = this;
    UPLOAD.begin();
    let table = shading.frame.node.value as DataTexture;
    if (table.image.data!.length !== floats.length) {
      table.dispose();
      table = shading.frame.node.value = texelTable(floats);
    } else {
      // three.js keeps the texture that it made, and writes as many rows as the image now has.
      table.image.height = Math.ceil(words[Head.viewsAt]! / ROW_WORDS);
      table.image.data = floats;
      table.needsUpdate = true;
    }
    renderer.initTexture(table);
    UPLOAD.end();

    shading.lightCount.value = words[Head.lights]!;
    shading.hasMaterials.value = resources.materials === undefined ? 0 : 1;
    shading.table.node.value = resources.materials ?? shading.defaultMaterials;
    this.views.load(words);
    this.finish.load(floats);
    this.isStale = true;
  }

  render(background: Color): void {
    const { renderer, target } = this;
    const { x: width, y: height } = renderer.getDrawingBufferSize(size);
    if (
      this.isStale ||
      width !== target.width ||
      height !== target.height ||
      !background.equals(this.background)
    ) {
      this.isStale = false;
      this.background.copy(background);
      target.setSize(width, height);
      this.views.fitTo(width, height);
      this.drawViews();
    }
    this.finish.render();
  }

  dispose(): void {
    for (const part of [this.list, this.shading, this.target, this.finish]) part.dispose();
  }

  private drawViews(): void {
    const { renderer, target, views, list, shading } = this;
    const { autoClear, autoClearColor } = renderer;
    const former = renderer.getRenderTarget();
    renderer.setRenderTarget(target);
    renderer.autoClear = true;
    // A clear takes no heed of the viewport. So the first pass clears the colour, and each one the depth.
    list.scene.background = this.background;
    renderer.autoClearColor = true;
    for (let view = 0; view < views.count; view++) {
      if (!views.readRectangle(view, target.viewport)) continue;
      const at = view * View.words;
      shading.clip.value.fromArray(views.floats, at + View.clip).transpose();
      shading.eye.value.fromArray(views.floats, at + View.eye);
      list.fill(views.words, views.drawsAt(view), views.words[at + View.draws]!);
      renderer.render(list.scene, camera);
      renderer.autoClearColor = false;
    }
    if (renderer.autoClearColor) {
      target.viewport.set(0, 0, target.width, target.height);
      list.fill(views.words, 0, 0);
      renderer.render(list.scene, camera);
    }
    renderer.autoClear = autoClear;
    renderer.autoClearColor = autoClearColor;
    renderer.setRenderTarget(former);
  }
}
