// Puts what the schema found into words.

import type * as z from "zod";
import { didYouMean, quote } from "../../shared/wording.ts";
import { sidecarJsonSchema } from "./sidecar-schema.ts";

export type KeyPath = (string | number)[];
type Schema = z.core.JSONSchema.JSONSchema;

const KINDS: Record<string, string> = {
  array: "a list",
  boolean: "true or false",
  int: "a whole number",
  number: "a number",
  object: "an object",
  string: "text in quotes",
  tuple: "three numbers, as [x, y, z]",
};

/** What other tools call a key, where that is too unlike it to be taken for a slip. */
const OTHER_NAMES: Record<string, string[]> = {
  areaOverrides: ["areas", "volumes"],
  offMeshLinks: ["offMeshConnections", "connections"],
  id: ["identifier", "userId"],
  name: ["id", "area"],
  start: ["from"],
  end: ["to"],
  maxClimb: ["stepHeight", "walkableClimb"],
  maxSlope: ["walkableSlopeAngle"],
};

/** As in `routeGroups[2].bounds`. */
export function keyName(path: KeyPath): string {
  const name = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${key}`)).join("");
  return name.slice(1) || "the top level";
}

export function explainIssue(issues: z.core.$ZodIssue[]): [path: KeyPath, fault: string, fix: string] {
  // A mistyped key is also a missing one, and the first says more.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0]!;
  const path = issue.path as KeyPath;
  if (issue.code === "unrecognized_keys") {
    const key = issue.keys[0]!;
    return [[...path, key], "is not a key", suggestKey(key, path)];
  }
  return [
    path,
    issue.input === undefined ? "is missing" : `is ${quote(issue.input)}`,
    `Give ${expected(issue)}.`,
  ];
}

function expected(issue: z.core.$ZodIssue): string {
  if (issue.code === "invalid_type" && issue.expected === "tuple" && issue.path[0] === "reachableFrom")
    return "a list of points, as [[x, y, z]]";
  if (issue.code === "invalid_type") return KINDS[issue.expected] ?? issue.expected;
  if (issue.code === "invalid_value") return issue.values.map(quote).join(" or ");
  if (issue.code !== "too_small" && issue.code !== "too_big") return "another value";
  const key = String(issue.path.at(-1));
  if (["min", "max", "start", "end"].includes(key) || issue.path.at(-2) === "reachableFrom")
    return KINDS.tuple!;
  if (key === "cost" && issue.code === "too_small")
    return 'at least 1. To make an area cheaper than the rest, raise the cost of "ground"';
  if (issue.input === "") return "a name";
  const unit = issue.origin === "string" ? " characters" : issue.origin === "array" ? " items" : "";
  return issue.code === "too_small"
    ? `${issue.inclusive ? "at least" : "more than"} ${issue.minimum}${unit}`
    : `${issue.inclusive ? "at most" : "less than"} ${issue.maximum}${unit}`;
}

function suggestKey(key: string, path: KeyPath): string {
  const owner = path.reduce(
    (schema: Schema, step) => (typeof step === "number" ? schema.items : schema.properties![step]) as Schema,
    sidecarJsonSchema(),
  );
  const keysOf = (schema: Schema) => Object.keys(schema.properties ?? {});
  // "radius" and "cellSize" belong one level down.
  for (const [section, schema] of Object.entries(owner.properties!)) {
    const isMeant = (inner: string) =>
      [inner, section + inner].some((name) => name.toLowerCase() === key.toLowerCase());
    const inner = keysOf(schema as Schema).find(isMeant);
    if (inner) return `Did you mean "${inner}", inside "${section}"?`;
  }
  const keys = keysOf(owner);
  return didYouMean(keys.find((each) => OTHER_NAMES[each]?.includes(key)) ?? key, keys);
}
