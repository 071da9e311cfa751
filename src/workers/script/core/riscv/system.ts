// Control and status registers other than the float ones, which the generated code handles.

import { hex, Trap } from "./fault.ts";
import type { Decoded } from "./isa/decode.ts";
import type { Machine } from "./machine.ts";
import { MEPC } from "./state.ts";

const [CYCLE, TIME, INSTRET, VLENB, MEPC_CSR] = [0xc00, 0xc01, 0xc02, 0xc22, 0x341];

export function accessCsr(machine: Machine, { rd, rs1, funct3, immediate }: Decoded): void {
  const { registers } = machine;
  const csr = immediate & 0xfff;
  const isWrite = (funct3 & 3) === 1 || rs1 !== 0;
  const value = isWrite ? undefined : readOnlyValue(machine, csr);
  if (value !== undefined) registers.set(rd, value);
  else if (machine.program.isBare) {
    // The riscv-tests set up machine mode only to leave it with `mret`.
    if (csr === MEPC_CSR && isWrite) registers.set(MEPC / 8, registers.getBigInt64(rs1));
    registers.set(rd, 0);
  } else
    throw new Trap(
      "illegal-instruction",
      `used control register ${hex(csr)}, which user mode may not ${isWrite ? "write" : "read"}`,
    );
}

function readOnlyValue(machine: Machine, csr: number): number | undefined {
  if (csr === CYCLE || csr === INSTRET) return machine.instructions;
  if (csr === TIME) return Math.floor(1000 * machine.now());
  // The C++ unwinder asks for the size of a vector register, though it saves none.
  return csr === VLENB ? 16 : undefined;
}
