import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";

const LONGEST_RUN_MS = 1_800_000;

export async function step(name, action) {
  const start = performance.now();
  const result = await action();
  console.log(`ok  ${name} (${((performance.now() - start) / 1000).toFixed(0)} s)`);
  return result;
}

/** Gives what the program printed, and throws unless it exits with 0. */
export function run(cwd, program, ...args) {
  return new Promise((resolve, reject) => {
    execFile(program, args, { cwd, timeout: LONGEST_RUN_MS, maxBuffer: 2 ** 26 }, (error, output) =>
      error ? reject(new Error(`${error.message}\n${output}`)) : resolve(output),
    );
  });
}

/** The result of a command of the Skein that is installed in `cwd`. */
export async function skein(cwd, line) {
  return JSON.parse(await run(cwd, "npx", "--no", "skein", ...line.split(" "), "--json"));
}

/** Gives `use` the result of a command that keeps running, and then stops it as Ctrl-C would. */
export async function whileRunning(cwd, line, use) {
  const args = [...line.split(" "), "--port", "0", "--json"];
  const child = spawn(join(cwd, "node_modules/.bin/skein"), args, { cwd, stdio: ["ignore", "pipe", 2] });
  const exited = once(child, "exit");
  try {
    const [ready] = await Promise.race([once(createInterface(child.stdout), "line"), exited]);
    if (typeof ready !== "string") throw new Error(`skein ${line} exited with ${ready}.`);
    return await use(JSON.parse(ready));
  } finally {
    child.kill("SIGINT");
    await exited;
  }
}
