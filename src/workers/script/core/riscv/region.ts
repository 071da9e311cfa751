import { type Decoded, INSTRUCTIONS } from "./isa/decode.ts";
import { LABEL_BITS } from "./slots.ts";
import { SINK } from "./state.ts";

const MOST_LABELS = 2 ** LABEL_BITS;

/** Code that is translated as one function. */
export interface Region {
  readonly instructions: ReadonlyMap<number, Decoded>;
  /** The addresses where it can be entered, in order. */
  readonly labels: readonly number[];
}

/** Whether the next instruction can run straight after this one, without the host or a jump. */
export function fallsThrough({ number }: Decoded): boolean {
  const { name, emit } = INSTRUCTIONS[number]!;
  return emit !== undefined && name !== "jal" && name !== "jalr";
}

/** What `start` leads to, short of calls. Only code that has run is decoded, so paths never taken stay out. */
export function findRegion(
  start: number,
  most: number,
  decodedAt: (address: number) => Decoded | undefined,
): Region {
  const instructions = new Map<number, Decoded>();
  const labels = new Set([start]);
  const reach = (address: number) => {
    if (labels.size < MOST_LABELS && decodedAt(address)) labels.add(address);
  };
  for (const label of labels) {
    for (let address = label; instructions.size < most; ) {
      if (instructions.has(address)) {
        reach(address);
        break;
      }
      const decoded = decodedAt(address);
      if (!decoded) break;
      instructions.set(address, decoded);
      const { format, emit } = INSTRUCTIONS[decoded.number]!;
      const isCall = decoded.rd !== SINK;
      if (format === "branch" || (format === "jump" && !isCall)) reach(address + decoded.immediate);
      address += decoded.length;
      if (fallsThrough(decoded)) continue;
      if (isCall || !emit) reach(address);
      break;
    }
  }
  return {
    instructions,
    labels: [...labels].filter((label) => instructions.has(label)).sort((a, b) => a - b),
  };
}
