// A decoded instruction as the interpreter reads it. A program's code has one slot for each two bytes.

import type { Decoded } from "./isa/decode.ts";

export const SLOT_BYTES = 16;
export const [NUMBER, RD, RS1, RS2, RS3, FUNCT3, LENGTH] = [0, 1, 2, 3, 4, 5, 6];
export const IMMEDIATE = 8;
/** How often a jump came here. Once it is translated: `~(function << LABEL_BITS | label)`, which is negative. */
export const MARK = 12;
export const LABEL_BITS = 8;

export function writeSlot(view: DataView, slot: number, decoded: Decoded): void {
  view.setUint8(slot + NUMBER, decoded.number);
  view.setUint8(slot + RD, decoded.rd);
  view.setUint8(slot + RS1, decoded.rs1);
  view.setUint8(slot + RS2, decoded.rs2);
  view.setUint8(slot + RS3, decoded.rs3);
  view.setUint8(slot + FUNCT3, decoded.funct3);
  view.setUint8(slot + LENGTH, decoded.length);
  view.setInt32(slot + IMMEDIATE, decoded.immediate, true);
}

export function readSlot(view: DataView, slot: number): Decoded {
  return {
    number: view.getUint8(slot + NUMBER),
    rd: view.getUint8(slot + RD),
    rs1: view.getUint8(slot + RS1),
    rs2: view.getUint8(slot + RS2),
    rs3: view.getUint8(slot + RS3),
    funct3: view.getUint8(slot + FUNCT3),
    length: view.getUint8(slot + LENGTH),
    immediate: view.getInt32(slot + IMMEDIATE, true),
  };
}
