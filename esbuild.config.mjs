// Builds dist/. With --no-types it leaves out the type declarations, which take most of the time.

import { spawnSync } from "node:child_process";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { unlessFresh } from "./scripts/build-stamp.mjs";
import { importSource } from "./scripts/import-source.mjs";
import { withLibrarySources } from "./scripts/library-sources.mjs";
import { addWorkerStarters } from "./scripts/worker-starters.mjs";

process.chdir(dirname(fileURLToPath(import.meta.url)));

const { exports } = JSON.parse(await readFile("package.json", "utf8"));

/** The package's entry points in those folders of src/, by the names of their outputs. */
function exportedFrom(...folders) {
  const entries = Object.values(exports)
    .filter(({ types }) => folders.includes(types?.split("/")[3]))
    .map((entry) => [
      basename(entry.default, ".js"),
      entry.types.replace(/^\.\/dist\/types(.*)\.d/, "src$1"),
    ]);
  return Object.fromEntries(entries);
}

/** The decoders' files are embedded. Left in, their usual addresses would send a user's bundler looking for them. */
const embeddedDecoders = {
  name: "embedded-decoders",
  setup(build) {
    build.onLoad({ filter: /(DRACO|KTX2)Loader\.js$/ }, async ({ path }) => ({
      contents: (await readFile(path, "utf8")).replace(/new URL\( ('[^']+'), import\.meta\.url \)/g, "$1"),
    }));
  },
};

/** Megabytes of WebAssembly, which the package's dependencies already hold. A user's bundler takes them from there. */
const enginesLeftOut = {
  name: "engines-left-out",
  setup(build) {
    build.onResolve({ filter: /^@(dimforge|recast-navigation)\// }, () => ({ external: true }));
  },
};

const browser = {
  entry: {
    ...exportedFrom("main", "workers", "shared"),
    "profile-agent": "src/main/profiler/injected/agent.ts",
    "profile-capturer": "src/main/profiler/injected/capturer.ts",
    "profile-rerun": "src/main/profiler/injected/rerun-page.ts",
    "net.worker-split": "src/workers/net/entry.ts",
    observer: "src/main/observer/page.ts",
    "load-page": "src/main/load/page.ts",
    "model-viewer": "src/main/viewer/model-page.ts",
    "stream-viewer": "src/main/viewer/stream-page.ts",
  },
  external: ["three"],
  plugins: [embeddedDecoders, enginesLeftOut],
  sourcesContent: false,
  splitting: true,
  // Beside the entries, because workers are found relative to the file that starts them.
  chunkNames: "shared-[hash]",
  outdir: "dist",
};

const node = {
  entryPoints: {
    cli: "src/cli/main.ts",
    ...exportedFrom("server", "cli"),
    "load-target": "src/cli/load/target/process.ts",
  },
  platform: "node",
  target: "node20",
  packages: "external",
  splitting: true,
  chunkNames: "node/[name]-[hash]",
};

const deno = {
  entryPoints: { gateway: "src/server/gateway/deno/main.ts", "load-bots": "src/workers/bots/index.ts" },
};

/** Injected into pages as a plain script. */
const probe = { entryPoints: { "load-probe": "src/main/load/probe.ts" }, format: "iife", sourcemap: false };

async function bundleForBrowser() {
  const { bundlePage } = await importSource("src/cli/bundler/bundle.ts");
  const { files, workers, warnings } = await bundlePage(browser);
  await addWorkerStarters({ files, workers });
  for (const warning of warnings) console.error(warning);
  return [...files].map(([name, contents]) => ({ path: join(process.cwd(), "dist", name), contents }));
}

async function bundleForServer(options) {
  const common = { bundle: true, format: "esm", sourcemap: true, sourcesContent: false, outdir: "dist" };
  return (await build({ ...common, ...options, write: false, logLevel: "warning" })).outputFiles;
}

/** Touches only what changed, so that a program running from dist/ is not disturbed. */
async function updateDist(outputs) {
  for (const { path, contents } of outputs) {
    if ((await readFile(path).catch(() => null))?.equals(contents)) continue;
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, contents, { mode: path.endsWith("cli.js") ? 0o755 : 0o644 });
  }
  const current = new Set(outputs.map(({ path }) => path));
  for (const name of await readdir("dist", { recursive: true })) {
    const path = join(process.cwd(), "dist", name);
    if (/\.js(\.map)?$/.test(name) && !current.has(path)) await rm(path, { force: true });
  }
}

try {
  await unlessFresh(async () => {
    const outputs = await Promise.all([bundleForBrowser(), ...[node, deno, probe].map(bundleForServer)]);
    await updateDist(outputs.flat().map(withLibrarySources));
  });
} catch (error) {
  console.error(error.message);
  process.exit(1);
}

if (!process.argv.includes("--no-types")) {
  const tsc = spawnSync(process.execPath, ["node_modules/typescript/bin/tsc", "-b"], { stdio: "inherit" });
  process.exit(tsc.status ?? 1);
}
