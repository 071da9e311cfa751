// Debian's cross compiler and qemu. Tests that need them skip without them, except in `.ci/run`, which installs them.

import { execFile, spawnSync } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

const run = promisify(execFile);
const TOOLS = ["riscv64-linux-gnu-gcc", "riscv64-linux-gnu-g++", "qemu-riscv64"];

export const BARE = ["-nostdlib", "-ffreestanding", "-fno-math-errno"];
export const NO_TOOLS = "needs gcc-riscv64-linux-gnu, g++-riscv64-linux-gnu and qemu-user";
export const hasTools =
  Boolean(process.env.SKEIN_NEEDS_RISCV_TOOLS) ||
  TOOLS.every((tool) => spawnSync(tool, ["--version"]).status === 0);

async function withFile(use) {
  const folder = await mkdtemp(join(tmpdir(), "skein-guest-"));
  try {
    return await use(join(folder, "guest"));
  } finally {
    await rm(folder, { recursive: true });
  }
}

export function compile(source, flags, linking = ["-static"]) {
  const compiler = TOOLS[source.endsWith(".cpp") ? 1 : 0];
  return withFile(async (file) => {
    await run(compiler, [...linking, "-Wall", "-Werror", "-Iinclude", source, ...flags, "-o", file]);
    return new Uint8Array(await readFile(file));
  });
}

export function underQemu(elf, qemu = TOOLS[2]) {
  return withFile(async (file) => {
    await writeFile(file, elf, { mode: 0o755 });
    const start = performance.now();
    const {
      stdout,
      code = 0,
      signal,
    } = await run(qemu, [file], { encoding: "buffer", maxBuffer: 2 ** 26 }).catch((failure) => failure);
    return { output: stdout, exitCode: signal ?? code, ms: performance.now() - start };
  });
}
