import { existsSync } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { isHidden } from "../../server/http/static-server.ts";
import { MANIFEST } from "./write-site.ts";

/** Sources, and a project's own files. */
const PRIVATE =
  /^node_modules$|^(package(-lock)?|[jt]sconfig.*)\.json$|^(yarn\.lock|pnpm-lock\.yaml|readme\.md)$|\.([cm]?tsx?|jsx|tgz)$/i;

/** The files of a page's folder that a site may hold, by their paths from it. `folder` is a real path. */
export async function listStaticFiles(folder: string, outdir: string): Promise<string[]> {
  const found: string[] = [];
  async function visit(path: string, ancestors: string[]): Promise<void> {
    const real = await realpath(join(folder, path)).catch(() => "");
    // As in `skein dev`, a link that leads out of the folder, or to a hidden file, is not followed.
    if (real === outdir || ancestors.includes(real) || !join(real, sep).startsWith(join(folder, sep))) return;
    if (isHidden(relative(folder, real))) return;
    const facts = await stat(real);
    if (facts.isFile()) found.push(path);
    if (!facts.isDirectory() || (path !== "" && existsSync(join(real, MANIFEST)))) return;
    for (const name of (await readdir(real)).sort())
      if (!PRIVATE.test(name) && !isHidden(name))
        await visit(path ? `${path}/${name}` : name, [...ancestors, real]);
  }
  await visit("", []);
  return found;
}
