// The C extension: each 16-bit instruction is short for a 32-bit one.

import { RA, SP } from "../state.ts";
import { LOAD, LOAD_FP, STORE, STORE_FP } from "./access.ts";
import { OP, OP_32, OP_IMM, OP_IMM_32 } from "./integer.ts";

const [LUI, JALR, EBREAK] = [0x37, 0x67, 0x0010_0073];
const ILLEGAL = 0;

const iType = (opcode: number, funct3: number, rd: number, rs1: number, immediate: number) =>
  opcode | (rd << 7) | (funct3 << 12) | (rs1 << 15) | (immediate << 20);
const rType = (opcode: number, funct3: number, funct7: number, rd: number, rs1: number, rs2: number) =>
  iType(opcode, funct3, rd, rs1, (funct7 << 5) | rs2);
const sType = (opcode: number, funct3: number, rs1: number, rs2: number, offset: number) =>
  rType(opcode, funct3, offset >> 5, offset & 31, rs1, rs2);
const branchOnZero = (funct3: number, rs1: number, offset: number) =>
  sType(0x63, funct3, rs1, 0, (offset & ~1) | ((offset >> 11) & 1));
const jump = (offset: number) => 0x6f | (offset & 0xff000) | (offset << 20) | (((offset >> 11) & 1) << 20);

/** The 32-bit word, or 0 for an encoding that is reserved. */
export function expand(half: number): number {
  /** Gathers bits from `top` downward, each to the place given. */
  const gather = (top: number, ...places: number[]) =>
    places.reduce((value, place, index) => value | (((half >> (top - index)) & 1) << place), 0);
  const signAt = (place: number) => -((half >> 12) & 1) << place;
  const [rd, rs2] = [(half >> 7) & 31, (half >> 2) & 31];
  const [upper, lower] = [8 + (rd & 7), 8 + (rs2 & 7)];
  const small = signAt(5) | rs2;
  const wordOffset = gather(12, 5, 4, 3) | gather(6, 2, 6);
  const doubleOffset = gather(12, 5, 4, 3) | gather(6, 7, 6);
  const stackLoad = gather(12, 5) | gather(6, 4, 3, 8, 7, 6);
  const stackStore = gather(12, 5, 4, 3, 8, 7, 6);

  // In octal, the quadrant and then `funct3`.
  switch (((half & 3) << 3) | (half >> 13)) {
    case 0o00: {
      const offset = gather(12, 5, 4, 9, 8, 7, 6, 2, 3);
      return offset ? iType(OP_IMM, 0, lower, SP, offset) : ILLEGAL;
    }
    case 0o01:
      return iType(LOAD_FP, 3, lower, upper, doubleOffset);
    case 0o02:
      return iType(LOAD, 2, lower, upper, wordOffset);
    case 0o03:
      return iType(LOAD, 3, lower, upper, doubleOffset);
    case 0o05:
      return sType(STORE_FP, 3, upper, lower, doubleOffset);
    case 0o06:
      return sType(STORE, 2, upper, lower, wordOffset);
    case 0o07:
      return sType(STORE, 3, upper, lower, doubleOffset);
    case 0o10:
      return iType(OP_IMM, 0, rd, rd, small);
    case 0o11:
      return rd ? iType(OP_IMM_32, 0, rd, rd, small) : ILLEGAL;
    case 0o12:
      return iType(OP_IMM, 0, rd, 0, small);
    case 0o13:
      if (small === 0) return ILLEGAL;
      return rd === SP
        ? iType(OP_IMM, 0, SP, SP, signAt(9) | gather(6, 4, 6, 8, 7, 5))
        : LUI | (rd << 7) | (small << 12);
    case 0o14:
      return arithmetic(half, upper, lower, small);
    case 0o15:
      return jump(signAt(11) | gather(11, 4, 9, 8, 10, 6, 7, 3, 2, 1, 5));
    case 0o16:
    case 0o17:
      return branchOnZero((half >> 13) & 1, upper, signAt(8) | gather(11, 4, 3) | gather(6, 7, 6, 2, 1, 5));
    case 0o20:
      return iType(OP_IMM, 1, rd, rd, small & 63);
    case 0o21:
      return iType(LOAD_FP, 3, rd, SP, stackLoad);
    case 0o22:
      return rd ? iType(LOAD, 2, rd, SP, gather(12, 5) | gather(6, 4, 3, 2, 7, 6)) : ILLEGAL;
    case 0o23:
      return rd ? iType(LOAD, 3, rd, SP, stackLoad) : ILLEGAL;
    case 0o24:
      if (rs2) return rType(OP, 0, 0, rd, small < 0 ? rd : 0, rs2);
      if (rd) return iType(JALR, 0, small < 0 ? RA : 0, rd, 0);
      return small < 0 ? EBREAK : ILLEGAL;
    case 0o25:
      return sType(STORE_FP, 3, SP, rs2, stackStore);
    case 0o26:
      return sType(STORE, 2, SP, rs2, gather(12, 5, 4, 3, 2, 7, 6));
    case 0o27:
      return sType(STORE, 3, SP, rs2, stackStore);
    default:
      return ILLEGAL;
  }
}

function arithmetic(half: number, rd: number, rs2: number, small: number): number {
  const [group, which] = [(half >> 10) & 3, (half >> 5) & 3];
  if (group < 2) return iType(OP_IMM, 5, rd, rd, (group << 10) | (small & 63));
  if (group === 2) return iType(OP_IMM, 7, rd, rd, small);
  const funct7 = which === 0 ? 0x20 : 0;
  if (small >= 0) return rType(OP, [0, 4, 6, 7][which]!, funct7, rd, rd, rs2);
  return which < 2 ? rType(OP_32, 0, funct7, rd, rd, rs2) : ILLEGAL;
}
