import type { Camera, Scene, WebGPURenderer } from "three/webgpu";
import { checkChoice, checkRange, SkeinError } from "../shared/errors.ts";
import type { Backend } from "./gpu/create-renderer.ts";
import { Gpu } from "./gpu/gpu.ts";
import { checkIsolation } from "./isolation.ts";
import { Notices } from "./notices.ts";
import { QualityGovernor } from "./quality.ts";
import { Runtime } from "./runtime.ts";

/** For `createRuntime`. Give `canvas` or `renderer`. */
export interface RuntimeOptions {
  /** Give it a size with CSS; the runtime keeps its pixels and the camera's shape in step. */
  canvas?: HTMLCanvasElement;
  /** Instead of `canvas`: your own renderer, which you go on sizing and disposing yourself. */
  renderer?: WebGPURenderer;
  scene?: Scene;
  camera?: Camera;
  /** Default `auto`: WebGPU where it works, else WebGL 2. */
  backend?: Backend | "auto";
  /** Default true. */
  antialias?: boolean;
  /** Default 2. */
  maxPixelRatio?: number;
  /**
   * When frames take longer, detail, distance and resolution drop until they do not. Default 16.7, for
   * 60 frames a second; false always draws everything.
   */
  frameBudgetMs?: number | false;
  /** Default true: errors appear on the page, as well as in the `error` event. */
  showErrors?: boolean;
}

/** Readies a renderer on an isolated page. Every other feature of the page starts from the result. */
export async function createRuntime(options: RuntimeOptions): Promise<Runtime> {
  const { scene, camera, maxPixelRatio = 2, frameBudgetMs = 1000 / 60, showErrors = true } = options;
  const notices = showErrors ? new Notices() : undefined;
  try {
    checkIsolation();
    checkRange("maxPixelRatio", maxPixelRatio, 0.1, Number.POSITIVE_INFINITY);
    const governor =
      frameBudgetMs === false
        ? undefined
        : new QualityGovernor(checkRange("frameBudgetMs", frameBudgetMs, 1, 1000));
    return new Runtime({ governor, gpu: await gpuFor(options), notices, scene, camera, maxPixelRatio });
  } catch (error) {
    if (error instanceof SkeinError) notices?.show(error, error.code);
    throw error;
  }
}

function gpuFor({ canvas, renderer, backend = "auto", antialias = true }: RuntimeOptions): Promise<Gpu> {
  if (renderer?.isWebGPURenderer) return Gpu.borrow(renderer);
  if (renderer === undefined && canvas instanceof HTMLCanvasElement) {
    return Gpu.create({
      canvas,
      antialias,
      backend: checkChoice("backend", backend, ["auto", "webgpu", "webgl2"]),
    });
  }
  if (renderer && "isWebGLRenderer" in renderer) {
    throw new SkeinError(
      "bad-argument",
      "createRuntime was given a WebGLRenderer, which cannot run Skein's shaders.",
      'Use import { WebGPURenderer } from "three/webgpu" in its place. That falls back to WebGL 2, and draws the same scene, but for ShaderMaterial and onBeforeCompile.',
    );
  }
  throw new SkeinError(
    "bad-argument",
    "createRuntime was given neither a canvas element nor a WebGPURenderer.",
    "Call it as createRuntime({ canvas }) or createRuntime({ renderer }).",
  );
}
