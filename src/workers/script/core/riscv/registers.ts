import type { Arena } from "./arena.ts";
import { putFloat32, putFloat64, putInteger } from "./memory.ts";
import { FCSR, FIRST_FLOAT, PC } from "./state.ts";

/** A machine's registers, by number: `A0 + 1` is `a1` to the integer methods, and `fa1` to the float ones. */
export class Registers {
  constructor(
    private readonly arena: Arena,
    private readonly state: number,
  ) {}

  /** A pointer or a length: 64 bits without a sign. Too large a value is rounded, and is still out of range. */
  getAddress(register: number): number {
    const { view } = this.arena;
    const at = this.state + 8 * register;
    return view.getUint32(at, true) + view.getUint32(at + 4, true) * 2 ** 32;
  }

  /** The low 32 bits, with a sign. */
  getInt32(register: number): number {
    return this.arena.view.getInt32(this.state + 8 * register, true);
  }

  getBigInt64(register: number): bigint {
    return this.arena.view.getBigInt64(this.state + 8 * register, true);
  }

  /** Any whole number, of either sign. */
  set(register: number, value: number | bigint): void {
    if (register === 0) return;
    if (typeof value === "bigint") this.arena.view.setBigInt64(this.state + 8 * register, value, true);
    else putInteger(this.arena.view, this.state + 8 * register, value);
  }

  getFloat32(register: number): number {
    return this.arena.view.getFloat32(this.floatAt(register), true);
  }

  getFloat64(register: number): number {
    return this.arena.view.getFloat64(this.floatAt(register), true);
  }

  setFloat32(register: number, value: number): void {
    putFloat32(this.arena.view, this.floatAt(register), value);
    this.arena.view.setInt32(this.floatAt(register) + 4, -1, true);
  }

  setFloat64(register: number, value: number): void {
    putFloat64(this.arena.view, this.floatAt(register), value);
  }

  get pc(): number {
    return this.getAddress(PC / 8);
  }

  set pc(address: number) {
    this.set(PC / 8, address - (address % 2));
  }

  /** The rounding mode in bits 5 to 7, and the exception flags below it. */
  get fcsr(): number {
    return this.getInt32(FCSR / 8);
  }

  set fcsr(value: number) {
    this.set(FCSR / 8, value & 0xff);
  }

  private floatAt(register: number): number {
    return this.state + 8 * (FIRST_FLOAT + register);
  }
}
