import { hex, Trap } from "../fault.ts";
import { FIRST_FLOAT, SINK } from "../state.ts";
import { ACCESS } from "./access.ts";
import { BITS } from "./bits.ts";
import { expand } from "./compressed.ts";
import { CONTROL } from "./control.ts";
import { FLOAT } from "./float.ts";
import type { Format, Instruction } from "./instruction.ts";
import { INTEGER } from "./integer.ts";

/** An instruction's number is its place here. Number 0 stands for one that is not decoded yet. */
export const INSTRUCTIONS: readonly Instruction[] = [
  { name: "undecoded", format: "none", match: 1, mask: 0 },
  ...INTEGER,
  ...BITS,
  ...ACCESS,
  ...CONTROL,
  ...FLOAT,
];

/** Registers are cells of the state. A source that the format lacks is x0, and such a destination is the sink. */
export interface Decoded {
  readonly number: number;
  readonly rd: number;
  readonly rs1: number;
  readonly rs2: number;
  readonly rs3: number;
  readonly funct3: number;
  readonly length: number;
  readonly immediate: number;
}

const FORMATS: Record<Format, [registers: string, immediate?: (word: number) => number]> = {
  register: ["dab"],
  immediate: ["da", (word) => word >> 20],
  shift: ["da", (word) => (word >> 20) & 63],
  small: ["d", (word) => (word >> 15) & 31],
  unary: ["da"],
  fused: ["dabc"],
  store: ["ab", (word) => ((word >> 25) << 5) | ((word >> 7) & 31)],
  branch: [
    "ab",
    (word) => ((word >> 31) << 12) | ((word << 4) & 0x800) | ((word >> 20) & 0x7e0) | ((word >> 7) & 30),
  ],
  upper: ["d", (word) => word & ~0xfff],
  jump: [
    "d",
    (word) => ((word >> 31) << 20) | (word & 0xff000) | ((word >> 9) & 0x800) | ((word >> 20) & 0x7fe),
  ],
  none: [""],
};

const NUMBERS_BY_OPCODE = Array.from({ length: 128 }, (_, opcode) =>
  [...INSTRUCTIONS.keys()].filter((number) => (INSTRUCTIONS[number]!.match & 0x7f) === opcode),
);

export const lengthOf = (bits: number): number => ((bits & 3) === 3 ? 4 : 2);

/** `bits` are 16 or 32, as their lowest two say. Traps with `illegal-instruction`. */
export function decode(bits: number): Decoded {
  const length = lengthOf(bits);
  const word = length === 4 ? bits : expand(bits);
  const number = NUMBERS_BY_OPCODE[word & 0x7f]!.find(
    (each) => (word & INSTRUCTIONS[each]!.mask) === INSTRUCTIONS[each]!.match,
  );
  if (number === undefined)
    throw new Trap("illegal-instruction", `ran ${hex(bits >>> 0)}, ${describeUnknown(word)}`);
  const { format, floats = "" } = INSTRUCTIONS[number]!;
  const [registers, immediateOf] = FORMATS[format];
  const cell = (letter: string, shift: number) =>
    registers.includes(letter) ? ((word >> shift) & 31) + (floats.includes(letter) ? FIRST_FLOAT : 0) : 0;
  return {
    number,
    rd: cell("d", 7) || SINK,
    rs1: cell("a", 15),
    rs2: cell("b", 20),
    rs3: cell("c", 27),
    funct3: (word >> 12) & 7,
    length,
    immediate: immediateOf?.(word) ?? 0,
  };
}

function describeUnknown(word: number): string {
  const [opcode, funct3] = [word & 0x7f, (word >> 12) & 7];
  const movesFloats = opcode === 0x07 || opcode === 0x27;
  const isHalf = movesFloats
    ? funct3 === 1
    : (opcode === 0x53 || (opcode & 0x73) === 0x43) && ((word >> 25) & 3) === 2;
  if (isHalf) return "a half-float instruction (Zfh), which Skein lacks";
  if (opcode === 0x57 || (movesFloats && funct3 !== 4)) return "a vector instruction (V), which Skein lacks";
  if (opcode === 0x0f && funct3 === 2) return "a cache instruction (Zicbom), which Skein lacks";
  return "which is not an instruction";
}
