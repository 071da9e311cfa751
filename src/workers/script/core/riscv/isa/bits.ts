// Bit manipulation: Zba, Zbb, Zbc and Zbs.

import { brIf, type Code, choose, Label, loop } from "../wasm/assemble.ts";
import { i32, i64 } from "../wasm/operators.ts";
import { encoding, type Instruction, t0, t1 } from "./instruction.ts";
import {
  lowHalf,
  OP,
  OP_32,
  OP_IMM,
  OP_IMM_32,
  type Operator,
  onWords,
  pick,
  register,
  shift,
} from "./integer.ts";

type Unary = (a: Code) => Code;

function unary(name: string, opcode: number, funct3: number, funct12: number, operator: Unary): Instruction {
  const bits = encoding(opcode, funct3, funct12 >> 5, funct12 & 31);
  return { name, format: "unary", ...bits, emit: (it) => it.set(operator(it.a)) };
}

const not: Unary = (a) => i64.xor(a, i64.of(-1));
const bit: Unary = (index) => i64.shl(i64.of(1), index);
const countInWord =
  (count: Unary): Unary =>
  (a) =>
    i64.widenU(count(i32.wrap(a)));

const orWithinBytes: Unary = (a) => {
  const lowSevens = i64.of(0x7f7f_7f7f_7f7f_7f7fn);
  const tops = i64.and(i64.or(i64.add(i64.and(a, lowSevens), lowSevens), a), not(lowSevens));
  return i64.mul(i64.shrU(tops, i64.of(7)), i64.of(0xff));
};

const reverseBytes: Unary = (a) => {
  const swap = (width: number, mask: bigint) =>
    t0.set(
      i64.or(
        i64.shl(i64.and(t0, i64.of(mask)), i64.of(width)),
        i64.and(i64.shrU(t0, i64.of(width)), i64.of(mask)),
      ),
    );
  return [
    t0.set(a),
    swap(8, 0x00ff_00ff_00ff_00ffn),
    swap(16, 0x0000_ffff_0000_ffffn),
    i64.rotl(t0, i64.of(32)),
  ];
};

/** The exclusive or of `term(a, index)` for each bit of `b`. */
const carryless =
  (term: Operator): Operator =>
  (a, b) => {
    const again = new Label();
    return [
      t0.set(i64.of(0)),
      t1.set(b),
      loop(
        again,
        t0.set(i64.xor(t0, choose(i64.isZero(t1), i64.of(0), term(a, i64.ctz(t1))))),
        t1.set(i64.and(t1, i64.sub(t1, i64.of(1)))),
        brIf(again, i64.ne(t1, i64.of(0))),
      ),
      t0,
    ];
  };
const carrylessReversed = carryless((a, index) => i64.shrU(a, i64.sub(i64.of(63), index)));

function singleBit(name: string, funct3: number, funct7: number, operator: Operator): Instruction[] {
  return [register(name, OP, funct3, funct7, operator), shift(`${name}i`, OP_IMM, funct3, funct7, operator)];
}

export const BITS: Instruction[] = [
  ...[1, 2, 3].flatMap((by) => [
    register(`sh${by}add`, OP, 2 * by, 0x10, (a, b) => i64.add(i64.shl(a, i64.of(by)), b)),
    register(`sh${by}add.uw`, OP_32, 2 * by, 0x10, (a, b) => i64.add(i64.shl(lowHalf(a), i64.of(by)), b)),
  ]),
  register("add.uw", OP_32, 0, 0x04, (a, b) => i64.add(lowHalf(a), b)),
  shift("slli.uw", OP_IMM_32, 1, 0x04, (a, b) => i64.shl(lowHalf(a), b), true),

  register("andn", OP, 7, 0x20, (a, b) => i64.and(a, not(b))),
  register("orn", OP, 6, 0x20, (a, b) => i64.or(a, not(b))),
  register("xnor", OP, 4, 0x20, (a, b) => not(i64.xor(a, b))),
  register("min", OP, 4, 0x05, pick(i64.lt)),
  register("minu", OP, 5, 0x05, pick(i64.ltU)),
  register("max", OP, 6, 0x05, pick(i64.gt)),
  register("maxu", OP, 7, 0x05, pick(i64.gtU)),
  register("rol", OP, 1, 0x30, i64.rotl),
  register("ror", OP, 5, 0x30, i64.rotr),
  register("rolw", OP_32, 1, 0x30, onWords(i32.rotl)),
  register("rorw", OP_32, 5, 0x30, onWords(i32.rotr)),
  shift("rori", OP_IMM, 5, 0x30, i64.rotr),
  shift("roriw", OP_IMM_32, 5, 0x30, onWords(i32.rotr)),
  unary("clz", OP_IMM, 1, 0x600, i64.clz),
  unary("ctz", OP_IMM, 1, 0x601, i64.ctz),
  unary("cpop", OP_IMM, 1, 0x602, i64.popcnt),
  unary("clzw", OP_IMM_32, 1, 0x600, countInWord(i32.clz)),
  unary("ctzw", OP_IMM_32, 1, 0x601, countInWord(i32.ctz)),
  unary("cpopw", OP_IMM_32, 1, 0x602, countInWord(i32.popcnt)),
  unary("sext.b", OP_IMM, 1, 0x604, i64.extend8),
  unary("sext.h", OP_IMM, 1, 0x605, i64.extend16),
  unary("zext.h", OP_32, 4, 0x080, (a) => i64.and(a, i64.of(0xffff))),
  unary("orc.b", OP_IMM, 5, 0x287, orWithinBytes),
  unary("rev8", OP_IMM, 5, 0x6b8, reverseBytes),

  register("clmul", OP, 1, 0x05, carryless(i64.shl)),
  register("clmulr", OP, 2, 0x05, carrylessReversed),
  register("clmulh", OP, 3, 0x05, (a, b) => i64.shrU(carrylessReversed(a, b), i64.of(1))),

  ...singleBit("bclr", 1, 0x24, (a, b) => i64.and(a, not(bit(b)))),
  ...singleBit("bext", 5, 0x24, (a, b) => i64.and(i64.shrU(a, b), i64.of(1))),
  ...singleBit("binv", 1, 0x34, (a, b) => i64.xor(a, bit(b))),
  ...singleBit("bset", 1, 0x14, (a, b) => i64.or(a, bit(b))),
];
