// JSON as people write it, with comments and trailing commas, and with the place of each fault.

import jsonc from "jsonc-parser";
import { SkeinError } from "../../shared/errors.ts";
import { placeOf } from "../read-input.ts";
import type { Locate } from "./sidecar.ts";
import { quote } from "./wording.ts";

const MAX_JSON_DEPTH = 64;
const LENIENCE = { allowTrailingComma: true };

/** Parses `text`, and gives the means to find where a key of it was written. */
export function parseJson(text: string, file: string): { value: unknown; locate: Locate } {
  checkSyntax(text, file);
  const root = jsonc.parseTree(text, [], LENIENCE)!;
  const locate: Locate = (path) => {
    const node = jsonc.findNodeAtLocation(root, path);
    if (!node) return locate(path.slice(0, -1));
    return `${file}:${placeOf(text, (node.parent?.type === "property" ? node.parent : node).offset)}`;
  };
  return { value: jsonc.getNodeValue(root), locate };
}

export function checkSyntax(text: string, file: string): void {
  const refuse = (offset: number, problem: string, fix: string) => {
    throw new SkeinError("bad-file", `${file}:${placeOf(text, offset)}: ${problem}.`, fix);
  };
  /** The keys so far of each object or list that is open. */
  const open: Set<string>[] = [];
  const begin = (offset: number) => {
    if (open.push(new Set()) > MAX_JSON_DEPTH)
      refuse(offset, `it nests over ${MAX_JSON_DEPTH} deep`, "Flatten it.");
  };
  const visitor: jsonc.JSONVisitor = {
    onObjectBegin: begin,
    onArrayBegin: begin,
    onObjectEnd: () => open.pop(),
    onArrayEnd: () => open.pop(),
    onObjectProperty(key, offset) {
      if (open.at(-1)!.has(key)) refuse(offset, `the key ${quote(key)} is given twice`, "Keep one of them.");
      open.at(-1)!.add(key);
    },
    onError(code, offset, length) {
      const fault = jsonc
        .printParseErrorCode(code)
        .replace(/\B[A-Z]/g, " $&")
        .toLowerCase();
      const where = offset < text.length ? quote(text.slice(offset, offset + length)) : "the end of the file";
      refuse(
        offset,
        `this is not JSON (${fault}, at ${where})`,
        'Write it as { "key": 1.5, "other": "text" }.',
      );
    },
  };
  jsonc.visit(text, visitor, LENIENCE);
}
