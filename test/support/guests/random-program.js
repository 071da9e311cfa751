// A seeded program of random instructions that writes out every result and flag. It goes round several times with
// new operands, so that each instruction is interpreted first and translated later.

import { decode, INSTRUCTIONS } from "../../../src/workers/script/core/riscv/isa/decode.ts";
import { seededRandom } from "../random.js";
import {
  addi,
  branch,
  buildElf,
  CODE,
  csrrs,
  csrrw,
  DATA,
  fld,
  fsd,
  jalr,
  ld,
  li,
  sd,
  sub,
  syscall,
} from "./elf.js";

const [SP, BASE, TEMPORARY, OPERANDS, LOG, ROUNDS_LEFT] = [2, 8, 28, 29, 30, 31];
const FREE = [...Array(28).keys()].filter((register) => register !== SP && register !== BASE);
const [SCRATCH_BYTES, FCSR, SINK, BOX] = [8192, 3, 64, 0xffffffffn << 32n];
const SET_BIT_31 = 0x29f0_1013;
const LEFT_OUT = /^(undecoded|jalr?|fence.*|call|csr)$/;
export const COVERED = INSTRUCTIONS.filter(({ name, format }) => format !== "none" && !LEFT_OUT.test(name));

const INTEGERS = [
  0n,
  1n,
  2n,
  31n,
  32n,
  63n,
  64n,
  0x80n,
  0x8000n,
  1n << 24n,
  1n << 31n,
  1n << 32n,
  1n << 53n,
  1n << 63n,
];
const FLOATS = [
  0,
  1,
  0.5,
  1.5,
  2.5,
  3,
  0.1,
  2 ** 31,
  2 ** 32,
  2 ** 63,
  2 ** 64,
  2 ** 52,
  Infinity,
  Number.NaN,
];
const ENDS = {
  4: [2 ** -149, 2 ** -126, 2 ** -63, 2 ** 127, 3.4028234e38],
  8: [5e-324, 2 ** -1022, 2 ** -511, 2 ** -400, 2 ** 1000, Number.MAX_VALUE, 2 ** -126, 2 ** 128],
};

const bitsOf = (value, size) =>
  size === 8
    ? new BigUint64Array(Float64Array.of(value).buffer)[0]
    : BigInt(new Uint32Array(Float32Array.of(value).buffer)[0]);

function operandMaker(random) {
  const pick = (list) => list[random(list.length)];
  const noise = () => [0, 0, 0, 0].reduce((sum) => (sum << 16n) | BigInt(random(65536)), 0n);
  const nudge = () => BigInt(pick([0, 0, 1, -1]));
  const sign = () => pick([1, -1]);
  const ordinary = () => sign() * (Number(noise() >> BigInt(random(60))) + 1) * 2 ** (random(24) - 60);
  const integer = () =>
    (random(2) ? noise() >> BigInt(random(2) * random(64)) : pick(INTEGERS) + nudge()) * BigInt(sign());
  const float = (size, value) => {
    if (value === undefined && random(12) === 0) return noise() | (size === 4 && random(4) ? BOX : 0n);
    const chosen =
      value ?? pick([ordinary, ordinary, () => sign() * pick(FLOATS), () => sign() * pick(ENDS[size])])();
    return BigInt.asUintN(8 * size, bitsOf(chosen, size) + nudge()) | (size === 4 ? BOX : 0n);
  };
  return ({ name }, sources) => {
    const size = /^f[lsm]\w*$|\.s$|\.x\.w$/.test(name.replace(/^(fcvt)\.\w+\.(\w)$/, "$1.$2")) ? 4 : 8;
    // Sums that nearly cancel are where a fused multiply-add shows its last bits.
    const [a, b] = [ordinary(), ordinary()].map(size === 4 ? Math.fround : Number);
    const related =
      sources.length === 3 && random(2)
        ? [a, b, sign() * a * b * pick([1, 1, 2 ** 24, 2 ** 53, 2 ** -53])]
        : [];
    const values = sources.map((cell, index) => (cell >= 32 ? float(size, related[index]) : integer()));
    if (values.length === 2 && random(8) === 0) values[1] = values[0];
    return [...values, BigInt((pick([0, 0, 0, 0, 1, 2, 3, 4]) << 5) | pick([1, 1, 1, 0, random(32)]))];
  };
}

function wholeInstruction(random) {
  const { match, mask, access, floats, format, name } = COVERED[random(COVERED.length)];
  const register = () => FREE[random(FREE.length)];
  const rounding = floats && !access ? [7, 7, 7, 0, 1, 2, 3, 4][random(8)] : 0;
  if (format === "branch") return branch((match >> 12) & 7, register(), register(), 8);
  const fields =
    (register() << 7) |
    (rounding << 12) |
    ((access ? BASE : register()) << 15) |
    (register() << 20) |
    (random(128) << 25);
  // Rounding modes 5 to 7 in `frm` would end the program.
  return match | (fields & ~mask & (name.startsWith("csr") && match >> 20 !== 1 ? ~(31 << 15) : -1));
}

function compressedInstruction(random) {
  for (;;) {
    const bits = (random(0x4000) << 2) | random(3);
    try {
      const { number, rd, rs1 } = decode(bits);
      const instruction = INSTRUCTIONS[number];
      const isSafe = instruction.access ? rs1 === SP || rs1 === BASE : instruction.format !== "branch";
      if (COVERED.includes(instruction) && isSafe && (rd >= 32 || FREE.includes(rd))) return bits;
    } catch {}
  }
}

/** `steps` says which instruction made each 16 bytes of a round's output. */
export function randomProgram(seed, { length = 400, rounds = 12 } = {}) {
  const random = seededRandom(seed);
  const operandsFor = operandMaker(random);
  const steps = Array.from({ length }, () => {
    const bits = random(6) ? wholeInstruction(random) : compressedInstruction(random);
    const { number, rd, rs1, rs2, rs3 } = decode(bits);
    const sources = random(8)
      ? [rs1, rs2, rs3].filter((cell) => cell >= 32 || (cell > 0 && FREE.includes(cell)))
      : [];
    return { bits, instruction: INSTRUCTIONS[number], rd, sources };
  });
  const operands = Array.from({ length: rounds }, () =>
    steps.map((step) => operandsFor(step.instruction, step.sources)),
  ).flat(2);
  const scratch = Array.from(
    { length: SCRATCH_BYTES / 8 },
    () => BigInt(random(2 ** 30)) * 0x1234_5678_9abcn,
  );
  const data = new Uint8Array(BigUint64Array.from([...scratch, ...operands]).buffer);
  const logBytes = 16 * length * rounds;

  const setUp = [
    FREE.map((register) => addi(register, 0, register)),
    li(SP, DATA + 1024),
    li(BASE, DATA + 4096),
    li(OPERANDS, DATA + SCRATCH_BYTES),
    li(LOG, DATA + data.length),
    addi(ROUNDS_LEFT, 0, rounds),
  ].flat();
  const body = steps.flatMap(({ bits, instruction, rd, sources }) => [
    ...sources.map((cell, index) => (cell >= 32 ? fld : ld)(cell % 32, OPERANDS, 8 * index)),
    ld(TEMPORARY, OPERANDS, 8 * sources.length),
    csrrw(0, TEMPORARY, FCSR),
    addi(OPERANDS, OPERANDS, 8 * sources.length + 8),
    // Whether a reservation outlasts other stores is left to the processor, so each `sc` has a fresh one.
    ...(instruction.name.startsWith("sc.") ? [(bits & 0x000f_f07f) | (2 << 27)] : []),
    // qemu 7 counts past bit 31 where the low half is zero.
    ...(instruction.name === "ctzw" ? [(bits & 0xf8000) | ((bits >> 8) & 0xf80) | SET_BIT_31] : []),
    bits,
    instruction.format === "branch"
      ? sd(LOG, LOG, 0)
      : rd === SINK
        ? sd(0, LOG, 0)
        : (rd >= 32 ? fsd : sd)(rd % 32, LOG, 0),
    csrrs(TEMPORARY, 0, FCSR),
    sd(TEMPORARY, LOG, 8),
    addi(LOG, LOG, 16),
  ]);
  const again = [
    addi(ROUNDS_LEFT, ROUNDS_LEFT, -1),
    branch(0, ROUNDS_LEFT, 0, 16),
    ...li(TEMPORARY, CODE + 4 * setUp.length),
    jalr(0, TEMPORARY, 0),
  ];
  const write = (from, size) => [addi(10, 0, 1), ...li(11, from), ...li(12, size), ...syscall(64)];
  const finish = [
    ...write(DATA + data.length, logBytes),
    ...write(DATA, SCRATCH_BYTES),
    sub(10, 0, 0),
    ...syscall(93),
  ];
  return { steps, elf: buildElf({ code: [...setUp, ...body, ...again, ...finish], data, zeroed: logBytes }) };
}
