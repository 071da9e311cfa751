import { createReadStream } from "node:fs";
import { messageOf, SkeinError } from "../../shared/errors.ts";
import { MAX_DATAGRAM_BYTES } from "../../shared/wire/datagram.ts";
import { asText, parseHex } from "./hex-text.ts";

/** Room for the largest datagram as spaced hex. */
const MAX_FILE_BYTES = 4 * MAX_DATAGRAM_BYTES;
const READ_FAULTS: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "this is a folder",
  EACCES: "permission to read it is denied",
};
const WHAT_TO_GIVE = "Give a file that holds one datagram, as raw bytes or hex text.";

/** The bytes of the datagram in `file`, which is `-` for standard input. Errors call it `name`. */
export async function readDatagram(file: string, name: string): Promise<Uint8Array> {
  const contents = await readLimited(file, name);
  const text = asText(contents);
  const bytes = text === null ? contents : parseHex(text, name);
  if (bytes.length === 0) throw new SkeinError("bad-file", `${name}: it is empty.`, WHAT_TO_GIVE);
  return bytes;
}

/** As a stream, because a pipe or a device has no size to check first. */
async function readLimited(file: string, name: string): Promise<Uint8Array> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) {
      size += chunk.length;
      if (size > MAX_FILE_BYTES) throw new Error(`it is larger than the limit of ${MAX_FILE_BYTES} bytes`);
      chunks.push(chunk);
    }
  } catch (cause) {
    const fault = READ_FAULTS[(cause as NodeJS.ErrnoException).code ?? ""] ?? messageOf(cause);
    throw new SkeinError("bad-file", `${name}: ${fault}.`, WHAT_TO_GIVE, { cause });
  }
  return Buffer.concat(chunks);
}
