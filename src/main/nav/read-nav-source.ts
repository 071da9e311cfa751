import { messageOf, SkeinError } from "../../shared/errors.ts";

/** A nav file's address, or its bytes. */
export type NavSource = string | URL | ArrayBuffer | Uint8Array;

/** The bytes are a copy, which can be handed to the worker. `name` is for messages. */
export async function readNavSource(
  source: NavSource,
): Promise<{ bytes: Uint8Array<ArrayBuffer>; name: string }> {
  if (source instanceof Uint8Array) return { bytes: new Uint8Array(source), name: "The nav file" };
  if (source instanceof ArrayBuffer) return readNavSource(new Uint8Array(source));
  if (typeof source !== "string" && !(source instanceof URL))
    throw new SkeinError("bad-argument", `${source} is not a nav file.`, "Give its address, or its bytes.");
  try {
    const response = await fetch(source);
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return { bytes: new Uint8Array(await response.arrayBuffer()), name: `${source}` };
  } catch (cause) {
    const problem = `${source} cannot be fetched: ${messageOf(cause)}.`;
    throw new SkeinError("bad-file", problem, "Check the address of the nav file.", { cause });
  }
}
