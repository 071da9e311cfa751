import jsonc from "jsonc-parser";
import { checkSyntax, LENIENCE } from "../../shared/json-syntax.ts";
import { placeOf } from "../../shared/text.ts";
import type { Locate } from "./sidecar.ts";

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
