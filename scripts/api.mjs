// `npm run api`: writes the API reference and the list of public names from the source.

import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { formatNames, listNames, missingFrom, NAMES_FILE, parseNames } from "./api/names.mjs";
import { REFERENCE_FOLDER, writeReference } from "./api/reference.mjs";
import { readSurface } from "./api/surface.mjs";
import { importSource } from "./import-source.mjs";
import { runStep } from "./prepare.mjs";

process.chdir(fileURLToPath(new URL("../", import.meta.url)));
runStep(process.execPath, ["node_modules/typescript/bin/tsc", "-b"], "The types do not check.");

const { allCommands } = await importSource("src/cli/commands/index.ts");
const surface = readSurface();
const names = listNames(surface, allCommands());
const lost = missingFrom(names, parseNames(await readFile(NAMES_FILE, "utf8")));
if (lost.length > 0 && !process.argv.includes("--break")) {
  console.error(`These public names are gone:\n  ${lost.join("\n  ")}`);
  console.error("Bring them back, or if they were never released, run `npm run api -- --break`.");
  process.exit(1);
}

await writeFile(NAMES_FILE, formatNames(names));
await rm(REFERENCE_FOLDER, { recursive: true, force: true });
await mkdir(REFERENCE_FOLDER);
for (const [file, text] of writeReference(surface)) await writeFile(`${REFERENCE_FOLDER}/${file}`, text);
