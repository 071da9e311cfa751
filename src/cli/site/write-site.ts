import { existsSync } from "node:fs";
import { mkdir, readFile, rm } from "node:fs/promises";
import { dirname, join, resolve, sep } from "node:path";
import { messageOf, SkeinError } from "../../shared/errors.ts";
import { writeAtomically } from "../write-atomically.ts";

/** Lists what a build wrote, a path a line, so that the next replaces that and nothing else. */
export const MANIFEST = ".skein-build";

/** A file's contents, or a way to read them when their turn comes. */
export type Contents = string | Uint8Array | (() => Promise<Uint8Array>);

/** Writes `files` over an earlier build. It overwrites and removes no file of anyone else's. */
export async function writeSite(outdir: string, files: ReadonlyMap<string, Contents>): Promise<void> {
  const manifest = join(outdir, MANIFEST);
  const earlier = new Set((await readFile(manifest, "utf8").catch(() => "")).split("\n"));
  const inTheWay = [...files.keys()].find((path) => !earlier.has(path) && existsSync(join(outdir, path)));
  if (inTheWay) {
    throw new SkeinError(
      "bad-file",
      `${join(outdir, inTheWay)} is not from an earlier build, and would be overwritten.`,
      "Move it, or give another --outdir.",
    );
  }

  await makeFolder(outdir);
  // First, so that a build that is cut short still owns its files.
  await writeAtomically(manifest, [...new Set([...earlier, ...files.keys()])].join("\n"));
  for (const [path, contents] of files) {
    await makeFolder(dirname(join(outdir, path)));
    await writeAtomically(join(outdir, path), typeof contents === "function" ? await contents() : contents);
  }
  for (const path of earlier) {
    const file = resolve(outdir, path);
    if (!files.has(path) && file.startsWith(resolve(outdir) + sep)) await rm(file, { force: true });
  }
  await writeAtomically(manifest, [...files.keys()].join("\n"));
}

export async function makeFolder(path: string): Promise<void> {
  await mkdir(path, { recursive: true }).catch((cause: unknown) => {
    const problem = `The folder ${path} could not be made (${messageOf(cause).split(",")[0]}).`;
    throw new SkeinError("bad-file", problem, "Give another.", { cause });
  });
}
