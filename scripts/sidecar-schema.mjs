// Writes the sidecar's JSON Schema. Run it after changing src/cli/bake/sidecar-schema.ts.

import { spawnSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { importSource } from "./import-source.mjs";

const path = fileURLToPath(new URL("../public/nav-sidecar.schema.json", import.meta.url));
const { sidecarJsonSchema } = await importSource("src/cli/bake/sidecar-schema.ts");
await writeFile(path, JSON.stringify(sidecarJsonSchema(), null, 2));
spawnSync("npx", ["biome", "format", "--write", path], { stdio: "inherit" });
