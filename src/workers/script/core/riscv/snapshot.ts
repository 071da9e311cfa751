// A machine as bytes: JSON for its books, then its registers, then each page that it has written.

import { SkeinError } from "../../../../shared/errors.ts";
import { isWhole } from "../../../../shared/is-whole.ts";
import { parseJson } from "../../../../shared/parse-json.ts";
import { fromUtf8, joinParts, splitParts, toUtf8 } from "../../../../shared/parts.ts";
import type { HeapState } from "./heap.ts";
import type { Layout } from "./layout.ts";
import { PAGE, REGISTER_BYTES } from "./state.ts";

interface Books {
  /** The program's checksum, and the two limits that place the stack and the heap. */
  readonly shape: readonly number[];
  readonly counts: readonly number[];
  readonly exitCode: number | undefined;
  readonly heap: HeapState;
  readonly pages: readonly number[];
}

interface Snapshot {
  readonly books: Books;
  readonly registers: Uint8Array;
  readonly pages: readonly Uint8Array[];
}

export function writeSnapshot({ books, registers, pages }: Snapshot): Uint8Array {
  return joinParts([toUtf8(JSON.stringify(books)), registers, ...pages]);
}

/** It may come from another player, so nothing in it is trusted. */
export function readSnapshot(
  bytes: Uint8Array,
  shape: readonly number[],
  layout: Layout,
  mayWrite: (address: number) => boolean,
): Snapshot {
  let snapshot: Snapshot | undefined;
  try {
    const [text, registers, ...pages] = splitParts(bytes, 2 + layout.memoryBytes / PAGE);
    snapshot = { books: parseJson(fromUtf8(text!)), registers: registers!, pages };
    if (String(snapshot.books.shape) !== String(shape))
      throw new SkeinError(
        "bad-file",
        "The snapshot is of a guest with another program, or other memory limits.",
        "Restore it with the same file and limits.",
      );
    if (isSound(snapshot, layout, mayWrite)) return snapshot;
  } catch (error) {
    if (error instanceof SkeinError) throw error;
  }
  throw damagedSnapshot();
}

export function damagedSnapshot(): SkeinError {
  return new SkeinError("bad-file", "The guest's snapshot is damaged.", "Take it again.");
}

function isSound(
  { books, registers, pages }: Snapshot,
  layout: Layout,
  mayWrite: (address: number) => boolean,
): boolean {
  const { top, programBreak, holes, blocks } = books.heap;
  const inHeap = (address: number) => isWhole(address, layout.heapStart, layout.heapEnd);
  const rises = (values: readonly number[]) =>
    values.every((value, index) => index === 0 || value > values[index - 1]!);
  return (
    registers.length === REGISTER_BYTES &&
    registers.subarray(0, 8).every((byte) => byte === 0) &&
    books.counts.length === 5 &&
    books.counts.every((count) => isWhole(count)) &&
    inHeap(top) &&
    top % PAGE === 0 &&
    isWhole(programBreak, layout.breakStart, layout.breakEnd) &&
    holes.length % 2 === 0 &&
    holes.every(inHeap) &&
    blocks.every(([address, size]) => inHeap(address) && size > 0 && inHeap(address + size)) &&
    pages.length === books.pages.length &&
    pages.every(({ length }) => length === PAGE) &&
    rises(books.pages) &&
    books.pages.every((page) => {
      const address = layout.origin + page * PAGE;
      return (
        isWhole(page, 0, (top - layout.origin) / PAGE - 1) &&
        (address >= layout.stackStart || mayWrite(address))
      );
    })
  );
}
