// What the page and the net worker tell each other on every frame, through shared memory.

import { TRACKED_PARTS } from "./zone-terms.ts";

/** The index of each number on the board. */
export const Board = {
  // Written by the page.
  viewX: 0,
  viewY: 1,
  viewZ: 2,
  viewRadius: 3,
  moveX: 4,
  moveY: 5,
  moveZ: 6,
  buttons: 7,
  // Written by the worker, in milliseconds.
  /** The stamp of the zone's tick 0. It is fixed for a link, so that all records share one timeline. */
  epoch: 8,
  /** How far the stamp shown should trail the page's clock. */
  delay: 9,
  /** How far the zone's present is ahead of the stamp shown. */
  trail: 10,
  /** When the newest state that has arrived was true, on the page's clock. 0 until there is one. */
  freshAt: 11,
  // Written by the page again.
  isTracked: 12,
  tracking: 13,
} as const;

/** For each of `TRACKED_PARTS`, the page writes a position and a quaternion, all zeros while it is not tracked. */
export const PART_WORDS = 7;

export function createBoard(): Float64Array {
  return new Float64Array(new SharedArrayBuffer(8 * (Board.tracking + PART_WORDS * TRACKED_PARTS.length)));
}
