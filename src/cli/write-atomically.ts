import { rename, rm, writeFile } from "node:fs/promises";
import { messageOf, SkeinError } from "../shared/errors.ts";

export const partialOf = (path: string) => `${path}.${process.pid}.partial`;

/** The file is either as it was or whole, even if the process is killed. */
export async function writeAtomically(path: string, contents: string | Uint8Array): Promise<void> {
  const partial = partialOf(path);
  try {
    await writeFile(partial, contents, { flush: true });
    await rename(partial, path);
  } catch (cause) {
    await rm(partial, { force: true }).catch(() => {});
    const reason = messageOf(cause).split(",")[0];
    throw new SkeinError("bad-file", `${path} could not be written (${reason}).`, "Check its folder.", {
      cause,
    });
  }
}
