// The processor against two judges that are not Skein's: the riscv-tests, and qemu.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { Machine, Program } from "../../src/workers/script/core/riscv/index.ts";
import { addi, buildElf, CODE, DATA, jalr, li, RET, SPIN, STOP, sw, syscall } from "../support/guests/elf.js";
import { COVERED, randomProgram } from "../support/guests/random-program.js";
import { compile, hasTools, NO_TOOLS, underQemu } from "../support/guests/toolchain.js";

const SAMPLES = `${process.env.SKEIN_SAMPLES ?? "../shared/samples"}/riscv/riscv-tests`;
const [INTERPRETED, TRANSLATED] = [2 ** 31 - 1, 1];
const SEEDS = Number(process.env.SKEIN_RISCV_SEEDS ?? 8);

function start(program, options) {
  const chunks = [];
  const machine = new Machine(program, {
    maxInstructions: 1e9,
    onOutput: (bytes) => chunks.push(bytes),
    ...options,
  });
  onTestFinished(() => machine.dispose());
  return Object.assign(machine, { output: () => Buffer.concat(chunks) });
}

/** The second machine finds the code decoded, and so translates it in large regions. */
function runBothWays(elf) {
  const program = new Program(elf);
  return [INTERPRETED, TRANSLATED].map((translateAfter) => {
    const machine = start(program, { translateAfter });
    expect([machine.run(), machine.fault]).toEqual(["exited", undefined]);
    return machine;
  });
}

test("passes the user-level riscv-tests", ({ skip }) => {
  skip(!existsSync(SAMPLES), `there are no samples in ${SAMPLES}`);
  const names = readdirSync(SAMPLES);
  const failed = names.filter((name) =>
    runBothWays(readFileSync(`${SAMPLES}/${name}`)).some(({ exitCode }) => exitCode !== 0),
  );
  expect([names.length, failed]).toEqual([107, []]);
});

describe("beside qemu", () => {
  test("random instructions give the same results and flags", async ({ skip }) => {
    skip(!hasTools, NO_TOOLS);
    const seen = new Set();
    for (let seed = 0; seed < SEEDS; seed++) {
      const { elf, steps } = randomProgram(seed);
      const expected = await underQemu(elf);
      expect(expected.exitCode).toBe(0);
      for (const machine of runBothWays(elf)) {
        const found = machine.output();
        const at = 16 * Math.floor(expected.output.findIndex((byte, index) => byte !== found[index]) / 16);
        const { instruction, bits } = steps.at((at / 16) % steps.length);
        const cell = (output) => (at < 0 ? output.length : output.toString("hex", at, at + 16));
        expect(cell(found), `seed ${seed}, ${instruction.name} (${(bits >>> 0).toString(16)})`).toBe(
          cell(expected.output),
        );
      }
      for (const { instruction } of steps) seen.add(instruction);
    }
    expect(seen.size).toBe(COVERED.length);
  });

  test.for([
    ["library.c", "-O0", "rv64gc"],
    ["library.c", "-O2", "rv64gc_zba_zbb_zbc_zbs"],
    ["library.cpp", "-O0", "rv64gc"],
    ["library.cpp", "-O2", "rv64gc_zba_zbb_zbc_zbs"],
  ])("%s at %s for %s prints the same", async ([name, level, extensions], { skip }) => {
    skip(!hasTools, NO_TOOLS);
    const elf = await compile(`test/support/guests/${name}`, [level, `-march=${extensions}`, "-lm"]);
    const expected = await underQemu(elf);
    const machine = start(new Program(elf));
    machine.run();
    expect(expected.output.length).toBeGreaterThan(200);
    expect([`${machine.output()}`, machine.exitCode]).toEqual([`${expected.output}`, expected.exitCode]);
  });
});

test("a run that is paused, saved and restored at any instruction ends as one that is not", () => {
  const program = new Program(randomProgram(99, { length: 60, rounds: 20 }).elf);
  const whole = start(program, { translateAfter: INTERPRETED });
  whole.run();
  for (const budget of [3, 37, 1001]) {
    const pair = [INTERPRETED, 15].map((translateAfter) => start(program, { translateAfter }));
    let turn = 0;
    for (let step = 1; pair[turn].run(budget) === "paused"; step++) {
      if (step % Math.ceil(300 / budget)) continue;
      pair[1 - turn].restore(pair[turn].snapshot());
      turn = 1 - turn;
    }
    expect(Buffer.compare(pair[turn].snapshot(), whole.snapshot())).toBe(0);
  }
});

test("a budget is exact, whether the code is translated or not", () => {
  const program = new Program(
    buildElf({ code: [...Array(9).fill(addi(10, 10, 1)), SPIN | (-36 << 20) | 0x1ff000] }),
  );
  for (const translateAfter of [INTERPRETED, TRANSLATED]) {
    const machine = start(program, { translateAfter });
    for (const budget of [1, 500_003, 7, 1_000_004]) expect(machine.run(budget)).toBe("paused");
    expect([machine.instructions, machine.registers.getInt32(10)]).toEqual([1_500_015, 1_350_014]);
  }
});

test("code that a guest writes is its own, and code in its data runs", () => {
  // The call goes to a function that sets a0, which the guest first rewrites if a1 is set.
  const patch = [...li(5, CODE + 4096), ...li(6, addi(10, 0, 2)), sw(6, 5, 0)];
  const call = [...li(5, CODE + 4096), jalr(1, 5, 0), ...syscall(93)];
  const inData = [...li(5, DATA), jalr(1, 5, 0), STOP];
  const code = [...call, ...patch, ...call, ...inData];
  const padded = [...code, ...Array(1024 - code.length).fill(SPIN), addi(10, 0, 1), RET];
  const data = new Uint8Array(Int32Array.of(addi(10, 0, 3), RET).buffer);
  const program = new Program(buildElf({ code: padded, data, functions: { tohost: 0 } }));
  const [plain, patched] = [0, 1].map(() => start(program, { translateAfter: TRANSLATED }));
  const resultFrom = (machine, index) => {
    machine.beginCall(CODE + 4 * index);
    machine.run();
    return machine.registers.getInt32(10);
  };
  expect([0, 0, 0].map(() => resultFrom(plain, 0))).toEqual([1, 1, 1]);
  expect([resultFrom(patched, call.length), resultFrom(patched, 0), resultFrom(plain, 0)]).toEqual([2, 2, 1]);
  expect(resultFrom(plain, code.length - inData.length)).toBe(3);
});
