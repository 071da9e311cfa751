import { readdir, readFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { packageFile } from "../../server/package-files.ts";
import { clauseOf, messageOf, SkeinError } from "../../shared/errors.ts";
import type { SimulationModule } from "../../shared/simulation/module.ts";
import type { Identity } from "../../shared/simulation/terms.ts";
import { bundlePage } from "../bundler/bundle.ts";
import { Scratch } from "../scratch.ts";

const MODULE_NAME = /(^|[.-])simulation\.m?[jt]s$/;
const SKIPPED_FOLDER = /^(\.|node_modules$|dist$)/;
const DEEPEST = 4;
const MOST_FOLDERS = 5000;

/**
 * The module at `path`, or else the one with the replay's id under the working folder or among Skein's
 * examples. A replay holds no code, and nothing beside it is run for its being there.
 */
export async function findModule(
  file: string,
  wanted: Identity,
  path: string | undefined,
): Promise<SimulationModule> {
  const found: SimulationModule[] = [];
  for await (const candidate of path === undefined ? candidates(wanted.id) : [path]) {
    found.push(...(await modulesIn(candidate)));
    const exact = found.find(({ id, version }) => id === wanted.id && version === wanted.version);
    if (exact) return exact;
  }
  // Playing it then says how the two differ.
  const nearest = found.find(({ id }) => id === wanted.id) ?? (path === undefined ? undefined : found[0]);
  if (nearest) return nearest;
  if (path !== undefined)
    throw new SkeinError(
      "bad-file",
      `${path} exports no simulation module.`,
      "Export what defineSimulation returns.",
    );
  throw new SkeinError(
    "wrong-simulation",
    `${file} is of the module ${JSON.stringify(wanted.id)}, and no simulation.ts or simulation.js under this folder has that id.`,
    "Name the module's file with --module.",
  );
}

async function* candidates(id: string): AsyncGenerator<string> {
  const folders = [".", packageFile("examples")].map((path) => ({ path, depth: 0 }));
  for (const [visited, { path, depth }] of folders.entries()) {
    if (visited === MOST_FOLDERS) return;
    for (const entry of await readdir(path, { withFileTypes: true }).catch(() => [])) {
      const inner = join(path, entry.name);
      if (entry.isDirectory()) {
        if (depth < DEEPEST && !SKIPPED_FOLDER.test(entry.name))
          folders.push({ path: inner, depth: depth + 1 });
      } else if (MODULE_NAME.test(entry.name)) {
        const text = await readFile(inner, "utf8").catch(() => "");
        if (
          text.includes("defineSimulation") &&
          ['"', "'", "`"].some((quote) => text.includes(quote + id + quote))
        )
          yield inner;
      }
    }
  }
}

/** Bundled first, since Node 20 cannot import TypeScript. */
export async function modulesIn(path: string): Promise<SimulationModule[]> {
  await readFile(path).catch((cause) => {
    throw new SkeinError(
      "bad-file",
      `${path} cannot be read (${messageOf(cause).split(",")[0]}).`,
      "Check the path.",
      { cause },
    );
  });
  const { files } = await bundlePage({ entry: { module: `./${relative(".", path)}` }, sourcemap: false });
  const scratch = new Scratch();
  try {
    const script = scratch.write("module.mjs", files.get("module.js")!);
    const exported = Object.values<Partial<SimulationModule>>(await import(pathToFileURL(script).href));
    return exported.filter(
      (value): value is SimulationModule => typeof value?.step === "function" && "setup" in value,
    );
  } catch (cause) {
    const fix = "Give the module's own file, not its worker's; it must need no browser.";
    throw new SkeinError("bad-file", `${path} could not be run in Node: ${clauseOf(cause)}.`, fix, { cause });
  } finally {
    scratch.remove();
  }
}
