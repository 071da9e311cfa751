import { readFile, realpath } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { packageFile } from "../../server/package-files.ts";
import { buildPage } from "../dev/build-page.ts";
import type { Entry } from "../dev/entry.ts";
import { HOST_FILES } from "./host-files.ts";
import { listStaticFiles } from "./static-files.ts";
import type { Contents } from "./write-site.ts";

const ISOLATE_FILES = ["isolate.js", "isolate-worker.js"];
/** Heads each of the page's scripts, which then waits while a service worker is installed. */
const AWAIT_ISOLATION = 'if(!crossOriginIsolated)await import("./isolate.js");';
/** Unless the page names it, such a file is a tool, a server, or something that the profiler left. */
const ONLY_IF_NAMED = /\.([cm]?js|capture|cpuprofile)$/;

export interface SiteOptions {
  outdir: string;
  sourcemap: boolean;
  serviceWorker: boolean;
}

/** Every file of a static site, in the order in which to write them. */
export async function buildSite(entry: Entry, { outdir, sourcemap, serviceWorker }: SiteOptions) {
  const banner = { js: serviceWorker ? AWAIT_ISOLATION : "" };
  const page = await buildPage(entry, {}, { minify: true, sourcemap, banner });
  const warnings = [...page.warnings];
  const files = new Map<string, Contents>([...page.files, ...HOST_FILES]);
  for (const name of serviceWorker ? ISOLATE_FILES : [])
    files.set(name, await readFile(packageFile(`public/isolate/${name}`)));

  const code = [...page.files].filter(([name]) => name.endsWith(".js")).map(([, bytes]) => bytes);
  const text = Buffer.concat([Buffer.from(page.html), ...code]);
  for (const path of await listStaticFiles(
    entry.folder,
    await realpath(outdir).catch(() => resolve(outdir)),
  )) {
    const file = join(entry.folder, path);
    if (isCode(path) && page.sources.includes(file)) continue;
    if (path === "index.html" || (ONLY_IF_NAMED.test(path) && !text.includes(basename(path)))) continue;
    if (HOST_FILES.has(path))
      warnings.push(`${path} is the folder's own: it must set the isolation headers.`);
    else if (files.has(path)) continue;
    files.set(path, () => readFile(file));
  }
  // Last, so that the page never names a script that is not there yet.
  return { files: files.set("index.html", page.html), warnings };
}

const isCode = (path: string) => /\.([cm]?js|html?)$/i.test(path);
