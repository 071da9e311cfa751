import type { DirtySlots } from "../channel/dirty-slots.ts";
import { ALIVE, IDENTITY, RECORD_WORDS } from "../channel/record.ts";
import { IN_SEGMENT, LOOKS, SEGMENT_SHIFT, type Segment } from "../channel/segment.ts";
import { crc32 } from "../crc32.ts";
import { bytesOf, toUtf8 } from "../parts.ts";
import { isShared } from "./values.ts";

function mix(hash: number, word: number): number {
  const mixed = Math.imul(hash ^ word, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}

/** The checksum of all that a thread has put out, in order. */
export class OutputHash {
  private hash = 1;

  get checksum(): number {
    return this.hash >>> 0;
  }

  add(value: unknown): void {
    // New shared memory follows how quickly the reader keeps up, and is no result of the thread's.
    if (!holdsShared(value)) this.hash = mix(this.hash, crc32(toUtf8(textOf(value))));
  }

  /** By id and in no order, since a writer that starts from a snapshot gives out other slots. */
  addBatch({ runs, runCount }: DirtySlots, segments: readonly Segment[]): void {
    let sum = 0;
    for (let run = 0; run < runCount; run++) {
      const { words, ids } = segments[runs[2 * run]! >> SEGMENT_SHIFT]!;
      const first = runs[2 * run]! & IN_SEGMENT;
      for (let index = first; index < first + runs[2 * run + 1]!; index++) {
        const at = index * RECORD_WORDS;
        let hash = mix(1, ids[index]!);
        for (let word = 0; word < RECORD_WORDS && words[at + IDENTITY]! & ALIVE; word++) {
          hash = mix(mix(hash, word === IDENTITY ? 0 : words[at + word]!), words[at + LOOKS + word]!);
        }
        sum = (sum + hash) | 0;
      }
    }
    this.hash = mix(this.hash, sum);
  }
}

function holdsShared(value: unknown, depth = 0): boolean {
  if (typeof value !== "object" || value === null || depth > 2) return false;
  if (isShared(value)) return true;
  return (
    !ArrayBuffer.isView(value) &&
    !Array.isArray(value) &&
    Object.values(value).some((inner) => holdsShared(inner, depth + 1))
  );
}

function textOf(value: unknown): string {
  try {
    return JSON.stringify(value, plain) ?? "";
  } catch {
    // A message may lie inside itself, and a capture must not fail the code that sends it.
    return "";
  }
}

function plain(key: string, value: unknown): unknown {
  // A stack names the address that the code was served from.
  if (key === "stack") return undefined;
  if (ArrayBuffer.isView(value)) return crc32(bytesOf(value));
  if (value instanceof ArrayBuffer) return crc32(new Uint8Array(value));
  if (value instanceof Map || value instanceof Set) return [...value];
  return typeof value === "bigint" ? String(value) : value;
}
