// What `npm start`, `npm test` and `npm run bench` share. It must load before anything is installed.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = new URL("../", import.meta.url);
const STDERR = 2;

/** Runs a step with its output on standard error, and ends this process if it fails. */
export function runStep(command, args, failure, options = {}) {
  const stdio = ["ignore", STDERR, STDERR];
  if (spawnSync(command, args, { cwd: fileURLToPath(root), stdio, ...options }).status === 0) return;
  console.error(failure);
  process.exit(1);
}

/** Continues as another Node program, in this process, so that signals and the exit code are its own. */
export async function handOver(path, args) {
  const program = new URL(path, root);
  process.argv = [process.execPath, fileURLToPath(program), ...args];
  await import(program);
}

/** Compares versions, not file times, which a checkout or a copy to another host does not keep. */
function isInstalled() {
  const readJson = (path) => JSON.parse(readFileSync(new URL(path, root), "utf8"));
  return Object.entries(readJson("package-lock.json").packages).every(([folder, { version, optional }]) => {
    if (folder === "") return true;
    const manifest = `${folder}/package.json`;
    return existsSync(new URL(manifest, root)) ? readJson(manifest).version === version : optional;
  });
}

export function installAndBuild() {
  if (!isInstalled()) {
    console.error("Installing dependencies...");
    const failure = "The dependencies could not be installed. Check the network, then run `npm install`.";
    // On Windows npm is a batch file, which only a shell can run.
    const shell = process.platform === "win32";
    runStep("npm", ["install", "--include=dev", "--no-audit", "--no-fund"], failure, { shell });
  }
  runStep(process.execPath, ["esbuild.config.mjs", "--no-types"], "Skein could not be built.");
}
