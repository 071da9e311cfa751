import { SkeinError } from "../../shared/errors.ts";
import { MOST_PROGRAM_BYTES } from "../../shared/guests/terms.ts";
import { type FileSource, type LoadOptions, readFile } from "../read-file.ts";

/** For `guests.load`. */
export interface LoadProgramOptions extends LoadOptions {
  /** The SHA-256 of the file, as 64 hexadecimal digits. Any other file is refused. */
  sha256?: string | undefined;
}

const PROGRAM = { noun: "guest program", maxBytes: MOST_PROGRAM_BYTES };

export async function readProgramFile(
  source: FileSource,
  { sha256, signal }: LoadProgramOptions,
): Promise<[bytes: Uint8Array, name: string]> {
  if (sha256 !== undefined && !/^[\da-f]{64}$/i.test(sha256))
    throw new SkeinError(
      "bad-argument",
      "sha256 is not 64 hexadecimal digits.",
      "Give what sha256sum prints.",
    );
  const { name, bytes } = await readFile(source, PROGRAM, { signal });
  if (sha256 === undefined) return [bytes, name];
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  const found = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  if (found === sha256.toLowerCase()) return [bytes, name];
  throw new SkeinError(
    "bad-file",
    `${name} has the SHA-256 ${found}, not ${sha256}.`,
    "It is not the file that was meant.",
  );
}
