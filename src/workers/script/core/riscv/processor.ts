import type { Arena, Compiled } from "./arena.ts";
import { hex, Trap } from "./fault.ts";
import { DECLINED, generateInterpreter, HOT } from "./interpreter.ts";
import { type Decoded, decode, INSTRUCTIONS, lengthOf } from "./isa/decode.ts";
import { exactFloat } from "./isa/exact-float.ts";
import type { Access } from "./isa/instruction.ts";
import { DYNAMIC, NEAREST_AWAY, SoftFloat } from "./isa/soft-float.ts";
import type { GuestMemory } from "./memory.ts";
import type { Registers } from "./registers.ts";
import type { SharedCode } from "./shared-code.ts";
import { NUMBER, readSlot, writeSlot } from "./slots.ts";
import { CODE_BYTES, FIRST_FLOAT, FUEL, LOOSE_SLOT, PC, READ, WRITE } from "./state.ts";

/** What the host's help takes, in instructions. Whether it is needed never depends on what is translated. */
const [LOOSE_COST, UNALIGNED_COST, EXACT_FLOAT_COST] = [100, 500, 1000];

let interpret: Compiled | undefined;

/** Runs a guest's instructions, and finishes those that the generated code declines. */
export class Processor {
  /** After `advance`: the instruction at `pc`, if it is one that only the machine can answer. */
  request: Decoded | undefined;
  private readonly interpret: Compiled;

  constructor(
    private readonly arena: Arena,
    private readonly state: number,
    private readonly code: SharedCode,
    private readonly memory: GuestMemory,
    private readonly registers: Registers,
    private readonly counter: { instructions: number; charged: number },
  ) {
    interpret ??= arena.compile(generateInterpreter());
    this.interpret = interpret;
  }

  /** Runs at most `fuel` instructions, which is at least 1, and adds them to the counter. It may run none. */
  advance(fuel: number): void {
    const { arena, state } = this;
    const isLoose = !this.hasSlot();
    if (isLoose) writeSlot(arena.view, state + LOOSE_SLOT, this.fetch());
    // Alone, so that its charge comes before anything else runs.
    const given = isLoose ? 1 : fuel;
    arena.view.setInt32(state + FUEL, given, true);
    const reason = this.interpret(state, isLoose ? 1 : 0);
    const ran = given - arena.view.getInt32(state + FUEL, true);
    this.counter.instructions += ran;
    if (isLoose) this.counter.charged += ran * LOOSE_COST;
    this.request = undefined;
    if (reason !== DECLINED && reason !== HOT) return;

    const { pc } = this.registers;
    const slot = this.hasSlot() ? this.code.slotAt(pc) : state + LOOSE_SLOT;
    const number = arena.bytes[slot + NUMBER];
    if (number === 0) {
      // A hot mark on an instruction that has never run must not make it fault before its turn.
      if (reason === DECLINED || arena.view.getInt32(state + FUEL, true) > 0) this.decodeInto(slot);
    } else if (reason === HOT) this.code.translateAt(pc);
    else this.assist(readSlot(arena.view, slot));
  }

  /** Counts an instruction that the host has carried out, and moves past it. */
  retire({ length }: Decoded): void {
    this.registers.pc += length;
    this.counter.instructions++;
  }

  private hasSlot(): boolean {
    const offset = this.registers.pc - this.code.start;
    return offset >= 0 && offset < this.arena.view.getInt32(this.state + CODE_BYTES, true);
  }

  private decodeInto(slot: number): void {
    const decoded = this.fetch();
    writeSlot(this.arena.view, slot, decoded);
  }

  private fetch(): Decoded {
    const { pc } = this.registers;
    if (!this.memory.allows(pc, READ)) {
      const target = this.registers.getBigInt64(PC / 8);
      throw new Trap("wild-pointer", `jumped to ${hex(target)}, where there is no code`, target);
    }
    const low = this.memory.getUint16(pc);
    return decode(lengthOf(low) === 2 ? low : low | (this.memory.getUint16(pc + 2) << 16));
  }

  private assist(decoded: Decoded): void {
    const { name, access, floats } = INSTRUCTIONS[decoded.number]!;
    if (access) this.reach(decoded, access);
    else if (floats) this.calculate(name, decoded);
    else this.request = decoded;
  }

  /** Maps the page, so that the instruction can be tried again, or does it here if it is not aligned. */
  private reach(decoded: Decoded, { kind, size }: Access): void {
    const { memory, registers } = this;
    const exact = BigInt.asUintN(64, registers.getBigInt64(decoded.rs1) + BigInt(decoded.immediate));
    const address = Number(exact);
    memory.check(address, size, kind === "store" || kind === "atomic" ? WRITE : READ, exact);
    if (address % size === 0) return;
    if (kind === "atomic" || kind === "reserve")
      throw new Trap("wild-pointer", `used ${hex(address)} atomically, which is not aligned`, address);

    if (kind === "store") {
      const value = BigInt64Array.of(registers.getBigInt64(decoded.rs2));
      memory.write(address, new Uint8Array(value.buffer, 0, size));
    } else {
      const bits = memory.read(address, size).reduceRight((high, byte) => (high << 8n) | BigInt(byte), 0n);
      const isSingle = size === 4 && decoded.rd >= FIRST_FLOAT;
      registers.set(
        decoded.rd,
        isSingle ? bits | (-1n << 32n) : kind === "load" ? BigInt.asIntN(8 * size, bits) : bits,
      );
    }
    this.counter.charged += UNALIGNED_COST;
    this.retire(decoded);
  }

  private calculate(name: string, decoded: Decoded): void {
    const { registers } = this;
    const mode = decoded.funct3 === DYNAMIC ? registers.fcsr >> 5 : decoded.funct3;
    if (mode > NEAREST_AWAY)
      throw new Trap("illegal-instruction", `ran ${name} in rounding mode ${mode}, which does not exist`);
    const unit = new SoftFloat(mode);
    const sources = [decoded.rs1, decoded.rs2, decoded.rs3].map((cell) =>
      BigInt.asUintN(64, registers.getBigInt64(cell)),
    );
    registers.set(decoded.rd, exactFloat(name, unit, sources));
    registers.fcsr |= unit.flags;
    this.counter.charged += EXACT_FLOAT_COST;
    this.retire(decoded);
  }
}
