// What a page tells its streamer: one JSON object to a binary message.

import { isWhole } from "../is-whole.ts";
import { fromUtf8, toUtf8 } from "../parts.ts";
import { LIMITS } from "./terms.ts";

/** Where the pointer is. */
interface Pointing {
  /** The viewport under it, or the one in which a drag began. */
  viewport: number;
  /** -1 to 1 across that viewport, with Y up, as `Raycaster.setFromCamera` takes them. */
  x: number;
  y: number;
  /** As in the DOM: 1 is the main button, 2 the second and 4 the middle. */
  buttons: number;
}

/** What a page sends back to its streamer. */
export type StreamInput =
  | ({ type: "pointerdown" | "pointermove" | "pointerup" } & Pointing)
  | ({ type: "wheel"; deltaY: number } & Pointing)
  | { type: "keydown" | "keyup"; code: string; key: string }
  /** The canvas, in CSS pixels. */
  | { type: "resize"; width: number; height: number };

export const MAX_INPUT_BYTES = 1024;

type Check = (value: unknown) => boolean;
const wholeIn = (min: number, max: number) => (value: unknown) => isWhole(value, min, max);
const isName: Check = (value) => typeof value === "string" && value.length <= 64;

const POINTING = {
  viewport: wholeIn(0, LIMITS.viewports - 1),
  x: Number.isFinite,
  y: Number.isFinite,
  buttons: wholeIn(0, 0xffff),
};
const KEY = { code: isName, key: isName };
const FIELDS = new Map<unknown, Record<string, Check>>([
  ["pointerdown", POINTING],
  ["pointermove", POINTING],
  ["pointerup", POINTING],
  ["wheel", { ...POINTING, deltaY: Number.isFinite }],
  ["keydown", KEY],
  ["keyup", KEY],
  ["resize", { width: wholeIn(1, LIMITS.viewportPixels), height: wholeIn(1, LIMITS.viewportPixels) }],
]);

export const encodeInput = (input: StreamInput): Uint8Array => toUtf8(JSON.stringify(input));

/** Only the known fields. Undefined for anything that is not an input. */
export function decodeInput(bytes: Uint8Array): StreamInput | undefined {
  let given: Record<string, unknown> | null;
  try {
    given = JSON.parse(fromUtf8(bytes));
  } catch {
    return undefined;
  }
  const fields = Object.entries(FIELDS.get(given?.type) ?? {});
  if (given === null || fields.length === 0 || !fields.every(([name, check]) => check(given[name])))
    return undefined;
  return Object.fromEntries([["type", given.type], ...fields.map(([name]) => [name, given[name]])]);
}
