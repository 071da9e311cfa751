// An instruction is described once, as WebAssembly. The interpreter and the translator are both made from that.

import { type Code, F64, I32, I64, type Local, Locals, localAt } from "../wasm/assemble.ts";

/** What the interpreter, or the translator, knows of the instruction at hand. Values are `i64` unless said. */
export interface Operands {
  /** The source registers. In the "immediate" and "shift" formats, `b` is the immediate. */
  readonly a: Code;
  readonly b: Code;
  readonly c: Code;
  readonly immediate: Code;
  /** The three bits of the rounding mode, as an `i32`. */
  readonly rounding: Code;
  readonly pc: Code;
  readonly next: Code;
  /** The lowest guest address. */
  readonly origin: Code;
  /** Writes the destination. The sources may not be read after it. */
  set(value: Code): Code;
  /** Leaves the whole instruction to the host. It must come before any effect. */
  declineIf(condition: Code): Code;
  /** Goes to `pc + immediate`. */
  branchIf(condition: Code): Code;
  jump(target: Code): Code;
}

export type Format =
  | "register"
  | "immediate"
  | "shift"
  | "small"
  | "unary"
  | "fused"
  | "store"
  | "branch"
  | "upper"
  | "jump"
  | "none";

export interface Instruction {
  readonly name: string;
  readonly format: Format;
  /** A word is this instruction if `word & mask` is `match`. */
  readonly match: number;
  readonly mask: number;
  /** Which of the destination (`d`) and the sources (`a`, `b`, `c`) are float registers. */
  readonly floats?: string;
  /** For a load, a store or an atomic. */
  readonly access?: Access;
  /** Without it, the instruction is always the host's. */
  readonly emit?: (it: Operands) => Code;
}

export interface Access {
  readonly kind: "load" | "load-unsigned" | "store" | "reserve" | "atomic";
  readonly size: number;
}

/** The fixed bits of an instruction: its opcode, then `funct3`, `funct7` and the `rs2` field, where given. */
export function encoding(opcode: number, funct3?: number, funct7?: number, rs2?: number) {
  const field = (value: number | undefined, mask: number) => (value === undefined ? 0 : mask);
  return {
    match: opcode | ((funct3 ?? 0) << 12) | ((funct7 ?? 0) << 25) | ((rs2 ?? 0) << 20),
    mask: 0x7f | field(funct3, 0x7000) | field(funct7, 0xfe000000) | field(rs2, 0x01f00000),
  };
}

/** The variables that descriptions use. Each generated function starts with these. */
export const SHARED_LOCALS = new Locals();
const several = (type: number, count: number) => Array.from({ length: count }, () => SHARED_LOCALS.add(type));

/** The arena address of the machine's state. */
export const state = localAt(0);
/** The bits that no offset into the guest's window has. */
export const outside = SHARED_LOCALS.add(I64);
export const at = SHARED_LOCALS.add(I32);
export const [t0, t1, t2] = several(I64, 3) as [Local, Local, Local];
export const floatLocal = (): Local => SHARED_LOCALS.add(F64);
