// F and D, where WebAssembly gives the right bits and no flag can change. Flags only ever rise, so once "inexact"
// is up, that is nearly always. Every other case is declined, and `exact-float.ts` works it out in whole numbers.
// Singles are computed as doubles: with so many bits to spare, rounding twice gives the same as rounding once.

import { FCSR } from "../state.ts";
import { type Code, choose, type Local, when } from "../wasm/assemble.ts";
import { f64, i32, i64 } from "../wasm/operators.ts";
import { boxed } from "./access.ts";
import { fusedSum } from "./fused.ts";
import { at, encoding, floatLocal, type Instruction, type Operands, state, t0 } from "./instruction.ts";
import { lowHalf, type Operator } from "./integer.ts";
import { DOWN, DYNAMIC, INEXACT, NEAREST_AWAY, NEAREST_EVEN, TOWARD_ZERO, UP } from "./soft-float.ts";

const OP_FP = 0x53;
const [x, y, z, result] = [floatLocal(), floatLocal(), floatLocal(), floatLocal()];
const status = i32.load(state, FCSR);

const modeOf = (it: Operands) =>
  choose(i32.eq(it.rounding, i32.of(DYNAMIC)), i32.shrU(status, i32.of(5)), it.rounding);
const isNeverInexact = i32.isZero(i32.and(status, i32.of(INEXACT)));
const needPlainRounding = (it: Operands) => it.declineIf(i32.or(modeOf(it), isNeverInexact));
const needValidMode = (it: Operands) => it.declineIf(i32.gtU(modeOf(it), i32.of(NEAREST_AWAY)));
const need = (it: Operands, condition: Code) => it.declineIf(i32.isZero(condition));
const isZero = (value: Code) => f64.eq(value, f64.of(0));

interface Proofs {
  /** For what can underflow: when a result too small to be normal is safe all the same. */
  isTinyExact?: Code;
  /** When the double lost nothing, so that a guest whose sums are all exact is not left to the host. */
  isExact?: Code | undefined;
}

const isSumOf = (sum: Code, a: Code, b: Code) =>
  i32.and(f64.eq(f64.sub(sum, a), b), f64.eq(f64.sub(sum, b), a));

function take(it: Operands, isSingle: boolean, into: Local, bits: Code): Code {
  return isSingle
    ? [needBoxed(it, bits), into.set(f64.fromSingleBits(i32.wrap(bits)))]
    : into.set(f64.fromBits(bits));
}

function needBoxed(it: Operands, bits: Code): Code {
  return it.declineIf(i64.ltU(bits, i64.of(-1n << 32n)));
}

/** `x` as a whole number, in the mode that `at` holds. */
function wholeNumber(): Code {
  const JUST_UNDER_HALF = 0.49999999999999994;
  const ways: [number, Code][] = [
    [TOWARD_ZERO, f64.trunc(x)],
    [NEAREST_EVEN, f64.nearest(x)],
    [DOWN, f64.floor(x)],
    [UP, f64.ceil(x)],
    [NEAREST_AWAY, f64.trunc(f64.add(x, f64.copysign(f64.of(JUST_UNDER_HALF), x)))],
  ];
  return ways.map(([mode, value]) => when(i32.eq(at, i32.of(mode)), result.set(value)));
}

function instructionsFor(suffix: "s" | "d"): Instruction[] {
  const isSingle = suffix === "s";
  const fmt = isSingle ? 0 : 1;
  const isInRange = f64.lt(f64.abs(result), f64.of(isSingle ? 3.4e38 : Number.POSITIVE_INFINITY));
  const isNormal = f64.gt(f64.abs(result), f64.of(isSingle ? 2 ** -125 : 2 ** -1021));
  const give = (it: Operands, value: Code) =>
    it.set(isSingle ? boxed(i64.widenU(f64.toSingleBits(value))) : i64.bitsOf(value));
  const takeTwo = (it: Operands) => [take(it, isSingle, x, it.a), take(it, isSingle, y, it.b)];
  const needNumbers = (it: Operands) => [takeTwo(it), need(it, i32.and(f64.eq(x, x), f64.eq(y, y)))];

  const fitsFormat = isSingle ? f64.eq(f64.fromSingleBits(f64.toSingleBits(result)), result) : i32.of(1);

  const rounded = (it: Operands, value: Code, { isTinyExact, isExact }: Proofs = {}) => [
    it.declineIf(modeOf(it)),
    result.set(value),
    when(isNeverInexact, need(it, isExact === undefined ? i32.of(0) : i32.and(isExact, fitsFormat))),
    need(it, isTinyExact === undefined ? isInRange : i32.and(isInRange, i32.or(isNormal, isTinyExact))),
    give(it, result),
  ];

  type Emit = (it: Operands) => Code;
  const binary = (
    name: string,
    funct5: number,
    funct3: number | undefined,
    floats: string,
    emit: Emit,
  ): Instruction => ({
    name: `${name}.${suffix}`,
    format: "register",
    ...encoding(OP_FP, funct3, (funct5 << 2) | fmt),
    floats,
    emit,
  });
  const unary = (
    name: string,
    funct5: number,
    funct3: number | undefined,
    rs2: number,
    floats: string,
    emit?: Emit,
  ): Instruction => ({
    name,
    format: "unary",
    ...encoding(OP_FP, funct3, (funct5 << 2) | fmt, rs2),
    floats,
    ...(emit && { emit }),
  });

  const arithmetic = (name: string, funct5: number, operator: Operator, proofs: Proofs) =>
    binary(name, funct5, undefined, "dab", (it) => [takeTwo(it), rounded(it, operator(x, y), proofs)]);
  const extreme = (name: string, funct3: number, operator: Operator) =>
    binary(name, 0x05, funct3, "dab", (it) => [needNumbers(it), give(it, operator(x, y))]);
  const comparison = (name: string, funct3: number, test: Operator) =>
    binary(name, 0x14, funct3, "ab", (it) => [needNumbers(it), it.set(i64.widenU(test(x, y)))]);
  /** `flip` has the sign bit set where the sign of `a` must change. */
  const signInjection = (name: string, funct3: number, flip: Operator) =>
    binary(name, 0x04, funct3, "dab", (it) => [
      isSingle && needBoxed(it, i64.and(it.a, it.b)),
      it.set(i64.xor(it.a, i64.and(flip(it.a, it.b), i64.of(isSingle ? 1n << 31n : 1n << 63n)))),
    ]);

  const fused = (
    name: string,
    opcode: number,
    negateProduct: boolean,
    negateAddend: boolean,
  ): Instruction => ({
    name: `${name}.${suffix}`,
    format: "fused",
    match: opcode | (fmt << 25),
    mask: 0x0600_007f,
    floats: "dabc",
    emit: (it) => [
      takeTwo(it),
      take(it, isSingle, z, it.c),
      negateProduct && x.set(f64.neg(x)),
      negateAddend && z.set(f64.neg(z)),
      rounded(it, fusedSum(it, isSingle, x, y, z), { isTinyExact: isZero(result) }),
    ],
  });

  function conversions(integer: string, rs2: number): Instruction[] {
    const [isUnsigned, isWord] = [rs2 % 2 === 1, rs2 < 2];
    const range = 2 ** (isWord ? 32 : 64);
    const least = isUnsigned ? 0 : -range / 2;
    const whole = (isUnsigned ? i64.truncateU : i64.truncate)(result);
    const fromRegister = (bits: Code) => (!isWord ? bits : isUnsigned ? lowHalf(bits) : i64.extend32(bits));
    const fits = (bits: number) =>
      isUnsigned
        ? i64.ltU(t0, i64.of(2 ** bits))
        : i64.ltU(i64.add(t0, i64.of(2 ** bits)), i64.of(2 ** (bits + 1)));
    return [
      unary(`fcvt.${integer}.${suffix}`, 0x18, undefined, rs2, "a", (it) => [
        take(it, isSingle, x, it.a),
        needValidMode(it),
        at.set(modeOf(it)),
        wholeNumber(),
        need(it, i32.and(f64.ge(result, f64.of(least)), f64.lt(result, f64.of(least + range)))),
        i32.store(state, FCSR, i32.or(status, f64.ne(result, x))),
        it.set(isWord ? i64.extend32(whole) : whole),
      ]),
      unary(`fcvt.${suffix}.${integer}`, 0x1a, undefined, rs2, "d", (it) => [
        t0.set(fromRegister(it.a)),
        needValidMode(it),
        // A larger number rounds on its way to a double, and would round again on its way to a single.
        (isSingle || isUnsigned) && need(it, fits(isSingle ? 53 : 62)),
        when(i32.isZero(fits(isSingle ? 24 : 53)), needPlainRounding(it)),
        give(it, f64.convert(t0)),
      ]),
    ];
  }

  const mover = isSingle ? "w" : "d";
  return [
    arithmetic("fadd", 0, f64.add, { isExact: isSumOf(result, x, y) }),
    arithmetic("fsub", 1, f64.sub, { isExact: isSumOf(result, x, f64.neg(y)) }),
    arithmetic("fmul", 2, f64.mul, {
      isTinyExact: i32.or(isZero(x), isZero(y)),
      isExact: isSingle ? i32.of(1) : undefined,
    }),
    arithmetic("fdiv", 3, f64.div, { isTinyExact: isZero(x) }),
    unary(`fsqrt.${suffix}`, 0x0b, undefined, 0, "da", (it) => [
      take(it, isSingle, x, it.a),
      rounded(it, f64.sqrt(x)),
    ]),
    fused("fmadd", 0x43, false, false),
    fused("fmsub", 0x47, false, true),
    fused("fnmsub", 0x4b, true, false),
    fused("fnmadd", 0x4f, true, true),
    signInjection("fsgnj", 0, i64.xor),
    signInjection("fsgnjn", 1, (a, b) => i64.xor(i64.xor(a, b), i64.of(-1))),
    signInjection("fsgnjx", 2, (_, b) => b),
    extreme("fmin", 0, f64.min),
    extreme("fmax", 1, f64.max),
    comparison("fle", 0, f64.le),
    comparison("flt", 1, f64.lt),
    comparison("feq", 2, f64.eq),
    ...["w", "wu", "l", "lu"].flatMap(conversions),
    isSingle
      ? unary("fcvt.s.d", 0x08, undefined, 1, "da", (it) => [
          take(it, false, x, it.a),
          rounded(it, x, { isTinyExact: isZero(x), isExact: i32.of(1) }),
        ])
      : unary("fcvt.d.s", 0x08, undefined, 0, "da", (it) => [
          take(it, true, x, it.a),
          needValidMode(it),
          need(it, f64.eq(x, x)),
          give(it, x),
        ]),
    unary(`fmv.x.${mover}`, 0x1c, 0, 0, "a", (it) => it.set(isSingle ? i64.extend32(it.a) : it.a)),
    unary(`fmv.${mover}.x`, 0x1e, 0, 0, "d", (it) => it.set(isSingle ? boxed(it.a) : it.a)),
    unary(`fclass.${suffix}`, 0x1c, 1, 0, "a"),
  ];
}

export const FLOAT: Instruction[] = [...instructionsFor("s"), ...instructionsFor("d")];
