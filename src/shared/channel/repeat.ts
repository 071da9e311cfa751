import type { Clock } from "../clock.ts";
import { checkRange } from "../errors.ts";
import type { PoseWriter } from "./writer.ts";

/** Beyond this much lateness, a loop starts afresh. */
const LONGEST_CATCH_UP_MS = 100;

/** Calls `step` at a fixed rate, with the writer's time set before and a commit after. Gives a function that stops it. */
export function repeat(
  { now, after }: Clock,
  writer: PoseWriter,
  seconds: number,
  step: () => void,
): () => void {
  const period = 1000 * checkRange("The step in seconds", seconds, 0.001, 3600);
  let due = now();
  let isStopped = false;
  let cancel = after(0, run);

  function run(): void {
    const start = now();
    if (start - due > Math.max(period, LONGEST_CATCH_UP_MS)) due = start;
    for (; due <= start && !isStopped; due += period) {
      writer.setTime(due);
      step();
      writer.commit();
    }
    if (!isStopped) cancel = after(due - now(), run);
  }

  return () => {
    isStopped = true;
    cancel();
  };
}
