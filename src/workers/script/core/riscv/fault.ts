import type { GuestFault, GuestFaultCause } from "../../../../shared/guests/terms.ts";
import type { Machine } from "./machine.ts";
import { PAGE, PC, RA, READ, SP } from "./state.ts";

/** Thrown by whatever finds a guest at fault. `Machine.run` catches it and adds where the guest was. */
export class Trap extends Error {
  override readonly name = "Trap";

  /** `problem` completes "The guest ...", with no full stop. */
  constructor(
    readonly kind: GuestFaultCause,
    readonly problem: string,
    readonly address?: number | bigint,
  ) {
    super(`The guest ${problem}.`);
  }
}

export function hex(address: number | bigint): string {
  const whole = typeof address === "bigint" ? address : BigInt(Math.trunc(address) || 0);
  return `0x${BigInt.asUintN(64, whole).toString(16)}`;
}

/** Adds where the guest was to what it did. */
export function describeFault(trap: Trap, { registers, memory, layout, program }: Machine): GuestFault {
  const hasJumpedWild = !memory.allows(registers.pc, READ);
  const name = program.functionAt(hasJumpedWild ? registers.getAddress(RA) - 2 : registers.pc);
  const pc = hex(registers.getBigInt64(PC / 8));
  const sp = registers.getAddress(SP);
  const isOverflow =
    trap.kind === "wild-pointer" &&
    sp < layout.stackStart + PAGE &&
    Number(trap.address) >= sp - PAGE &&
    Number(trap.address) < layout.stackStart;
  const problem = isOverflow
    ? `overflowed its stack of ${layout.heapStart - layout.stackStart} bytes`
    : trap.problem;
  const place = `${name === undefined ? "" : ` in ${name}`}${hasJumpedWild ? "" : ` at ${pc}`}`;
  return {
    cause: isOverflow ? "stack-overflow" : trap.kind,
    message: `The guest ${problem}${place && `,${place}`}.`,
    address: trap.address === undefined ? pc : hex(trap.address),
    pc,
    function: name,
  };
}
