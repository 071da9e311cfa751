import type { WebGPURenderer } from "three/webgpu";
import { SkeinError } from "../../shared/errors.ts";
import {
  type Backend,
  backendOf,
  checkLimits,
  createRenderer,
  type OwnedRenderer,
  type RendererChoice,
} from "./create-renderer.ts";

interface GpuListener {
  onLost(error: SkeinError): void;
  onRestored(renderer: WebGPURenderer): void;
}

/** Holds the renderer, and replaces it when its device or context is lost. three.js cannot revive one. */
export class Gpu {
  isLost = false;
  listener: GpuListener | undefined;
  private readonly stop = new AbortController();

  static async create(choice: RendererChoice): Promise<Gpu> {
    return new Gpu(await createRenderer(choice), choice);
  }

  /** The game's own renderer is never resized, replaced or disposed. */
  static async borrow(renderer: WebGPURenderer): Promise<Gpu> {
    await renderer.init();
    checkLimits(renderer);
    return new Gpu({ renderer, dispose: async () => {} }, undefined);
  }

  private constructor(
    private current: OwnedRenderer,
    private readonly choice: RendererChoice | undefined,
  ) {
    this.watch();
  }

  get renderer(): WebGPURenderer {
    return this.current.renderer;
  }

  get isOwned(): boolean {
    return this.choice !== undefined;
  }

  /** The page's own, also while another is drawn on. */
  get canvas(): HTMLCanvasElement {
    return this.choice?.canvas ?? this.renderer.domElement;
  }

  /** Replaces a working renderer of its own. A canvas keeps its first kind of context, so another kind needs another. */
  async moveTo(canvas: HTMLCanvasElement, backend: Backend): Promise<void> {
    const next = await createRenderer({ ...this.choice!, canvas, backend });
    if (this.stop.signal.aborted) return next.dispose();
    this.isLost = true;
    await this.current.dispose();
    await this.install(next);
  }

  dispose(): Promise<void> {
    this.stop.abort();
    this.listener = undefined;
    return this.current.dispose();
  }

  private watch(): void {
    const { renderer } = this;
    const { onDeviceLost } = renderer;
    const hear: typeof onDeviceLost = (info) => {
      onDeviceLost.call(renderer, info);
      if (this.isLost || renderer !== this.renderer) return;
      this.isLost = true;
      const fix = this.isOwned
        ? "Skein draws again as soon as the browser gives it back; if it does not, reload the page."
        : "Create a new renderer and runtime, or reload the page.";
      this.listener?.onLost(new SkeinError("gpu-lost", `The GPU was lost (${info.message}).`, fix));
      this.restore().catch((error) => this.listener?.onLost(error));
    };
    renderer.onDeviceLost = hear;
    // A borrowed renderer outlives the runtime, and must not hold on to it.
    this.stop.signal.onabort = () => {
      if (renderer.onDeviceLost === hear) renderer.onDeviceLost = onDeviceLost;
    };
  }

  private async restore(): Promise<void> {
    const { choice, stop, current: lost } = this;
    if (choice === undefined) return;
    // A canvas keeps its first kind of context.
    const backend = backendOf(lost.renderer);
    const canvas = lost.renderer.domElement;
    const restored =
      backend === "webgl2" &&
      new Promise((resolve) =>
        canvas.addEventListener("webglcontextrestored", resolve, { once: true, signal: stop.signal }),
      );
    await lost.dispose();
    await restored;

    await this.install(await createRenderer({ ...choice, canvas, backend }));
  }

  private async install(next: OwnedRenderer): Promise<void> {
    if (this.stop.signal.aborted) return next.dispose();
    const { toneMapping, toneMappingExposure, outputColorSpace, shadowMap } = this.renderer;
    Object.assign(next.renderer, { toneMapping, toneMappingExposure, outputColorSpace });
    Object.assign(next.renderer.shadowMap, shadowMap);
    this.current = next;
    this.isLost = false;
    this.watch();
    this.listener?.onRestored(next.renderer);
  }
}
