import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { packageFile } from "../../server/package-files.ts";
import { SkeinError } from "../../shared/errors.ts";
import { makeFolder } from "../site/write-site.ts";
import { writeAtomically } from "../write-atomically.ts";

const STARTER_FILES = ["index.html", "main.ts"];
const TSCONFIG = {
  compilerOptions: {
    target: "ES2023",
    module: "ESNext",
    moduleResolution: "bundler",
    lib: ["ES2024", "DOM"],
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    allowImportingTsExtensions: true,
    allowJs: true,
  },
  exclude: ["dist", "node_modules"],
};

const asJson = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;
const readJson = async (path: string) => JSON.parse(await readFile(path, "utf8"));

/** Writes the starter, and those of a project's files that `folder` lacks. Gives their names. */
export async function writeProject(folder: string): Promise<string[]> {
  const files = new Map<string, string>();
  for (const name of STARTER_FILES) {
    if (existsSync(join(folder, name))) {
      const problem = `${join(folder, name)} is there already, and would be overwritten.`;
      throw new SkeinError("bad-file", problem, "Give a new folder.");
    }
    files.set(name, await readFile(packageFile(`examples/starter/${name}`), "utf8"));
  }
  const projectFiles = {
    "package.json": asJson(await manifestFor(folder)),
    "tsconfig.json": asJson(TSCONFIG),
    ".gitignore": "node_modules/\ndist/\n",
  };
  for (const [name, text] of Object.entries(projectFiles))
    if (!existsSync(join(folder, name))) files.set(name, text);
  const stub = await readJson(join(folder, "package.json")).catch(() => undefined);
  if (isInstallersStub(stub)) files.set("package.json", asJson({ ...basicsFor(folder), ...stub }));

  await makeFolder(folder);
  for (const [name, text] of files) await writeAtomically(join(folder, name), text);
  return [...files.keys()];
}

/** What `npm install` writes when it puts Skein in an empty folder. */
function isInstallersStub(manifest?: { dependencies?: object }): boolean {
  const keysOf = (value: unknown) => String(Object.keys(value ?? {}));
  return keysOf(manifest) === "dependencies" && keysOf(manifest?.dependencies) === "skein3d";
}

function basicsFor(folder: string) {
  const name = basename(resolve(folder))
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "-");
  return {
    name: name.replace(/^-|-$/g, "") || "game",
    private: true,
    type: "module",
    scripts: { start: "skein dev", build: "skein build" },
  };
}

async function manifestFor(folder: string) {
  const { version, peerDependencies } = await readJson(packageFile("package.json"));
  return {
    ...basicsFor(folder),
    dependencies: { skein3d: (await installedFrom()) ?? `^${version}`, three: peerDependencies.three },
    devDependencies: { "@types/three": peerDependencies.three },
  };
}

/** Where this copy of Skein came from, such as a tarball or a git URL, so that the project gets the same. */
async function installedFrom(): Promise<string | undefined> {
  const own = packageFile(".");
  if (basename(dirname(own)) !== "node_modules") return `file:${own}`;
  const installer = resolve(own, "../..");
  const manifest = await readJson(join(installer, "package.json")).catch(() => ({}));
  const source: string | undefined = manifest.dependencies?.skein3d ?? manifest.devDependencies?.skein3d;
  return source?.startsWith("file:") ? `file:${resolve(installer, source.slice("file:".length))}` : source;
}
