// WebAssembly's operators as functions of their operands. `i32.of`, `i64.of` and `f64.of` make constants.

import { type Code, signed, unsigned } from "./assemble.ts";

const unary =
  (opcode: number) =>
  (a: Code): Code => [a, opcode];
const binary =
  (opcode: number) =>
  (a: Code, b: Code): Code => [a, b, opcode];
const load =
  (opcode: number) =>
  (address: Code, offset: number): Code => [address, opcode, 0, unsigned(offset)];
const store =
  (opcode: number) =>
  (address: Code, offset: number, value: Code): Code => [address, value, opcode, 0, unsigned(offset)];

/** Both widths number their operators in the same order. */
function integerOperators(tests: number, sums: number) {
  return {
    isZero: unary(tests),
    eq: binary(tests + 1),
    ne: binary(tests + 2),
    lt: binary(tests + 3),
    ltU: binary(tests + 4),
    gt: binary(tests + 5),
    gtU: binary(tests + 6),
    ge: binary(tests + 9),
    geU: binary(tests + 10),
    clz: unary(sums),
    ctz: unary(sums + 1),
    popcnt: unary(sums + 2),
    add: binary(sums + 3),
    sub: binary(sums + 4),
    mul: binary(sums + 5),
    div: binary(sums + 6),
    divU: binary(sums + 7),
    rem: binary(sums + 8),
    remU: binary(sums + 9),
    and: binary(sums + 10),
    or: binary(sums + 11),
    xor: binary(sums + 12),
    shl: binary(sums + 13),
    shr: binary(sums + 14),
    shrU: binary(sums + 15),
    rotl: binary(sums + 16),
    rotr: binary(sums + 17),
  };
}

export const i32 = {
  ...integerOperators(0x45, 0x67),
  of: (value: number): Code => [0x41, signed(value | 0)],
  wrap: unary(0xa7),
  load: load(0x28),
  load8U: load(0x2d),
  store: store(0x36),
};

export const i64 = {
  ...integerOperators(0x50, 0x79),
  of: (value: number | bigint): Code => [0x42, signed(value)],
  widen: unary(0xac),
  widenU: unary(0xad),
  extend8: unary(0xc2),
  extend16: unary(0xc3),
  extend32: unary(0xc4),
  truncate: unary(0xb0),
  truncateU: unary(0xb1),
  bitsOf: unary(0xbd),
  load: load(0x29),
  load8: load(0x30),
  load8U: load(0x31),
  load16: load(0x32),
  load16U: load(0x33),
  load32: load(0x34),
  load32U: load(0x35),
  store: store(0x37),
  store8: store(0x3c),
  store16: store(0x3d),
  store32: store(0x3e),
};

export const f64 = {
  of: (value: number): Code => [0x44, [...new Uint8Array(Float64Array.of(value).buffer)]],
  eq: binary(0x61),
  ne: binary(0x62),
  lt: binary(0x63),
  gt: binary(0x64),
  le: binary(0x65),
  ge: binary(0x66),
  abs: unary(0x99),
  neg: unary(0x9a),
  ceil: unary(0x9b),
  floor: unary(0x9c),
  trunc: unary(0x9d),
  nearest: unary(0x9e),
  sqrt: unary(0x9f),
  add: binary(0xa0),
  sub: binary(0xa1),
  mul: binary(0xa2),
  div: binary(0xa3),
  min: binary(0xa4),
  max: binary(0xa5),
  copysign: binary(0xa6),
  convert: unary(0xb9),
  fromBits: unary(0xbf),
  /** From the bits of a single, as an `i32`, and back to them. */
  fromSingleBits: (bits: Code): Code => [bits, 0xbe, 0xbb],
  toSingleBits: (value: Code): Code => [value, 0xb6, 0xbc],
};
