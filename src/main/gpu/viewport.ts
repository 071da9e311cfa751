import type { Camera, OrthographicCamera, PerspectiveCamera, WebGPURenderer } from "three/webgpu";

/** The canvas's size in CSS pixels. */
export interface ViewportSize {
  readonly width: number;
  readonly height: number;
  readonly pixelRatio: number;
}

/** Follows the canvas's size on the page, and the screen's pixel ratio. */
export class Viewport implements ViewportSize {
  width: number;
  height: number;
  pixelRatio = 1;

  private screenRatio = 1;
  private wasResized = false;
  private readonly observer = new ResizeObserver(() => {
    this.wasResized = true;
  });

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly maxPixelRatio: number,
  ) {
    this.width = canvas.width || 1;
    this.height = canvas.height || 1;
    this.observer.observe(canvas);
    this.measure();
  }

  /** Changes wait for the next frame: resizing clears the canvas, which would flash. */
  get isStale(): boolean {
    return this.wasResized || this.screenRatio !== devicePixelRatio;
  }

  measure(): void {
    const { canvas } = this;
    this.wasResized = false;
    this.screenRatio = devicePixelRatio;
    // A hidden or detached canvas has no size on the page.
    this.width = canvas.clientWidth || this.width;
    this.height = canvas.clientHeight || this.height;
    this.pixelRatio = Math.min(devicePixelRatio, this.maxPixelRatio);
  }

  /** `resolution` scales the pixels on each axis. */
  fitRenderer(renderer: WebGPURenderer, resolution: number): void {
    const { canvas, width, height } = this;
    renderer.setDrawingBufferSize(width, height, this.pixelRatio * resolution);
    // Without a CSS size the canvas takes that of its pixels, and would grow by the ratio on every frame.
    if (canvas.clientWidth !== width && canvas.clientWidth > 0) canvas.style.width = `${width}px`;
    if (canvas.clientHeight !== height && canvas.clientHeight > 0) canvas.style.height = `${height}px`;
  }

  /** Keeps the view's height, and gives it the canvas's shape. */
  fitCamera(camera: Camera): void {
    const aspect = this.width / this.height;
    if ("isPerspectiveCamera" in camera) {
      const perspective = camera as PerspectiveCamera;
      perspective.aspect = aspect;
      perspective.updateProjectionMatrix();
    } else if ("isOrthographicCamera" in camera) {
      const flat = camera as OrthographicCamera;
      const middle = (flat.left + flat.right) / 2;
      const halfWidth = (aspect * (flat.top - flat.bottom)) / 2;
      flat.left = middle - halfWidth;
      flat.right = middle + halfWidth;
      flat.updateProjectionMatrix();
    }
  }

  dispose(): void {
    this.observer.disconnect();
  }
}
