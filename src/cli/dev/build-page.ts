import { readFile } from "node:fs/promises";
import { basename, extname, join } from "node:path";
import { packageFile } from "../../server/package-files.ts";
import { type BundleOptions, bundlePage, sourcesOf } from "../bundler/bundle.ts";
import type { Entry } from "./entry.ts";
import { appendToBody, moduleScript, replaceModuleScripts } from "./html.ts";

export interface BuiltPage {
  /** Its module scripts now name their bundles. */
  html: string;
  files: Map<string, Uint8Array>;
  /** The absolute paths of what it was built from. */
  sources: string[];
  warnings: string[];
}

export function readDefaultPage(): Promise<string> {
  return readFile(packageFile("public/default-page.html"), "utf8");
}

/** Scripts that share a page's modules but that it does not load, by the names of their outputs. */
export type Companions = Record<string, string>;

/** Bundles an entry's scripts and workers in memory. Rejects with `build-failed`. */
export async function buildPage(
  { kind, file, folder }: Entry,
  companions: Companions = {},
  options: Pick<BundleOptions, "minify" | "sourcemap" | "banner"> = {},
): Promise<BuiltPage> {
  const html =
    kind === "html"
      ? await readFile(file, "utf8")
      : appendToBody(await readDefaultPage(), moduleScript(encodeURIComponent(basename(file))));

  const outputNames = new Map<string, string>();
  replaceModuleScripts(html, (path) => {
    // The suffix keeps an output from hiding a file of the folder, such as main.css.
    const suffix = outputNames.size === 0 ? "bundle" : `bundle-${outputNames.size + 1}`;
    if (!outputNames.has(path)) outputNames.set(path, `${basename(path, extname(path))}.${suffix}`);
    return "";
  });
  const entry = Object.fromEntries([...outputNames].map(([path, name]) => [name, join(folder, path)]));
  // Split, so that what a page imports only on demand, such as an engine, is fetched only then.
  const bundle = await bundlePage({
    ...options,
    entry: { ...entry, ...companions },
    outdir: folder,
    splitting: true,
  });

  return {
    html: replaceModuleScripts(html, (path) => {
      const name = outputNames.get(path)!;
      const url = `./${encodeURIComponent(name)}`;
      const styles = bundle.files.has(`${name}.css`) ? `<link rel="stylesheet" href="${url}.css">` : "";
      return styles + moduleScript(`${url}.js`);
    }),
    files: bundle.files,
    sources: [file, ...sourcesOf(bundle)],
    warnings: bundle.warnings,
  };
}
