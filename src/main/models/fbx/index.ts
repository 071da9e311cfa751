import type { Importer } from "../importer.ts";

/** For `importers`: reads FBX 7, binary or text. */
export const fbx: Importer = {
  format: "fbx",
  worker: () =>
    new Worker(new URL("../../../workers/models/fbx/entry.ts", import.meta.url), {
      type: "module",
      name: "fbx",
    }),
};
