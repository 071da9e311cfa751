import { SkeinError } from "../errors.ts";

const MOST_NAMED = 12;

/** The place of a route group among a mesh's. Throws `bad-argument`, with the names that there are. */
export function findGroup(groups: readonly { name: string }[], name: string): number {
  const index = groups.findIndex((group) => group.name === name);
  if (index >= 0) return index;
  const names = groups.slice(0, MOST_NAMED).map((group) => group.name);
  const more = groups.length > MOST_NAMED ? ` and ${groups.length - MOST_NAMED} more` : "";
  throw new SkeinError(
    "bad-argument",
    `There is no route group "${name}".`,
    groups.length > 0 ? `The mesh has ${names.join(", ")}${more}.` : "The mesh was baked with none.",
  );
}
