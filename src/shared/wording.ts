// Pieces of messages about what people wrote.

import { distance } from "fastest-levenshtein";

const MOST_LISTED = 12;
const MOST_QUOTED = 40;
const MOST_COMPARED = 256;

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** A value from the user's input, cut to fit a message. */
export function quote(value: unknown): string {
  if (Array.isArray(value)) return `a list of ${value.length}`;
  if (typeof value === "object" && value) return "an object";
  const text = typeof value === "string" ? JSON.stringify(value) : String(value);
  return text.length > MOST_QUOTED ? `${text.slice(0, MOST_QUOTED)}...` : text;
}

/** The choice that `given` most likely stands for, if any is near enough. */
export function nearest(given: string, choices: readonly string[]): string | undefined {
  const plain = (text: string) => text.slice(0, MOST_COMPARED).toLowerCase().replace(/[ _-]/g, "");
  const typed = plain(given);
  let [best, fewest]: [string | undefined, number] = [undefined, Math.max(2, typed.length / 3) + 0.5];
  for (const choice of choices) {
    const meant = plain(choice);
    const overlaps =
      Math.min(typed.length, meant.length) > 3 && (meant.includes(typed) || typed.includes(meant));
    const edits = Math.min(distance(typed, meant), overlaps ? 2 : Infinity);
    if (edits < fewest && edits < meant.length) [best, fewest] = [choice, edits];
  }
  return best;
}

export function didYouMean(given: string, choices: readonly string[]): string {
  const best = nearest(given, choices);
  if (best !== undefined) return `Did you mean "${best}"?`;
  const listed = choices.slice(0, MOST_LISTED).map((choice) => `"${choice}"`);
  const rest = choices.length - listed.length;
  return `Use one of ${listed.join(", ")}${rest > 0 ? ` and ${rest} more` : ""}.`;
}
