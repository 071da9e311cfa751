// The copying that a commit does. Without a changed look in the batch, each run of slots is one copy.

import type { DirtySlots } from "./dirty-slots.ts";
import { copyRecord, copyRecords, HAS_LOOK, IDENTITY, RECORD_WORDS } from "./record.ts";
import type { Ring } from "./ring.ts";
import { IN_SEGMENT, LOOKS, PUBLISHED, SEGMENT_PAGES, SEGMENT_SHIFT, type Segment } from "./segment.ts";

export function copyToRing(
  { runs, runCount }: DirtySlots,
  segments: readonly Segment[],
  hasLooks: boolean,
  { words, capacity }: Ring,
  head: number,
): void {
  const mask = capacity - 1;
  let to = head & mask;
  for (let run = 0; run < runCount; run++) {
    const drafts = segments[runs[2 * run]! >> SEGMENT_SHIFT]!.words;
    const first = runs[2 * run]! & IN_SEGMENT;
    const length = runs[2 * run + 1]!;
    if (hasLooks) {
      for (let at = first * RECORD_WORDS; at < (first + length) * RECORD_WORDS; at += RECORD_WORDS) {
        copyRecord(drafts, at, words, (to++ & mask) * RECORD_WORDS);
        if (drafts[at + IDENTITY]! & HAS_LOOK)
          copyRecord(drafts, at + LOOKS, words, (to++ & mask) * RECORD_WORDS);
      }
    } else {
      const beforeWrap = Math.min(length, capacity - to);
      copyRecords(drafts, first, words, to, beforeWrap);
      if (length > beforeWrap) copyRecords(drafts, first + beforeWrap, words, 0, length - beforeWrap);
      to = (to + length) & mask;
    }
  }
}

/** Readers are on the drafts meanwhile. They ignore `HAS_LOOK`, so clearing it disturbs none of them. */
export function publishDrafts(
  { runs, runCount }: DirtySlots,
  segments: readonly Segment[],
  hasLooks: boolean,
): void {
  for (let run = 0; run < runCount; run++) {
    const { words } = segments[runs[2 * run]! >> SEGMENT_SHIFT]!;
    const first = runs[2 * run]! & IN_SEGMENT;
    const length = runs[2 * run + 1]!;
    for (
      let at = first * RECORD_WORDS;
      hasLooks && at < (first + length) * RECORD_WORDS;
      at += RECORD_WORDS
    ) {
      if ((words[at + IDENTITY]! & HAS_LOOK) === 0) continue;
      words[at + IDENTITY]! &= ~HAS_LOOK;
      copyRecord(words, at + LOOKS, words, at + LOOKS + PUBLISHED);
    }
    copyRecords(words, first, words, first + PUBLISHED / RECORD_WORDS, length);
  }
}

export function flipPages({ pages, pageCount }: DirtySlots, segments: readonly Segment[]): void {
  for (let i = 0; i < pageCount; i++) segments[Math.floor(pages[i]! / SEGMENT_PAGES)]!.flip(pages[i]!);
}
