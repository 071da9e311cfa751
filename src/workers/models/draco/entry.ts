import type { BufferGeometry } from "three";
import wasm from "three/addons/libs/draco/gltf/draco_decoder.wasm" with { type: "bytes" };
import script from "three/addons/libs/draco/gltf/draco_wasm_wrapper.js" with { type: "text" };
import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { embeddedFiles } from "../embedded-files.ts";
import { packAttribute } from "../pack-attribute.ts";
import { serveDecoder } from "../serve-decoder.ts";

const loader = new DRACOLoader(embeddedFiles(script, wasm)).setWorkerLimit(2) as DRACOLoader & {
  decodeGeometry(data: ArrayBuffer, task: object): Promise<BufferGeometry>;
};

serveDecoder<"draco">(() => async (data, attributeIDs, attributeTypes) => {
  const { index, attributes } = await loader
    .decodeGeometry(data, { attributeIDs, attributeTypes, useUniqueIDs: true })
    .catch((fault) => Promise.reject(new Error(fault.error ?? fault.message)));
  return {
    index: index ? packAttribute(index) : undefined,
    attributes: Object.fromEntries(
      Object.entries(attributes).map(([name, each]) => [name, packAttribute(each)]),
    ),
  };
});
