// JSON as people write it, with comments and trailing commas, and with the place of each fault.

import { type JSONVisitor, printParseErrorCode, visit } from "jsonc-parser";
import { SkeinError } from "./errors.ts";
import { placeOf } from "./text.ts";
import { quote } from "./wording.ts";

export const LENIENCE = { allowTrailingComma: true };

export function checkSyntax(text: string, file: string, maxDepth = 64): void {
  const refuse = (offset: number, problem: string, fix: string) => {
    throw new SkeinError("bad-file", `${file}:${placeOf(text, offset)}: ${problem}.`, fix);
  };
  /** The keys so far of each object or list that is open. */
  const open: Set<string>[] = [];
  const begin = (offset: number) => {
    if (open.push(new Set()) > maxDepth) refuse(offset, `it nests over ${maxDepth} deep`, "Flatten it.");
  };
  const visitor: JSONVisitor = {
    onObjectBegin: begin,
    onArrayBegin: begin,
    onObjectEnd: () => open.pop(),
    onArrayEnd: () => open.pop(),
    onObjectProperty(key, offset) {
      if (open.at(-1)!.has(key)) refuse(offset, `the key ${quote(key)} is given twice`, "Keep one of them.");
      open.at(-1)!.add(key);
    },
    onError(code, offset, length) {
      const fault = printParseErrorCode(code)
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
  visit(text, visitor, LENIENCE);
}
