export type FaultCause =
  | "abort"
  | "bad-call"
  | "endless-loop"
  | "illegal-instruction"
  | "out-of-memory"
  | "output-limit"
  | "stack-overflow"
  | "wild-pointer";

/** Why a guest was stopped. Addresses are hexadecimal text, since a wild one need not fit a number. */
export interface Fault {
  readonly cause: FaultCause;
  /** One sentence, with the function and the address of the instruction. */
  readonly message: string;
  /** The memory that the guest reached for; otherwise the same as `pc`. */
  readonly address: string;
  readonly pc: string;
  /** From the symbol table, if the file has one. After a wild jump it is the caller. */
  readonly function: string | undefined;
}

/** Thrown by whatever finds a guest at fault. `Machine.run` catches it and adds where the guest was. */
export class Trap extends Error {
  override readonly name = "Trap";

  /** `problem` completes "The guest ...", with no full stop. */
  constructor(
    readonly kind: FaultCause,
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
