import type { Importer } from "../importer.ts";

/** For `importers`: reads glTF 2, GLB and VRM. */
export const gltf: Importer = {
  format: "gltf",
  worker: () =>
    new Worker(new URL("../../../workers/models/gltf/entry.ts", import.meta.url), {
      type: "module",
      name: "gltf",
    }),
};
