// What the installed package holds beside its code: source maps and types.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { run, step } from "./programs.mjs";

const readJson = (path) => JSON.parse(fs.readFileSync(path, "utf8"));

/** Each source of each map is in the map, or is a file of the package in `folder`. */
export function checkSourceMaps(folder) {
  const maps = fs
    .readdirSync(join(folder, "dist"), { recursive: true })
    .filter((name) => name.endsWith(".map"));
  assert.ok(maps.includes("net.worker.js.map"));
  const lost = maps.flatMap((name) => {
    const path = join(folder, "dist", name);
    const { sources, sourcesContent } = readJson(path);
    return sources.filter(
      (source, at) => !sourcesContent?.[at] && !fs.existsSync(join(dirname(path), source)),
    );
  });
  assert.deepEqual(lost, []);
}

/** The starter as it is, and then every entry point with the libraries' own declarations checked too. */
export async function checkTypes(game) {
  const tsc = (...args) => run(game, process.execPath, resolve("node_modules/typescript/bin/tsc"), ...args);
  await step("the starter's types", () => tsc());

  const { exports } = readJson(join(game, "node_modules/skein3d/package.json"));
  const names = Object.keys(exports).filter((name) => exports[name].types);
  const forPages = names.filter((name) => !/^\.\/dist\/types\/(server|cli)\//.test(exports[name].types));

  async function check(names, types) {
    const lines = names.map((name, at) => `export * as entry${at} from "skein3d${name.slice(1)}";`);
    fs.writeFileSync(join(game, "all.ts"), lines.join("\n"));
    for (const [module, moduleResolution] of Object.entries({ ESNext: "bundler", NodeNext: "NodeNext" })) {
      const compilerOptions = { module, moduleResolution, types, skipLibCheck: false };
      const config = { extends: "./tsconfig.json", compilerOptions, files: ["all.ts"], include: [] };
      fs.writeFileSync(join(game, "tsconfig.all.json"), JSON.stringify(config));
      await step(`types of ${names.length} entry points, ${moduleResolution}`, () =>
        tsc("-p", "tsconfig.all.json"),
      );
    }
  }
  await check(forPages, []);
  await run(game, "npm", "install", "--save-dev", "@types/node@20");
  await check(names, ["node"]);
}
