import type { RenderTarget, WebGPURenderer } from "three/webgpu";

/** All of an RGBA8 target, with its rows back to back. */
export async function readPixels(renderer: WebGPURenderer, target: RenderTarget): Promise<Uint8Array> {
  const { width, height } = target;
  const padded = await renderer.readRenderTargetPixelsAsync(target, 0, 0, width, height);
  const rowBytes = 4 * width;
  // WebGPU pads each row but the last.
  const stride = (padded.length - rowBytes) / Math.max(1, height - 1);
  const pixels = new Uint8Array(rowBytes * height);
  for (let row = 0; row < height; row++) {
    pixels.set(padded.subarray(row * stride, row * stride + rowBytes), row * rowBytes);
  }
  return pixels;
}
