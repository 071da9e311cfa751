import type { Decoder } from "../importer.ts";

/** For `decoders`: unpacks `EXT_meshopt_compression` and `KHR_meshopt_compression`. */
export const meshopt: Decoder = {
  decodes: "meshopt",
  worker: () =>
    new Worker(new URL("../../../workers/models/meshopt/entry.ts", import.meta.url), {
      type: "module",
      name: "meshopt",
    }),
};
