// Guests' values as JSON, which cannot tell 1 from 1.0, and has no 64-bit integers.

import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { SkeinError } from "../../shared/errors.ts";
import type { GuestValue } from "../../shared/guests/terms.ts";
import { quote } from "../../shared/wording.ts";
import { FIELDS } from "../../workers/script/core/guests/variant.ts";

const MOST_DEPTH = 64;
const VECTORS = Object.values(FIELDS).map((names) => [...names].sort().join());

/** A number that is written with a point or an exponent is a float, and a long whole one keeps every digit. */
export function parseValue(text: string, what: string): GuestValue {
  const errors: ParseError[] = [];
  const refuse = (problem: string) =>
    new SkeinError(
      "bad-argument",
      `${what}, ${quote(text)}, ${problem}.`,
      `Give JSON. Text needs its quotes, as in '"text"'.`,
    );
  let tree: Node | undefined;
  try {
    tree = parseTree(text, errors, { disallowComments: true });
  } catch {
    throw refuse("is nested too deeply");
  }
  if (!tree || errors[0])
    throw refuse(`is not JSON (${errors[0] ? printParseErrorCode(errors[0].error) : "it is empty"})`);

  const valueIn = (node: Node, depth: number): GuestValue => {
    if (depth > MOST_DEPTH) throw refuse("is nested too deeply");
    const written = text.slice(node.offset, node.offset + node.length);
    if (node.type === "array") return node.children!.map((child) => valueIn(child, depth + 1));
    if (node.type === "object") {
      const fields = node.children!.map(
        ({ children }) => [children![0]!.value as string, children![1]!] as const,
      );
      // The parts of a vector must stay plain numbers.
      const isVector =
        fields.every(([, { type }]) => type === "number") &&
        VECTORS.includes(
          fields
            .map(([name]) => name)
            .sort()
            .join(),
        );
      return Object.fromEntries(
        fields.map(([name, child]) => [name, isVector ? child.value : valueIn(child, depth + 1)]),
      );
    }
    if (node.type !== "number") return getNodeValue(node);
    if (/^-?\d+$/.test(written))
      return Number.isSafeInteger(node.value) || BigInt.asIntN(64, BigInt(written)) !== BigInt(written)
        ? node.value
        : BigInt(written);
    return Number.isInteger(node.value) ? { $type: "float", value: node.value } : node.value;
  };
  return valueIn(tree, 0);
}

/** A long integer keeps every digit, a map becomes a list of pairs, and what is not finite becomes text. */
export function stringify(value: unknown): string {
  if (typeof value === "bigint") return `${value}`;
  if (typeof value === "number" && !Number.isFinite(value)) return `"${value}"`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value ?? null);
  if (Symbol.iterator in value) return `[${Array.from(value as Iterable<unknown>, stringify)}]`;
  return `{${Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${stringify(item)}`)}}`;
}
