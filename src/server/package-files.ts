import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** The path of one of this package's files, whether this code runs from source, dist/ or node_modules. */
export function packageFile(path: string): string {
  return join(dirname(createRequire(import.meta.url).resolve("skein3d/package.json")), path);
}
