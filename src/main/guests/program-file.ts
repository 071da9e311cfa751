import { messageOf, SkeinError } from "../../shared/errors.ts";
import { MOST_PROGRAM_BYTES } from "../../shared/guests/terms.ts";
import { concat } from "../../shared/parts.ts";

export interface LoadOptions {
  /** The SHA-256 of the file, as 64 hexadecimal digits. Any other file is refused. */
  sha256?: string | undefined;
  signal?: AbortSignal | undefined;
}

export type ProgramSource = string | URL | Uint8Array | ArrayBuffer;

export async function readProgramFile(
  source: ProgramSource,
  { sha256, signal }: LoadOptions,
): Promise<[bytes: Uint8Array, name: string]> {
  if (sha256 !== undefined && !/^[\da-f]{64}$/i.test(sha256))
    throw new SkeinError(
      "bad-argument",
      "sha256 is not 64 hexadecimal digits.",
      "Give what sha256sum prints.",
    );
  const isAddress = typeof source === "string" || source instanceof URL;
  const name = isAddress ? `${source}` : "The guest program";
  const bytes = isAddress ? await download(name, signal) : new Uint8Array(source);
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

async function download(url: string, signal: AbortSignal | undefined): Promise<Uint8Array<ArrayBuffer>> {
  try {
    const response = await fetch(url, { signal: signal ?? null });
    if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
    const reader = response.body.getReader();
    const chunks: Uint8Array[] = [];
    // One byte too many is enough for the worker to refuse it.
    for (let size = 0; size <= MOST_PROGRAM_BYTES; ) {
      const { done, value } = await reader.read();
      if (done) break;
      chunks.push(value);
      size += value.length;
    }
    await reader.cancel();
    return concat(chunks);
  } catch (cause) {
    signal?.throwIfAborted();
    throw new SkeinError(
      "fetch-failed",
      `${url} cannot be fetched: ${messageOf(cause)}.`,
      "Check its address. One on another origin needs CORS.",
      { cause },
    );
  }
}
