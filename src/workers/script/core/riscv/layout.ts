import { checkInteger, SkeinError } from "../../../../shared/errors.ts";
import type { Program } from "./program.ts";
import { PAGE, roundDown, roundUp } from "./state.ts";

const MIB = 2 ** 20;
const MAX_MEMORY_BYTES = 512 * MIB;
/** The least room under the stack that nothing may touch. A larger frame could step over it. */
const STACK_GUARD = MIB;

/** A guest's addresses, from the bottom: its program, the area for `brk`, a gap, the stack, the heap. */
export interface Layout {
  readonly origin: number;
  /** A power of two, so that one mask tells whether an address is outside. */
  readonly span: number;
  readonly breakStart: number;
  readonly breakEnd: number;
  readonly stackStart: number;
  readonly heapStart: number;
  readonly heapEnd: number;
  readonly memoryBytes: number;
}

export function layOut(program: Program, memoryBytes = 20 * MIB, stackBytes?: number): Layout {
  checkInteger("memoryBytes", memoryBytes, 16 * PAGE, MAX_MEMORY_BYTES);
  const stack = roundUp(
    checkInteger("stackBytes", stackBytes ?? Math.min(MIB, memoryBytes >> 2), PAGE, memoryBytes),
    PAGE,
  );
  const breakBytes = roundUp(Math.min(MIB, memoryBytes / 8), PAGE);
  const needed = program.bytes + breakBytes + stack;
  if (needed > memoryBytes) {
    const problem = `The guest needs ${needed} bytes for its program and stack, and may use ${memoryBytes}.`;
    throw new SkeinError(
      "guest-faulted",
      problem,
      "Raise its memory limit, or make its static data smaller.",
    );
  }
  const gaps = program.end - program.start - program.bytes;
  const span = 2 ** (32 - Math.clz32(memoryBytes + gaps + STACK_GUARD - 1));
  const heapEnd = program.start + span;
  const heapStart = heapEnd - roundDown(memoryBytes - needed, PAGE);
  return {
    origin: program.start,
    span,
    breakStart: program.end,
    breakEnd: program.end + breakBytes,
    stackStart: heapStart - stack,
    heapStart,
    heapEnd,
    memoryBytes,
  };
}
