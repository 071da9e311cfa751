import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, dirname, extname, resolve } from "node:path";
import type { Loader, PartialMessage, Plugin } from "esbuild";

/** Maps each worker's source file to the name of its bundle, such as `net.worker.js`. */
export type WorkerFiles = Map<string, string>;

const WORKER_START =
  /(new\s+Worker\s*\(\s*new\s+URL\s*\(\s*)(["'`])([^"'`$\n]+)\2(?=\s*,\s*import\.meta\.url\s*,?\s*\))/g;

/**
 * Points each `new Worker(new URL("path", import.meta.url))` at a sibling of the output file, and notes in
 * `workers` what must be bundled there. The expression keeps its form, so another bundler can find it again.
 */
export function workerPlugin(workers: WorkerFiles): Plugin {
  return {
    name: "skein-workers",
    setup(build) {
      build.onLoad({ filter: /\.([cm]?[jt]s|[jt]sx)$/, namespace: "file" }, async ({ path }) => {
        const source = await readFile(path, "utf8");
        const warnings: PartialMessage[] = [];
        const contents = source.replace(WORKER_START, (whole, opening: string, _quote, target: string) => {
          const file = resolve(dirname(path), target);
          if (existsSync(file)) return `${opening}"./${bundleName(file, workers)}"`;
          if (target.startsWith(".")) {
            warnings.push({ text: `${path} starts the worker "${target}", but there is no such file.` });
          }
          return whole;
        });
        return contents === source ? { warnings } : { contents, warnings, loader: loaderFor(path) };
      });
    },
  };
}

function bundleName(file: string, workers: WorkerFiles): string {
  const known = workers.get(file);
  if (known) return known;

  const fileStem = basename(file, extname(file)).replace(/\.worker$/, "");
  const stem = fileStem === "entry" ? basename(dirname(file)) : fileStem;
  const taken = new Set(workers.values());
  let name = `${stem}.worker.js`;
  for (let copy = 2; taken.has(name); copy++) name = `${stem}-${copy}.worker.js`;
  workers.set(file, name);
  return name;
}

function loaderFor(path: string): Loader {
  return extname(path).replace(/^\.[cm]?/, "") as Loader;
}
