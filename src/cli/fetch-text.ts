import { fromUtf8 } from "../shared/parts.ts";
import { readBody } from "../shared/read-stream.ts";

/** A source map is the largest thing that a command asks a server for. */
const MAX_ANSWER_BYTES = 64 * 2 ** 20;

export async function fetchText(
  url: string | URL,
  timeoutMs: number,
): Promise<{ text: string; headers: Headers }> {
  const response = await fetch(url, { signal: AbortSignal.timeout(timeoutMs) });
  return { text: fromUtf8(await readBody(response, MAX_ANSWER_BYTES)), headers: response.headers };
}
