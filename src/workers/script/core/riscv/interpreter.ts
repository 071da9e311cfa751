// The interpreter: one WebAssembly function, generated once for a thread, that also calls translated code.

import { INSTRUCTIONS } from "./isa/decode.ts";
import { type Instruction, type Operands, outside, SHARED_LOCALS, state } from "./isa/instruction.ts";
import {
  FUNCT3,
  IMMEDIATE,
  LABEL_BITS,
  LENGTH,
  MARK,
  NUMBER,
  RD,
  RS1,
  RS2,
  RS3,
  SLOT_BYTES,
} from "./slots.ts";
import { CODE_BYTES, CODE_START, FUEL, HOT_AFTER, LOOSE_SLOT, ORIGIN, OUTSIDE, PC, SLOTS } from "./state.ts";
import {
  assemble,
  block,
  br,
  brIf,
  type Code,
  callIndirect,
  dispatch,
  either,
  finish,
  I32,
  I64,
  Label,
  localAt,
  loop,
  when,
} from "./wasm/assemble.ts";
import { i32, i64 } from "./wasm/operators.ts";

/** Why it returned. In each case `pc` is an instruction that has not run. */
export const [OUT_OF_FUEL, DECLINED, NO_SLOT, HOT] = [0, 1, 2, 3];

/** The function takes the state, and 1 if the loose slot holds the instruction at `pc`. */
export function generateInterpreter(): Uint8Array {
  const hasLooseSlot = localAt(1);
  const locals = SHARED_LOCALS.copy();
  const [pc, offset] = [locals.add(I64), locals.add(I64)];
  const [fuel, slot, mark] = [locals.add(I32), locals.add(I32), locals.add(I32)];
  const [landed, step, done, decline] = [new Label(), new Label(), new Label(), new Label()];

  const save = [i64.store(state, PC, pc), i32.store(state, FUEL, fuel)];
  const fetch = [pc.set(i64.load(state, PC)), fuel.set(i32.load(state, FUEL))];
  const leave = (reason: number) => [save, finish(i32.of(reason))];
  const spend = fuel.set(i32.sub(fuel, i32.of(1)));
  const hasSlot = [
    offset.set(i64.sub(pc, i64.load(state, CODE_START))),
    i64.ltU(offset, i64.load(state, CODE_BYTES)),
  ];
  const findSlot = slot.set(
    i32.add(i32.load(state, SLOTS), i32.mul(i32.wrap(offset), i32.of(SLOT_BYTES / 2))),
  );
  const cell = (field: number) => i32.add(state, i32.shl(i32.load8U(slot, field), i32.of(3)));
  const immediate = i64.load32(slot, IMMEDIATE);
  const next = i64.add(pc, i64.load8U(slot, LENGTH));
  const jump = (target: Code) => [pc.set(target), spend, br(landed)];

  const operandsOf = ({ format }: Instruction): Operands => ({
    a: i64.load(cell(RS1), 0),
    b: format === "immediate" || format === "shift" ? immediate : i64.load(cell(RS2), 0),
    c: i64.load(cell(RS3), 0),
    immediate,
    rounding: i32.load8U(slot, FUNCT3),
    pc,
    next,
    origin: i64.load(state, ORIGIN),
    set: (value) => i64.store(cell(RD), 0, value),
    declineIf: (condition) => brIf(decline, condition),
    branchIf: (condition) => when(condition, jump(i64.add(pc, immediate))),
    jump,
  });
  const cases = INSTRUCTIONS.map((instruction) => ({
    label: new Label(),
    body: instruction.emit ? [instruction.emit(operandsOf(instruction)), br(done)] : br(decline),
  }));

  const entry = i32.xor(mark, i32.of(-1));
  const runTranslated = [
    save,
    mark.set(
      callIndirect(i32.shrU(entry, i32.of(LABEL_BITS)), state, i32.and(entry, i32.of(2 ** LABEL_BITS - 1))),
    ),
    fetch,
    brIf(landed, i32.isZero(mark)),
  ];
  const warm = [
    when(i32.ge(mark, i32.load(state, HOT_AFTER)), leave(HOT)),
    i32.store(slot, MARK, i32.add(mark, i32.of(1))),
  ];
  const useLooseSlot = [
    when(i32.isZero(hasLooseSlot), leave(NO_SLOT)),
    hasLooseSlot.set(i32.of(0)),
    slot.set(i32.add(state, i32.of(LOOSE_SLOT))),
  ];

  return assemble(locals, [
    fetch,
    outside.set(i64.load(state, OUTSIDE)),
    block(
      decline,
      loop(
        landed,
        when(
          hasSlot,
          findSlot,
          mark.set(i32.load(slot, MARK)),
          either(i32.lt(mark, i32.of(0)), runTranslated, warm),
        ),
        loop(
          step,
          when(i32.isZero(fuel), leave(OUT_OF_FUEL)),
          either(hasSlot, findSlot, useLooseSlot),
          block(done, dispatch(i32.load8U(slot, NUMBER), cases)),
          pc.set(next),
          spend,
          br(step),
        ),
      ),
    ),
    leave(DECLINED),
  ]);
}
