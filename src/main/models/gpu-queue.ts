import type { BufferAttribute, WebGPURenderer } from "three/webgpu";
import { backendOf } from "../gpu/create-renderer.ts";
import { deviceOf, glOf } from "../gpu/internals.ts";

interface RendererInternals {
  _isDeviceLost: boolean;
  _attributes: { update(attribute: BufferAttribute, use: number): void };
}

const USES = { vertex: 1, index: 2 };
const internalsOf = (renderer: WebGPURenderer) => renderer as unknown as RendererInternals;

export const isLost = (renderer: WebGPURenderer): boolean => internalsOf(renderer)._isDeviceLost;

export function uploadAttribute(
  renderer: WebGPURenderer,
  attribute: BufferAttribute,
  use: keyof typeof USES,
): void {
  internalsOf(renderer)._attributes.update(attribute, USES[use]);
}

/** Resolves when the GPU has done all that it was given. A call that finds its queue full blocks the page. */
export async function gpuCaughtUp(renderer: WebGPURenderer): Promise<void> {
  if (backendOf(renderer) === "webgpu")
    return deviceOf(renderer)
      .queue.onSubmittedWorkDone()
      .catch(() => {});
  const gl = glOf(renderer);
  const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
  if (fence === null) return;
  gl.flush();
  // A hidden page has no frames to hold up, and slow timers.
  while (!document.hidden && gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.UNSIGNALED) {
    await new Promise((resolve) => setTimeout(resolve));
  }
  gl.deleteSync(fence);
}
