// What `skein bake` does: from the files that it is given to those that it writes.

import { access, constants, realpath, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { SkeinError } from "../../shared/errors.ts";
import { writeAtomically } from "../write-atomically.ts";
import { type BakeOptions, bakeLevel } from "./bake.ts";
import { gatherLevel, sizeOf } from "./level.ts";
import { nameOfInput, readLevel } from "./read-level.ts";
import { readSidecar } from "./read-sidecar.ts";
import { checkSidecar } from "./sidecar.ts";
import { describeSize } from "./wording.ts";

export interface BakePaths {
  input: string;
  config?: string;
  output: string;
  preview?: string;
}

/** Bakes, and returns the step that writes, so that the caller knows when it is no longer safe to be killed. */
export async function bakeFiles(paths: BakePaths, listeners: Pick<BakeOptions, "onProgress" | "onWarning">) {
  await checkPaths(paths);
  const { input, config, output, preview } = paths;
  const settings = config === undefined ? checkSidecar({}) : await readSidecar(config);
  const level = gatherLevel(await readLevel(input), settings, { name: nameOfInput(input), code: "bad-file" });
  const result = await bakeLevel(level, settings, { ...listeners, preview: preview !== undefined });
  const write = async () => {
    // The nav file is last, so that any failure leaves the old one.
    if (preview !== undefined) await writeAtomically(preview, result.preview!);
    await writeAtomically(output, result.bytes);
  };
  return { result, size: describeSize(sizeOf(level.bounds)), write };
}

/** Before the bake, which may take minutes. */
async function checkPaths({ input, config, output, preview }: BakePaths): Promise<void> {
  const flags = new Map<string, string>();
  for (const [flag, path] of Object.entries({ input, config, output, preview })) {
    if (path === undefined) continue;
    const real = await realpath(path).catch(() => resolve(path));
    if (flags.has(real)) {
      throw new SkeinError(
        "bad-argument",
        `--${flags.get(real)} and --${flag} are both ${path}.`,
        "Give each its own file.",
      );
    }
    flags.set(real, flag);
    if (flag === "output" || flag === "preview") await checkWritable(path);
  }
}

async function checkWritable(path: string): Promise<void> {
  const refusal = (fault: string, fix: string) =>
    new SkeinError("bad-file", `${path} cannot be written: ${fault}.`, fix);
  const existing = await stat(path).catch(() => undefined);
  if (path === "" || path === "-" || existing?.isFile() === false)
    throw refusal("it is not a file", "Give a file's name.");
  await access(dirname(path), constants.W_OK).catch(() => {
    throw refusal("its folder is missing or read-only", "Make the folder first.");
  });
}
