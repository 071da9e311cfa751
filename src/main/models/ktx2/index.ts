import type { Decoder } from "../importer.ts";

/** For `decoders`: turns `KHR_texture_basisu` into a format that the GPU keeps compressed. */
export const ktx2: Decoder = {
  decodes: "ktx2",
  worker: () =>
    new Worker(new URL("../../../workers/models/ktx2/entry.ts", import.meta.url), {
      type: "module",
      name: "ktx2",
    }),
};
