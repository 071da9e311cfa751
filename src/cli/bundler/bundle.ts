import { existsSync } from "node:fs";
import { basename, extname, relative, resolve, sep } from "node:path";
import { type BuildFailure, type BuildOptions, build, formatMessages, type Metafile } from "esbuild";
import { SkeinError } from "../../shared/errors.ts";
import { ownPackages } from "./own-packages.ts";
import { type WorkerFiles, workerPlugin } from "./worker-plugin.ts";

interface Bundle {
  /** Every output, workers and source maps included, by its path from the output folder: `main.js`. */
  files: Map<string, Uint8Array>;
  /** The page's own code. Paths in metafiles are relative to the working directory. */
  metafile: Metafile;
  /** Each worker's metafile, by the name of its output: `net.worker.js`. */
  workers: Map<string, Metafile>;
  warnings: string[];
}

/** esbuild's options, with one entry or several. `external` and `banner` do not apply to workers. */
export interface BundleOptions extends Omit<BuildOptions, "entryPoints" | "write" | "metafile"> {
  /** A script, or scripts by the names of their outputs. `main.ts` alone becomes `main.js`. */
  entry: string | Record<string, string>;
}

const ASSET_TYPES = ["png", "jpg", "jpeg", "webp", "avif", "svg", "hdr", "ktx2", "glb", "woff2", "wasm"];

/**
 * Bundles scripts for the browser in memory, and each worker they start as a self-contained file. A build that is
 * minified and split takes a second pass, after which the page and the net worker share a chunk of what both use.
 */
export async function bundlePage({ entry, plugins = [], ...options }: BundleOptions): Promise<Bundle> {
  const outdir = resolve(options.outdir ?? ".");
  const workerFiles: WorkerFiles = new Map();
  const files = new Map<string, Uint8Array>();
  const warnings: string[] = [];

  async function run(entryPoints: Record<string, string>, overrides: BuildOptions): Promise<Metafile> {
    const result = await build({
      bundle: true,
      format: "esm",
      target: "es2023",
      sourcemap: true,
      logLevel: "silent",
      // "skein" makes the package start its workers by file, which this bundler follows.
      conditions: ["skein", "module"],
      loader: Object.fromEntries(ASSET_TYPES.map((type) => [`.${type}`, "file"])),
      ...options,
      ...overrides,
      entryPoints,
      outdir,
      plugins: [...plugins, ownPackages, workerPlugin(workerFiles)],
      write: false,
      metafile: true,
    }).catch(throwBuildFailure);
    for (const file of result.outputFiles) {
      files.set(relative(outdir, file.path).replaceAll(sep, "/"), file.contents);
    }
    warnings.push(...(await formatMessages(result.warnings, { kind: "warning" })));
    return result.metafile;
  }

  const entries = typeof entry === "string" ? { [stemOf(entry)]: entry } : entry;
  let metafile = await run(entries, {});
  const workers = new Map<string, Metafile>();
  // A worker may start workers of its own, and one whose start was shaken out is left out.
  const isDue = ([, name]: [string, string]) => !workers.has(name) && isNamedIn(files, `./${name}`);

  const sharers = [...workerFiles].filter(isDue).filter(([source]) => existsSync(splitFormOf(source)));
  if (options.minify && options.splitting && sharers.length > 0) {
    files.clear();
    warnings.length = 0;
    const splitForms = sharers.map(([source, name]) => [stemOf(name), splitFormOf(source)]);
    metafile = await run({ ...entries, ...Object.fromEntries(splitForms) }, {});
    for (const [, name] of sharers) workers.set(name, metafile);
  }
  for (let due = [...workerFiles].filter(isDue); due.length > 0; due = [...workerFiles].filter(isDue)) {
    const alone = { splitting: false, external: [], banner: {} };
    const built = await Promise.all(due.map(([source, name]) => run({ [stemOf(name)]: source }, alone)));
    for (const [at, [, name]] of due.entries()) workers.set(name, built[at]!);
  }
  return { files, metafile, workers, warnings };
}

/** The absolute path of every file that went into a bundle. */
export function sourcesOf(bundle: Bundle): string[] {
  return [bundle.metafile, ...bundle.workers.values()]
    .flatMap((metafile) => Object.keys(metafile.inputs))
    .map((input) => resolve(input));
}

/** Beside a worker of Skein's may lie a form of it that imports the page's own modules, where it has copies. */
function splitFormOf(worker: string): string {
  return `${worker.replace(/\.js$/, "")}-split.js`;
}

function isNamedIn(files: Bundle["files"], text: string): boolean {
  return [...files].some(
    ([path, { buffer, byteOffset, length }]) =>
      path.endsWith(".js") && Buffer.from(buffer, byteOffset, length).includes(text),
  );
}

function stemOf(path: string): string {
  return basename(path, extname(path));
}

async function throwBuildFailure(cause: BuildFailure): Promise<never> {
  if (!cause.errors) throw cause;
  const report = (await formatMessages(cause.errors, { kind: "error" })).join("");
  throw new SkeinError("build-failed", `The build failed.\n\n${report}`, "Correct the code above.", {
    cause,
  });
}
