// What peers, the relay and replays agree on.

import { SkeinError } from "../errors.ts";
import { toUtf8 } from "../parts.ts";
import { STEP_MS } from "../physics/contract.ts";

export const STEPS_PER_TURN = 3;
export const TURN_MS = STEPS_PER_TURN * STEP_MS;
export const STEPS_PER_CHECK = 60;
export const MAX_INPUT_BYTES = 1024;
export const MAX_INPUTS_PER_SECOND = 120;
export const MAX_SNAPSHOT_BYTES = 256 * 2 ** 20;
export const MAX_BODIES_NAMED = 32;

/** The text is JSON, or one of the two words below, which are not: so no player can send those. */
export type RawInput = [player: number, text: string];
export const JOIN = "join";
export const LEAVE = "leave";

/** What must be equal for two runs to give the same results. */
export interface Identity {
  id: string;
  version: number;
  engine: string;
  /** The checksum of a small fixed scene, which tells processors apart where a build rounds differently. */
  probe: number;
}

/** Where two runs first differed. */
export interface Difference {
  step: number;
  /** Up to 32 handles. */
  bodies: number[];
  /** Whether the module's own state or its random numbers differed. */
  state: boolean;
}

export function describeDifference({ step, bodies, state }: Difference): string {
  const named =
    bodies.length === 0 ? [] : [`${bodies.length === 1 ? "body" : "bodies"} ${bodies.join(", ")}`];
  const parts = [...named, ...(state ? ["the module's state"] : [])];
  return parts.length === 0 ? `by step ${step}` : `at step ${step}, in ${parts.join(" and ")}`;
}

/** How `theirs` differs from `ours`, or undefined. It follows words such as "The replay is of". */
export function describeMisfit(theirs: Identity, ours: Identity): string | undefined {
  if (theirs.id !== ours.id) return `the module "${theirs.id}", not "${ours.id}"`;
  if (theirs.version !== ours.version)
    return `version ${theirs.version} of "${theirs.id}", not version ${ours.version}`;
  if (theirs.engine !== ours.engine) return `a game on ${theirs.engine}, not on ${ours.engine}`;
  if (theirs.probe !== ours.probe) return `a game on a processor where ${ours.engine} rounds differently`;
}

export function isJsonInput(text: unknown): text is string {
  if (typeof text !== "string" || text.length > MAX_INPUT_BYTES || toUtf8(text).length > MAX_INPUT_BYTES)
    return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

export function inputText(data: unknown): string {
  let text: string | undefined;
  try {
    text = JSON.stringify(data, refuseNonFinite);
  } catch (cause) {
    const problem = `send: the input is not JSON (${(cause as Error).message.split("\n")[0]}).`;
    throw new SkeinError("bad-argument", problem, "Give plain data.", { cause });
  }
  if (text === undefined)
    throw new SkeinError("bad-argument", `send: the input is ${typeof data}.`, "Give a JSON value.");
  const { length } = toUtf8(text);
  if (length <= MAX_INPUT_BYTES) return text;
  throw new SkeinError(
    "message-limit",
    `send: the input is ${length} bytes as JSON.`,
    `Keep it to ${MAX_INPUT_BYTES}.`,
  );
}

/** JSON would turn it into null without a word. */
function refuseNonFinite(key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) throw new Error(`"${key}" is ${value}`);
  return value;
}
