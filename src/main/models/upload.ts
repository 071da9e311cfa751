import { Texture, Vector2, type WebGPURenderer } from "three/webgpu";
import type { Pacer } from "../pacer.ts";
import type { Asset } from "./asset.ts";
import { gpuCaughtUp, isLost, uploadAttribute } from "./gpu-queue.ts";

/** What goes to the GPU before it is waited for, and the most of an image that is copied in one task. */
const STEP_BYTES = 2 ** 22;
const AS_STORED = { premultiplyAlpha: "none", colorSpaceConversion: "none" } as const;

interface Step {
  bytes: number;
  run(): unknown;
}

/** Sends an asset to the GPU a little at a time. If that is lost meanwhile, the next one is filled as it draws. */
export async function upload(
  renderer: WebGPURenderer,
  { geometries, textures }: Asset,
  pacer: Pacer,
  onProgress: (done: number) => void,
): Promise<void> {
  const steps = textures.flatMap((texture) => stepsFor(renderer, texture));
  for (const { index, attributes } of geometries) {
    for (const attribute of [...(index ? [index] : []), ...Object.values(attributes)]) {
      const run = () =>
        uploadAttribute(renderer, attribute as never, attribute === index ? "index" : "vertex");
      steps.push({ bytes: attribute.array.byteLength, run });
    }
  }
  let queued = 0;
  for (const [place, { bytes, run }] of steps.entries()) {
    await pacer.step();
    if (isLost(renderer)) return;
    await run();
    queued += bytes;
    if (queued < STEP_BYTES) continue;
    queued = 0;
    onProgress(place / steps.length);
    await gpuCaughtUp(renderer);
  }
}

function stepsFor(renderer: WebGPURenderer, texture: Texture): Step[] {
  const { width, height, image } = texture;
  const rows = Math.floor(STEP_BYTES / (4 * width));
  if (!(image instanceof ImageBitmap) || height <= rows) {
    return [{ bytes: 4 * width * height, run: () => renderer.initTexture(texture) }];
  }
  return Array.from({ length: Math.ceil(height / rows) }, (_, strip) => ({
    bytes: STEP_BYTES,
    run: () => uploadStrip(renderer, texture, strip * rows, Math.min(rows, height - strip * rows)),
  }));
}

async function uploadStrip(
  renderer: WebGPURenderer,
  texture: Texture,
  top: number,
  rows: number,
): Promise<void> {
  const { width, height, image, source, colorSpace } = texture;
  const bitmap = await createImageBitmap(image as ImageBitmap, 0, top, width, rows, AS_STORED);
  const strip = Object.assign(new Texture(bitmap), {
    colorSpace,
    flipY: false,
    generateMipmaps: false,
    needsUpdate: true,
  });
  // The first copy makes the texture, empty, and the last its mipmaps.
  source.dataReady = false;
  texture.mipmapsAutoUpdate = top + rows === height;
  try {
    if (!isLost(renderer)) renderer.copyTextureToTexture(strip, texture, null, new Vector2(0, top));
  } finally {
    source.dataReady = texture.mipmapsAutoUpdate = true;
    strip.dispose();
    bitmap.close();
  }
}
