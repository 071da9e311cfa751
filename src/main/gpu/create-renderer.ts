import { WebGPURenderer } from "three/webgpu";
import { SkeinError } from "../../shared/errors.ts";
import { deviceOf } from "./internals.ts";

/** What draws the picture. */
export type Backend = "webgpu" | "webgl2";

export interface RendererChoice {
  canvas: HTMLCanvasElement;
  backend: Backend | "auto";
  antialias: boolean;
}

export interface OwnedRenderer {
  renderer: WebGPURenderer;
  /** three.js leaves a device that it was given alive. */
  dispose(): Promise<void>;
}

/** While the browser's GPU process starts, the first requests can fail. */
const TRIES = 3;
const RETRY_MS = 150;

export async function createRenderer({ canvas, backend, antialias }: RendererChoice): Promise<OwnedRenderer> {
  const device = backend === "webgl2" ? undefined : await retry(requestDevice);
  if (device === undefined && (backend === "webgpu" || !(await retry(hasWebGl2)))) throw noGpu(backend);

  const renderer = new WebGPURenderer({ canvas, antialias, device, forceWebGL: device === undefined });
  await renderer.init().catch((cause) => {
    throw noGpu(backend, cause);
  });
  renderer.shadowMap.enabled = true;
  return {
    renderer,
    async dispose() {
      await renderer.dispose();
      device?.destroy();
    },
  };
}

export function backendOf(renderer: WebGPURenderer): Backend {
  return "isWebGPUBackend" in renderer.backend ? "webgpu" : "webgl2";
}

/** three.js settles for WebGPU's compatibility mode, where a vertex shader cannot read the poses. */
export function checkLimits(renderer: WebGPURenderer): void {
  // A renderer that draws nothing, as in the tabs of `skein load`, has no device.
  if (backendOf(renderer) === "webgl2" || deviceOf(renderer)?.limits.maxStorageBuffersInVertexStage !== 0)
    return;
  throw new SkeinError(
    "no-gpu",
    "This renderer's device has only WebGPU's compatibility mode, which cannot draw entities.",
    "Create the renderer with forceWebGL: true, or give createRuntime a canvas.",
  );
}

/** three.js would take the default limits, which hold far fewer entities than most adapters can. */
async function requestDevice(): Promise<GPUDevice | undefined> {
  // Where WebGPU can draw for a headset at all, only a device that was asked for in this way can.
  const wanted = { powerPreference: "high-performance", xrCompatible: "XRGPUBinding" in globalThis } as const;
  const adapter = await navigator.gpu?.requestAdapter(wanted);
  if (!adapter) return undefined;
  const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
  return adapter.requestDevice({
    requiredFeatures: [...adapter.features] as GPUFeatureName[],
    requiredLimits: { maxBufferSize, maxStorageBufferBindingSize },
  });
}

/** Asks a spare canvas, since a canvas keeps its first context for good, even a dead one. */
async function hasWebGl2(): Promise<true | undefined> {
  const context = document.createElement("canvas").getContext("webgl2");
  if (context === null || context.isContextLost()) return undefined;
  context.getExtension("WEBGL_lose_context")?.loseContext();
  return true;
}

async function retry<Value>(attempt: () => Promise<Value | undefined>): Promise<Value | undefined> {
  for (let tries = 1; ; tries++) {
    const value = await attempt().catch(() => undefined);
    if (value !== undefined || tries === TRIES) return value;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

function noGpu(backend: RendererChoice["backend"], cause?: unknown): SkeinError {
  const missing = { auto: "neither WebGPU nor WebGL 2", webgpu: "no WebGPU", webgl2: "no WebGL 2" }[backend];
  const orAuto = backend === "auto" ? "" : ', or leave "backend" at "auto"';
  return new SkeinError(
    "no-gpu",
    `Nothing can be drawn, because this browser offers ${missing} on this canvas.`,
    `Turn on graphics acceleration in the browser's settings and update the graphics driver${orAuto}.`,
    { cause },
  );
}
