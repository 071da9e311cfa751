// Writes crypt.nav again, after a change to the layout: node examples/arpg/bake.mjs

import { writeFile } from "node:fs/promises";
import { importSource } from "../../scripts/import-source.mjs";

const { bakeNavMesh } = await importSource("src/cli/bake/index.ts");
const { land, sidecar } = await importSource("examples/arpg/nav-level.ts");
const { bytes, polygons, warnings } = await bakeNavMesh(land, sidecar);
await writeFile(new URL("crypt.nav", import.meta.url), bytes);
console.log([`${polygons} polygons in ${bytes.length} bytes`, ...warnings].join("\n"));
