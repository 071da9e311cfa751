// The package ships src/ once, and its source maps point there. A library that was bundled in has no such place.

import { readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";

const LARGEST_BYTES = 50_000;

/** Gives a source map the text of the small libraries that it names. Any other output is returned as it is. */
export function withLibrarySources({ path, contents }) {
  if (!path.endsWith(".map")) return { path, contents };
  const map = JSON.parse(new TextDecoder().decode(contents));
  map.sourcesContent = map.sources.map((source) => {
    if (!source.includes("node_modules/")) return null;
    const file = resolve(dirname(path), source);
    const isSmall = statSync(file, { throwIfNoEntry: false })?.size <= LARGEST_BYTES;
    return isSmall ? readFileSync(file, "utf8") : `// See ${source.split("node_modules/").at(-1)}\n`;
  });
  return { path, contents: Buffer.from(JSON.stringify(map)) };
}
