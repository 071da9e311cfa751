// Uses Skein as a newcomer does: installed by npm in an empty folder, from a tarball and from this checkout's last commit.
// It needs the registry and some minutes. Usage: node scripts/check-install.mjs [tarball|git] [--keep]

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { checkCommands } from "./install-check/commands.mjs";
import { checkSourceMaps, checkTypes } from "./install-check/package.mjs";
import { checkPages } from "./install-check/pages.mjs";
import { run, step } from "./install-check/programs.mjs";

const checkout = fileURLToPath(new URL("..", import.meta.url));
process.chdir(checkout);

/** Each makes a project in `game`, and between them they take both ways that the docs give. */
const SOURCES = {
  async tarball(game) {
    const folder = dirname(game);
    const packed = await run(checkout, "npm", "pack", "--json", "--pack-destination", folder);
    const [{ filename, size, unpackedSize }] = JSON.parse(packed);
    console.log(`    ${(size / 1e6).toFixed(1)} MB, and ${(unpackedSize / 1e6).toFixed(1)} MB unpacked`);
    await run(folder, "npx", "--yes", "--package", `./${filename}`, "skein", "init", basename(game));
    await run(game, "npm", "install");
  },
  async git(game) {
    const commit = (await run(checkout, "git", "rev-parse", "HEAD")).trim();
    fs.mkdirSync(game);
    await run(game, "npm", "install", `git+${pathToFileURL(checkout).href.replace(/\/$/, "")}#${commit}`);
    await run(game, "npx", "skein", "init");
  },
};

async function checkFrom(source, folder) {
  const game = join(folder, "my-game");
  await step("install and init", () => SOURCES[source](game));
  assert.ok(!fs.existsSync(join(game, "node_modules/vitest")), "a development dependency was installed");
  await checkPages(game, join(folder, "starter.png"));
  await checkCommands(game);
  await step("source maps lead to source", () => checkSourceMaps(join(game, "node_modules/skein3d")));
  await checkTypes(game);
}

const given = process.argv.slice(2);
const chosen = Object.keys(SOURCES).filter((source) => given.includes(source));
for (const source of chosen.length > 0 ? chosen : Object.keys(SOURCES)) {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), `skein-${source}-`)));
  console.log(`From a ${source}, in ${folder}`);
  await checkFrom(source, folder);
  if (!given.includes("--keep")) fs.rmSync(folder, { recursive: true });
}
