import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { messageOf, SkeinError } from "../shared/errors.ts";
import { overLimit } from "../shared/read-stream.ts";

const READ_FAULTS: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "this is a folder",
  EACCES: "permission to read it is denied",
};

/** Reads a file, or standard input for `-`. It counts as it reads, because a pipe or a device has no size. */
export async function readLimited(
  file: string,
  name: string,
  maxBytes: number,
  fix: string,
): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  const check = (bytes: number) => {
    if (bytes > maxBytes) throw new Error(`it is ${overLimit(maxBytes)}`);
  };
  try {
    if (file !== "-") check((await stat(file)).size);
    for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) {
      size += chunk.length;
      check(size);
      chunks.push(chunk);
    }
  } catch (cause) {
    const fault = READ_FAULTS[(cause as NodeJS.ErrnoException).code ?? ""] ?? messageOf(cause);
    throw new SkeinError("bad-file", `${name}: ${fault}.`, fix, { cause });
  }
  return Buffer.concat(chunks);
}
