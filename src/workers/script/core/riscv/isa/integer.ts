// Arithmetic: the base set, and M.

import { type Code, choose, either } from "../wasm/assemble.ts";
import { i32, i64 } from "../wasm/operators.ts";
import { encoding, type Instruction, t0, t1, t2 } from "./instruction.ts";

export const [OP, OP_32, OP_IMM, OP_IMM_32] = [0x33, 0x3b, 0x13, 0x1b];

export type Operator = (a: Code, b: Code) => Code;

export function register(
  name: string,
  opcode: number,
  funct3: number,
  funct7: number,
  operator: Operator,
): Instruction {
  return {
    name,
    format: "register",
    ...encoding(opcode, funct3, funct7),
    emit: (it) => it.set(operator(it.a, it.b)),
  };
}

function immediate(name: string, opcode: number, funct3: number, operator: Operator): Instruction {
  return { ...register(name, opcode, funct3, 0, operator), format: "immediate", ...encoding(opcode, funct3) };
}

/** A shift of 64 bits takes the lowest bit of `funct7` for its amount. */
export function shift(
  name: string,
  opcode: number,
  funct3: number,
  funct7: number,
  operator: Operator,
  isWide = opcode === OP_IMM,
): Instruction {
  const row = register(name, opcode, funct3, funct7, operator);
  return { ...row, format: "shift", mask: isWide ? row.mask & ~(1 << 25) : row.mask };
}

/** The operator on the low halves, with the sign of its result extended. */
export const onWords =
  (operator: Operator): Operator =>
  (a, b) =>
    i64.widen(operator(i32.wrap(a), i32.wrap(b)));

/** `a` if it passes the test against `b`, else `b`. */
export const pick =
  (test: Operator): Operator =>
  (a, b) =>
    choose(test(a, b), a, b);

export const lowHalf = (value: Code): Code => i64.and(value, i64.of(0xffff_ffff));
const highHalf = (value: Code): Code => i64.shrU(value, i64.of(32));
const flag =
  (test: Operator): Operator =>
  (a, b) =>
    i64.widenU(test(a, b));

const highProduct: Operator = (a, b) => [
  t0.set(i64.add(i64.mul(highHalf(a), lowHalf(b)), highHalf(i64.mul(lowHalf(a), lowHalf(b))))),
  t1.set(i64.add(i64.mul(lowHalf(a), highHalf(b)), lowHalf(t0))),
  i64.add(i64.mul(highHalf(a), highHalf(b)), i64.add(highHalf(t0), highHalf(t1))),
];
/** What the high product loses when `a` is read with a sign. */
const signCost: Operator = (a, b) => i64.and(i64.shr(a, i64.of(63)), b);
const highMixedProduct: Operator = (a, b) => i64.sub(highProduct(a, b), signCost(a, b));

// WebAssembly traps where RISC-V has an answer: on a divisor of 0, and on the lowest number over -1.
const quotient: Operator = (a, b) => [
  either(
    i64.gtU(i64.add(b, i64.of(1)), i64.of(1)),
    t2.set(i64.div(a, b)),
    t2.set(choose(i64.isZero(b), i64.of(-1), i64.sub(i64.of(0), a))),
  ),
  t2,
];
const unlessByZero =
  (operator: Operator, byZero: (a: Code) => Code): Operator =>
  (a, b) => [either(i64.isZero(b), t2.set(byZero(a)), t2.set(operator(a, b))), t2];
const unsignedQuotient = unlessByZero(i64.divU, () => i64.of(-1));
const remainder = unlessByZero(i64.rem, (a) => a);
const unsignedRemainder = unlessByZero(i64.remU, (a) => a);
const narrowed =
  (operator: Operator, narrow: (value: Code) => Code): Operator =>
  (a, b) =>
    i64.extend32(operator(narrow(a), narrow(b)));

export const INTEGER: Instruction[] = [
  { name: "lui", format: "upper", ...encoding(0x37), emit: (it) => it.set(it.immediate) },
  { name: "auipc", format: "upper", ...encoding(0x17), emit: (it) => it.set(i64.add(it.pc, it.immediate)) },
  immediate("addi", OP_IMM, 0, i64.add),
  immediate("slti", OP_IMM, 2, flag(i64.lt)),
  immediate("sltiu", OP_IMM, 3, flag(i64.ltU)),
  immediate("xori", OP_IMM, 4, i64.xor),
  immediate("ori", OP_IMM, 6, i64.or),
  immediate("andi", OP_IMM, 7, i64.and),
  immediate("addiw", OP_IMM_32, 0, onWords(i32.add)),
  shift("slli", OP_IMM, 1, 0, i64.shl),
  shift("srli", OP_IMM, 5, 0, i64.shrU),
  shift("srai", OP_IMM, 5, 0x20, i64.shr),
  shift("slliw", OP_IMM_32, 1, 0, onWords(i32.shl)),
  shift("srliw", OP_IMM_32, 5, 0, onWords(i32.shrU)),
  shift("sraiw", OP_IMM_32, 5, 0x20, onWords(i32.shr)),
  register("add", OP, 0, 0, i64.add),
  register("sub", OP, 0, 0x20, i64.sub),
  register("sll", OP, 1, 0, i64.shl),
  register("slt", OP, 2, 0, flag(i64.lt)),
  register("sltu", OP, 3, 0, flag(i64.ltU)),
  register("xor", OP, 4, 0, i64.xor),
  register("srl", OP, 5, 0, i64.shrU),
  register("sra", OP, 5, 0x20, i64.shr),
  register("or", OP, 6, 0, i64.or),
  register("and", OP, 7, 0, i64.and),
  register("addw", OP_32, 0, 0, onWords(i32.add)),
  register("subw", OP_32, 0, 0x20, onWords(i32.sub)),
  register("sllw", OP_32, 1, 0, onWords(i32.shl)),
  register("srlw", OP_32, 5, 0, onWords(i32.shrU)),
  register("sraw", OP_32, 5, 0x20, onWords(i32.shr)),

  register("mul", OP, 0, 1, i64.mul),
  register("mulh", OP, 1, 1, (a, b) => i64.sub(highMixedProduct(a, b), signCost(b, a))),
  register("mulhsu", OP, 2, 1, highMixedProduct),
  register("mulhu", OP, 3, 1, highProduct),
  register("div", OP, 4, 1, quotient),
  register("divu", OP, 5, 1, unsignedQuotient),
  register("rem", OP, 6, 1, remainder),
  register("remu", OP, 7, 1, unsignedRemainder),
  register("mulw", OP_32, 0, 1, onWords(i32.mul)),
  register("divw", OP_32, 4, 1, narrowed(quotient, i64.extend32)),
  register("divuw", OP_32, 5, 1, narrowed(unsignedQuotient, lowHalf)),
  register("remw", OP_32, 6, 1, narrowed(remainder, i64.extend32)),
  register("remuw", OP_32, 7, 1, narrowed(unsignedRemainder, lowHalf)),
];
