// `npm start`, `npm test` and each benchmark build first, and most often nothing has changed.

import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";

const STAMP = "dist/.stamp";

const filesIn = (folder, pattern) =>
  (existsSync(folder) ? readdirSync(folder, { recursive: true }) : [])
    .filter((name) => pattern.test(name))
    .sort()
    .map((name) => `${folder}/${name}`);

function digest(paths, describe) {
  const hash = createHash("sha1");
  for (const path of paths) hash.update(`\0${path}\0`).update(describe(path));
  return hash.digest("hex");
}

/** Runs `build`, unless dist/ is as a build of these very sources left it. */
export async function unlessFresh(build) {
  const recipe = ["esbuild.config.mjs", "package.json", "package-lock.json", "tsconfig.base.json"];
  const sources = digest(
    [...recipe, ...filesIn("scripts", /\.mjs$/), ...filesIn("src", /\.\w+$/)],
    readFileSync,
  );
  const stamp = () =>
    `${sources} ${digest(filesIn("dist", /\.js(\.map)?$/), (path) => `${statSync(path).mtimeMs}`)}`;
  if (existsSync(STAMP) && readFileSync(STAMP, "utf8") === stamp()) return;
  await build();
  writeFileSync(STAMP, stamp());
}
