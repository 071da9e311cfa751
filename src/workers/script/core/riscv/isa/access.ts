// Loads, stores and atomics. The host takes over when a page is not mapped yet, or an address is not aligned.

import { PAGE_SHIFT, PAGE_TABLE, READ, RESERVATION, WRITE } from "../state.ts";
import { type Code, when } from "../wasm/assemble.ts";
import { i32, i64 } from "../wasm/operators.ts";
import {
  type Access,
  at,
  encoding,
  type Instruction,
  type Operands,
  outside,
  state,
  t0,
} from "./instruction.ts";
import { type Operator, pick } from "./integer.ts";

export const [LOAD, LOAD_FP, STORE, STORE_FP] = [0x03, 0x07, 0x23, 0x27];
const AMO = 0x2f;
/** A page table's word is 1 short of its page, so that 0 can mean "not mapped". */
const BIAS = 1;

// By `funct3`.
const LOADS = [i64.load8, i64.load16, i64.load32, i64.load, i64.load8U, i64.load16U, i64.load32U];
const STORES = [i64.store8, i64.store16, i64.store32, i64.store];

/** A single sits in the low half of its register, under all ones. */
export const boxed = (bits: Code): Code => i64.or(bits, i64.of(-1n << 32n));

/** Leaves in `at` where the arena has the guest's address, less `BIAS`. */
function locate(it: Operands, size: number, access: number): Code {
  const entry = i32.shl(i32.shrU(i32.wrap(t0), i32.of(PAGE_SHIFT)), i32.of(3));
  return [
    t0.set(i64.add(it.a, i64.sub(it.immediate, it.origin))),
    it.declineIf(i64.ne(i64.and(t0, i64.or(outside, i64.of(size - 1))), i64.of(0))),
    at.set(i32.load(i32.add(state, entry), PAGE_TABLE + access)),
    it.declineIf(i32.isZero(at)),
    at.set(i32.add(at, i32.wrap(t0))),
  ];
}

function load(name: string, opcode: number, funct3: number, wrap = (value: Code) => value): Instruction {
  const size = 1 << (funct3 & 3);
  return {
    name,
    format: "immediate",
    ...encoding(opcode, funct3),
    floats: opcode === LOAD_FP ? "d" : "",
    access: { kind: funct3 & 4 ? "load-unsigned" : "load", size },
    emit: (it) => [locate(it, size, READ), it.set(wrap(LOADS[funct3]!(at, BIAS)))],
  };
}

function store(name: string, opcode: number, funct3: number): Instruction {
  const size = 1 << funct3;
  return {
    name,
    format: "store",
    ...encoding(opcode, funct3),
    floats: opcode === STORE_FP ? "b" : "",
    access: { kind: "store", size },
    emit: (it) => [locate(it, size, WRITE), STORES[funct3]!(at, BIAS, it.b)],
  };
}

function atomics(suffix: string, funct3: number): Instruction[] {
  const size = 1 << funct3;
  const old = LOADS[funct3]!(at, BIAS);
  const put = (value: Code) => STORES[funct3]!(at, BIAS, value);

  function row(
    name: string,
    funct5: number,
    kind: Access["kind"],
    body: (it: Operands) => Code,
  ): Instruction {
    const { match, mask } = encoding(AMO, funct3, funct5 << 2, kind === "reserve" ? 0 : undefined);
    const ORDERING = 3 << 25;
    return {
      name: `${name}.${suffix}`,
      format: "register",
      match,
      mask: mask & ~ORDERING,
      access: { kind, size },
      emit: (it) => [locate(it, size, kind === "reserve" ? READ : WRITE), body(it)],
    };
  }
  const change = (name: string, funct5: number, operator: Operator) =>
    row(name, funct5, "atomic", (it) => [
      t0.set(old),
      put(operator(t0, size === 4 ? i64.extend32(it.b) : it.b)),
      it.set(t0),
    ]);

  return [
    row("lr", 0x02, "reserve", (it) => [i64.store(state, RESERVATION, it.a), it.set(old)]),
    row("sc", 0x03, "atomic", (it) => [
      t0.set(i64.widenU(i64.ne(i64.load(state, RESERVATION), it.a))),
      when(i64.isZero(t0), put(it.b)),
      i64.store(state, RESERVATION, i64.of(0)),
      it.set(t0),
    ]),
    change("amoswap", 0x01, (_, b) => b),
    change("amoadd", 0x00, i64.add),
    change("amoxor", 0x04, i64.xor),
    change("amoor", 0x08, i64.or),
    change("amoand", 0x0c, i64.and),
    change("amomin", 0x10, pick(i64.lt)),
    change("amomax", 0x14, pick(i64.gt)),
    change("amominu", 0x18, pick(i64.ltU)),
    change("amomaxu", 0x1c, pick(i64.gtU)),
  ];
}

export const ACCESS: Instruction[] = [
  ...["lb", "lh", "lw", "ld", "lbu", "lhu", "lwu"].map((name, funct3) => load(name, LOAD, funct3)),
  ...["sb", "sh", "sw", "sd"].map((name, funct3) => store(name, STORE, funct3)),
  load("flw", LOAD_FP, 2, boxed),
  load("fld", LOAD_FP, 3),
  store("fsw", STORE_FP, 2),
  store("fsd", STORE_FP, 3),
  ...atomics("w", 2),
  ...atomics("d", 3),
];
