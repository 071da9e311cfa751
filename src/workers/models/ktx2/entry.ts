import { type CompressedTexture, RGBAFormat } from "three";
import script from "three/addons/libs/basis/basis_transcoder.js" with { type: "text" };
import wasm from "three/addons/libs/basis/basis_transcoder.wasm" with { type: "bytes" };
import { KTX2Loader } from "three/addons/loaders/KTX2Loader.js";
import { embeddedFiles } from "../embedded-files.ts";
import { serveDecoder } from "../serve-decoder.ts";

const SIZE_AT = 20;
const BLOCK_SIDE = 4;
const files = embeddedFiles(script, wasm);
const loaders = new Map<string, KTX2Loader>();

function loaderFor(features: string[]): KTX2Loader {
  const gpu = { isWebGPURenderer: true, hasFeature: (feature: string) => features.includes(feature) };
  const key = features.join();
  if (!loaders.has(key))
    loaders.set(key, new KTX2Loader(files).setWorkerLimit(2).detectSupport(gpu as never));
  return loaders.get(key)!;
}

async function transcode(data: Uint8Array, gpuFeatures: string[]): Promise<CompressedTexture> {
  const { buffer } = data.slice();
  // WebGPU takes only whole blocks, so any other size is unpacked to plain pixels.
  const isWhole = new Uint32Array(buffer, SIZE_AT, 2).every((side) => side % BLOCK_SIDE === 0);
  return new Promise((resolve, reject) =>
    loaderFor(isWhole ? gpuFeatures : []).parse(buffer, resolve, reject),
  );
}

serveDecoder<"ktx2">((gpuFeatures) => async (data) => {
  const { mipmaps, format, type, isCompressedTexture } = await transcode(data, gpuFeatures).catch(() => {
    throw new Error("its KTX2 data is damaged, or of a kind that cannot be drawn");
  });
  return {
    mipmaps,
    format,
    type,
    isCompressed: isCompressedTexture === true && (format as number) !== RGBAFormat,
  };
});
