// Lets Node itself import the source. Under Vitest's own loader each use of an import is a call to a getter,
// which makes hot loops several times slower than they are in the product.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { register } from "node:module";
import { fileURLToPath } from "node:url";
import { isMainThread } from "node:worker_threads";

const CACHE = fileURLToPath(new URL("../../.cache/compiled/", import.meta.url));
const OPTIONS = { loader: "ts", format: "esm", target: "es2023", sourcemap: "inline", sourcesContent: false };

if (isMainThread) register(import.meta.url);

export async function load(url, context, nextLoad) {
  if (!url.endsWith(".ts")) return nextLoad(url, context);
  const text = readFileSync(new URL(url), "utf8");
  const cached = CACHE + createHash("sha1").update(url).update(text).digest("hex");
  if (!existsSync(cached)) {
    const { transform } = await import("esbuild");
    const { code } = await transform(text, { ...OPTIONS, sourcefile: url });
    mkdirSync(CACHE, { recursive: true });
    writeFileSync(`${cached}.${process.pid}`, code);
    renameSync(`${cached}.${process.pid}`, cached);
  }
  return { format: "module", source: readFileSync(cached), shortCircuit: true };
}
