import { SkeinError } from "../../shared/errors.ts";
import { MAX_DATAGRAM_BYTES } from "../../shared/wire/datagram.ts";
import { readLimited } from "../read-input.ts";
import { asText, parseHex } from "./hex-text.ts";

/** Room for the largest datagram as spaced hex. */
const MAX_FILE_BYTES = 4 * MAX_DATAGRAM_BYTES;
const WHAT_TO_GIVE = "Give a file that holds one datagram, as raw bytes or hex text.";

/** The bytes of the datagram in `file`, which is `-` for standard input. Errors call it `name`. */
export async function readDatagram(file: string, name: string): Promise<Uint8Array> {
  const contents = await readLimited(file, name, MAX_FILE_BYTES, WHAT_TO_GIVE);
  const text = asText(contents);
  const bytes = text === null ? contents : parseHex(text, name);
  if (bytes.length === 0) throw new SkeinError("bad-file", `${name}: it is empty.`, WHAT_TO_GIVE);
  return bytes;
}
