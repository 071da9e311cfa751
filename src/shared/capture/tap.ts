// Where a capture meets a thread's code. Unless one is being made or rerun, these cost a comparison.

import type { DirtySlots } from "../channel/dirty-slots.ts";
import type { Segment } from "../channel/segment.ts";

export interface Tap {
  /** There is no page, so a writer must empty its own ring. */
  readonly isRerun: boolean;
  input<Value>(value: Value): Value;
  output(value: unknown): void;
  commit(dirty: DirtySlots, segments: readonly Segment[]): void;
}

export const tapping: { tap: Tap | undefined } = { tap: undefined };

/**
 * Put it around whatever another thread or chance decides: a read of shared memory, a random number.
 * A capture keeps the value, and a rerun gives that instead.
 */
export function captured<Value>(value: Value): Value {
  return tapping.tap === undefined ? value : tapping.tap.input(value);
}

/** Says what leaves the thread other than by a message or a pose channel, so that it counts in the checksum. */
export function emitted(value: unknown): void {
  tapping.tap?.output(value);
}
