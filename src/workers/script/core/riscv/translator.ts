// Turns a region of guest code into one WebAssembly function. Every register is written through to the state at
// once, so leaving in the middle costs nothing, and the interpreter can take over at any instruction.

import { type Decoded, INSTRUCTIONS } from "./isa/decode.ts";
import { outside, SHARED_LOCALS, state } from "./isa/instruction.ts";
import { fallsThrough, type Region } from "./region.ts";
import { CODE_BYTES, FUEL, OUTSIDE, PC, SINK } from "./state.ts";
import {
  assemble,
  block,
  br,
  type Code,
  dispatch,
  finish,
  I32,
  I64,
  Label,
  type Local,
  localAt,
  loop,
  when,
} from "./wasm/assemble.ts";
import { i32, i64 } from "./wasm/operators.ts";

/** The function takes the state and a label's index. It gives 0 after a jump, and 1 to have `pc` interpreted. */
export function translate(region: Region, origin: number, codeStart: number): Uint8Array {
  return new Translation(region, origin).module(codeStart);
}

class Translation {
  private readonly locals = SHARED_LOCALS.copy();
  private readonly labelIndex = localAt(1);
  private readonly fuel = this.locals.add(I32);
  private readonly registers = new Map<number, Local>();
  private readonly labels: Map<number, { index: number; label: Label }>;
  private readonly top = new Label();
  private readonly jumped = new Label();
  private readonly declined = new Label();

  constructor(
    private readonly region: Region,
    private readonly origin: number,
  ) {
    this.labels = new Map(region.labels.map((address, index) => [address, { index, label: new Label() }]));
  }

  module(codeStart: number): Uint8Array {
    const cases = [...this.labels].map(([address, { label }]) => ({ label, body: this.run(address) }));
    const last = Math.max(...this.region.instructions.keys());
    const leave = (result: number) => [i32.store(state, FUEL, this.fuel), finish(i32.of(result))];
    return assemble(this.locals, [
      // This guest has written to some of the code, so the program's translation is not its own.
      when(i64.geU(i64.of(last - codeStart), i64.load(state, CODE_BYTES)), finish(i32.of(1))),
      this.fuel.set(i32.load(state, FUEL)),
      outside.set(i64.load(state, OUTSIDE)),
      block(this.declined, block(this.jumped, loop(this.top, dispatch(this.labelIndex, cases))), leave(0)),
      leave(1),
    ]);
  }

  /** From a label up to the next. Its fuel is paid at the start, and what is not used is given back on leaving. */
  private run(start: number): Code {
    const steps: [number, Decoded][] = [];
    let end = start;
    for (
      let decoded = this.region.instructions.get(end);
      decoded;
      decoded = this.region.instructions.get(end)
    ) {
      steps.push([end, decoded]);
      end += decoded.length;
      if (!fallsThrough(decoded) || this.labels.has(end)) break;
    }
    const again = new Label();
    const goTo = (target: number) => (target === start ? br(again) : this.goTo(target, start));
    // What a loop reads is loaded before it, and stays in locals from one turn to the next.
    const loops = steps.some(
      ([pc, { number, immediate }]) => INSTRUCTIONS[number]!.format === "branch" && pc + immediate === start,
    );
    const known = new Set(
      loops ? steps.flatMap(([, { rs1, rs2, rs3 }]) => [rs1, rs2, rs3]).filter(Boolean) : [],
    );
    const loads = [...known].map((cell) => this.load(cell));
    const body = loop(
      again,
      this.refund(-steps.length),
      when(i32.lt(this.fuel, i32.of(0)), this.decline(start, steps.length)),
      steps.map(([pc, decoded], index) => this.step(pc, decoded, steps.length - index, known, goTo)),
      goTo(end),
    );
    return [loads, body];
  }

  /** `left` counts this instruction and the rest of its run. `known` are the registers that their locals hold. */
  private step(
    pc: number,
    decoded: Decoded,
    left: number,
    known: Set<number>,
    goTo: (target: number) => Code,
  ): Code {
    const { format, emit } = INSTRUCTIONS[decoded.number]!;
    if (!emit) return this.decline(pc, left);
    const loads: Code[] = [];
    const source = (cell: number): Code => {
      if (cell === 0) return i64.of(0);
      if (!known.has(cell)) loads.push(this.load(cell));
      known.add(cell);
      return this.register(cell);
    };
    const immediate = i64.of(decoded.immediate);
    const body = emit({
      a: source(decoded.rs1),
      b: format === "immediate" || format === "shift" ? immediate : source(decoded.rs2),
      c: source(decoded.rs3),
      immediate,
      rounding: i32.of(decoded.funct3),
      pc: i64.of(pc),
      next: i64.of(pc + decoded.length),
      origin: i64.of(this.origin),
      set: (value) => {
        const destination = this.register(decoded.rd);
        known.add(decoded.rd);
        return [destination.set(value), decoded.rd !== SINK && i64.store(state, 8 * decoded.rd, destination)];
      },
      declineIf: (condition) => when(condition, this.decline(pc, left)),
      branchIf: (condition) => when(condition, this.refund(left - 1), goTo(pc + decoded.immediate)),
      jump: (target) => [i64.store(state, PC, target), br(this.jumped)],
    });
    return [loads, body];
  }

  private goTo(target: number, from: number): Code {
    const inside = this.labels.get(target);
    if (!inside) return [i64.store(state, PC, i64.of(target)), br(this.jumped)];
    return target > from ? br(inside.label) : [this.labelIndex.set(i32.of(inside.index)), br(this.top)];
  }

  private decline(pc: number, unused: number): Code {
    return [this.refund(unused), i64.store(state, PC, i64.of(pc)), br(this.declined)];
  }

  private refund(instructions: number): Code {
    return instructions !== 0 && this.fuel.set(i32.add(this.fuel, i32.of(instructions)));
  }

  private load(cell: number): Code {
    return this.register(cell).set(i64.load(state, 8 * cell));
  }

  private register(cell: number): Local {
    if (!this.registers.has(cell)) this.registers.set(cell, this.locals.add(I64));
    return this.registers.get(cell)!;
  }
}
