import { messageOf, SkeinError } from "../errors.ts";
import { quote } from "../wording.ts";
import type { PlanFile } from "./contract.ts";

/** A file's text or bytes, or what they parse to. Parsing has lost the difference between 7.0 and 7. */
export type PlanDocument = string | Uint8Array | ArrayBuffer | object;

/** Bytes are copied, since a view would bring the whole of its buffer to the worker. */
export function toPlanFile(document: PlanDocument, name: string): PlanFile {
  if (typeof document === "string") return { name, content: document };
  if (document instanceof Uint8Array) return { name, content: new Uint8Array(document) };
  if (document instanceof ArrayBuffer) return toPlanFile(new Uint8Array(document), name);
  const fix = "Give its text, its bytes, or an object that JSON can hold.";
  if (typeof document !== "object")
    throw new SkeinError("bad-argument", `${name} is ${quote(document)}.`, fix);
  try {
    return { name, content: JSON.stringify(document, null, 1) };
  } catch (cause) {
    throw new SkeinError("bad-argument", `${name}: ${messageOf(cause).split("\n")[0]}.`, fix, { cause });
  }
}
