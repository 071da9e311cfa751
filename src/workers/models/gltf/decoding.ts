// Stand-ins for the decoders that three.js's loader expects, which pass the work on to their workers.

import { BufferAttribute, BufferGeometry, type TypedArray } from "three";
import type { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { messageOf } from "../../../shared/errors.ts";
import type { Decoders } from "../../../shared/models/contract.ts";
import type { Attribute } from "../../../shared/models/parts.ts";

export function attachDecoders(loader: GLTFLoader, { draco, meshopt, ktx2 }: Partial<Decoders>): void {
  Object.assign(loader, {
    dracoLoader: draco && dracoLoader(draco),
    meshoptDecoder: meshopt && meshoptDecoder(meshopt),
    // Only asked whether it is there, since the loader reads no image itself.
    ktx2Loader: ktx2 && {},
  });
}

const damaged = (kind: string) => (cause: unknown) => {
  throw new Error(`its ${kind} data is damaged (${messageOf(cause).replace(/^THREE\.\w+: |\.$/g, "")})`);
};

function dracoLoader(decode: Decoders["draco"]) {
  const attributeOf = ({ array, itemSize, normalized }: Attribute) =>
    new BufferAttribute(array as TypedArray, itemSize, normalized);
  return {
    preload() {},
    decodeDracoFile(
      data: ArrayBuffer,
      onDone: (geometry: BufferGeometry) => void,
      ids: Record<string, number>,
      types: Record<string, string>,
      _colorSpace: string,
      onError: (error: unknown) => void,
    ) {
      decode(data, ids, types)
        .then(({ index, attributes }) => {
          const geometry = new BufferGeometry().setIndex(index ? attributeOf(index) : null);
          for (const [name, each] of Object.entries(attributes))
            geometry.setAttribute(name, attributeOf(each));
          onDone(geometry);
        }, damaged("Draco"))
        .catch(onError);
    },
  };
}

function meshoptDecoder(decode: Decoders["meshopt"]) {
  // `data` is a view of the whole file, all of which a message would copy.
  const decodeGltfBufferAsync: Decoders["meshopt"] = (count, stride, data, mode, filter) =>
    decode(count, stride, data.slice(), mode, filter).catch(damaged("meshopt"));
  return { supported: true, decodeGltfBufferAsync };
}
