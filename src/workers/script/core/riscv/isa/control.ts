// Jumps, branches, the float status register, and what is always the host's.

import { FCSR } from "../state.ts";
import type { Code } from "../wasm/assemble.ts";
import { i32, i64 } from "../wasm/operators.ts";
import { encoding, type Instruction, state, t0, t1 } from "./instruction.ts";
import type { Operator } from "./integer.ts";

const [BRANCH, FENCE, SYSTEM] = [0x63, 0x0f, 0x73];

function branch(name: string, funct3: number, test: Operator): Instruction {
  return { name, format: "branch", ...encoding(BRANCH, funct3), emit: (it) => it.branchIf(test(it.a, it.b)) };
}

const exactly = (name: string, word: number): Instruction => ({
  name,
  format: "none",
  match: word,
  mask: -1,
});

const CSR_CHANGES: Record<string, Operator> = {
  csrrw: (_, value) => value,
  csrrs: i64.or,
  csrrc: (old, value) => i64.and(old, i64.xor(value, i64.of(-1))),
};

/** The maths library saves and restores these all the time, so they are not left to the host. */
function floatStatus(csr: number, shift: number, mask: number): Instruction[] {
  const field = (value: Code) => i64.and(value, i64.of(mask));
  return Object.entries(CSR_CHANGES).flatMap(([name, change], index) =>
    [false, true].map((isImmediate) => ({
      name: isImmediate ? `${name}i` : name,
      format: isImmediate ? "small" : "unary",
      ...encoding(SYSTEM, index + (isImmediate ? 5 : 1), 0, csr),
      emit: (it) => [
        t1.set(i64.load(state, FCSR)),
        t0.set(field(i64.shrU(t1, i64.of(shift)))),
        t1.set(
          i64.xor(
            t1,
            i64.shl(field(i64.xor(t0, change(t0, isImmediate ? it.immediate : it.a))), i64.of(shift)),
          ),
        ),
        i64.store(state, FCSR, t1),
        it.set(t0),
      ],
    })),
  );
}

export const CONTROL: Instruction[] = [
  { name: "jal", format: "jump", ...encoding(0x6f), emit: (it) => [it.set(it.next), it.branchIf(i32.of(1))] },
  {
    name: "jalr",
    format: "immediate",
    ...encoding(0x67, 0),
    emit: (it) => [t0.set(i64.and(i64.add(it.a, it.immediate), i64.of(-2))), it.set(it.next), it.jump(t0)],
  },
  branch("beq", 0, i64.eq),
  branch("bne", 1, i64.ne),
  branch("blt", 4, i64.lt),
  branch("bge", 5, i64.ge),
  branch("bltu", 6, i64.ltU),
  branch("bgeu", 7, i64.geU),
  // One hart sees its own writes in order, and code that was written to is never cached.
  { name: "fence", format: "none", ...encoding(FENCE, 0), emit: () => [] },
  { name: "fence.i", format: "none", ...encoding(FENCE, 1), emit: () => [] },
  ...floatStatus(1, 0, 0x1f),
  ...floatStatus(2, 5, 0x07),
  ...floatStatus(3, 0, 0xff),

  exactly("ecall", 0x0000_0073),
  exactly("ebreak", 0x0010_0073),
  exactly("wfi", 0x1050_0073),
  exactly("mret", 0x3020_0073),
  exactly("stop", 0x7ff0_0073),
  // libriscv's call that is numbered by its immediate.
  { name: "call", format: "immediate", match: 0x5b, mask: 0x000f_8fff },
  ...[1, 2, 3, 5, 6, 7].map(
    (funct3): Instruction => ({ name: "csr", format: "immediate", ...encoding(SYSTEM, funct3) }),
  ),
];
