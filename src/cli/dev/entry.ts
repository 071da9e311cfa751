import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { packageFile } from "../../server/package-files.ts";
import { SkeinError } from "../../shared/errors.ts";

/** What `skein dev` serves: an HTML file, or a script for the default page. Both paths are real. */
export interface Entry {
  kind: "html" | "script";
  file: string;
  folder: string;
}

const DEFAULT_EXAMPLE = "examples/swarm";
const FOLDER_ENTRIES = ["index.html", "main.ts", "main.js", "index.ts", "index.js"];
const ENTRY_KINDS = "Give a folder with an index.html, an HTML file or a script.";

export function findEntry(given = existsSync(DEFAULT_EXAMPLE) ? DEFAULT_EXAMPLE : "."): Entry {
  if (!existsSync(given))
    throw new SkeinError("bad-file", `${given}: there is no such file or folder.`, ENTRY_KINDS);
  const file = realpathSync(statSync(given).isDirectory() ? findInside(given) : given);
  if (isHtml(file)) return { kind: "html", file, folder: dirname(file) };
  if (/\.([cm]?[jt]s|[jt]sx)$/.test(file)) return { kind: "script", file, folder: dirname(file) };
  throw new SkeinError("bad-file", `${given} is neither a page nor a script.`, ENTRY_KINDS);
}

/** The published package has only the starter. */
export function exampleNames(): string[] {
  const folder = packageFile("examples");
  return readdirSync(folder).filter((name) => existsSync(join(folder, name, "index.html")));
}

function isHtml(path: string): boolean {
  return /\.html?$/i.test(path);
}

function findInside(folder: string): string {
  const found = FOLDER_ENTRIES.map((name) => join(folder, name)).find((path) => existsSync(path));
  if (found) return found;
  const place = folder === "." ? "The current folder" : `The folder ${folder}`;
  throw new SkeinError("bad-file", `${place} has none of ${FOLDER_ENTRIES.join(", ")}.`, ENTRY_KINDS);
}
