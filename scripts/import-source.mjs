import { mkdir, rm } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const cache = new URL("../.cache/", import.meta.url);

/** Imports one of the repository's TypeScript modules, which Node 20 cannot do by itself. */
export async function importSource(path) {
  const compiled = new URL(`${crypto.randomUUID()}.mjs`, cache);
  await mkdir(cache, { recursive: true });
  await build({
    entryPoints: [fileURLToPath(new URL(`../${path}`, import.meta.url))],
    outfile: fileURLToPath(compiled),
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
  });
  try {
    return await import(compiled);
  } finally {
    await rm(compiled);
  }
}
