import { RenderTarget } from "three/webgpu";
import { readPixels } from "../gpu/read-pixels.ts";
import type { Runtime } from "../runtime.ts";

/**
 * Stops the runtime, and draws one more frame onto a 2D canvas of the same size. Some headless set-ups draw
 * with WebGPU but never present its canvas, so a screenshot of that would be blank.
 */
export async function copyToPlainCanvas(runtime: Runtime): Promise<HTMLCanvasElement> {
  const { renderer, canvas } = runtime;
  const plain = canvas.cloneNode() as HTMLCanvasElement;
  const pen = plain.getContext("2d")!;
  runtime.stop();
  if (runtime.backend === "webgl2") {
    runtime.render();
    pen.drawImage(canvas, 0, 0);
    return plain;
  }
  const target = new RenderTarget(canvas.width, canvas.height);
  renderer.setOutputRenderTarget(target);
  runtime.render();
  const picture = new ImageData(canvas.width, canvas.height);
  picture.data.set(await readPixels(renderer, target));
  pen.putImageData(picture, 0, 0);
  return plain;
}
