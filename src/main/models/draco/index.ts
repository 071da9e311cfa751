import type { Decoder } from "../importer.ts";

/** For `decoders`: unpacks `KHR_draco_mesh_compression`. */
export const draco: Decoder = {
  decodes: "draco",
  worker: () =>
    new Worker(new URL("../../../workers/models/draco/entry.ts", import.meta.url), {
      type: "module",
      name: "draco",
    }),
};
