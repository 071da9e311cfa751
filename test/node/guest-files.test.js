// ELF files, snapshots and `skein guest`. None of this needs a compiler.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parseValue } from "../../src/cli/guest/json-values.ts";
import { crc32 } from "../../src/shared/crc32.ts";
import { theArena } from "../../src/workers/script/core/riscv/arena.ts";
import { readProgram } from "../../src/workers/script/guests-local/index.ts";
import { SMALL, spawnEel } from "../support/guests/eels.js";
import { addi, buildElf, DATA, li, RET, SPIN, sd, sub, sw, syscall } from "../support/guests/elf.js";
import { BARE, compile, hasTools, NO_TOOLS } from "../support/guests/toolchain.js";
import { seededRandom } from "../support/random.js";
import { runSkein, temporaryFolder } from "./support/processes.ts";

const SAMPLES = `${process.env.SKEIN_SAMPLES ?? "../shared/samples"}/riscv/godot`;
const EEL = new Uint8Array(readFileSync("examples/swarm/eels/eel.elf"));

const START = [
  addi(10, 0, 1),
  ...li(11, DATA),
  addi(12, 0, 3),
  ...syscall(64),
  addi(10, 0, 5),
  ...syscall(93),
];
const MINUS = [sub(11, 11, 12), addi(5, 0, 2), sw(5, 10, 0), sd(11, 10, 8), RET];
/** Prints, exits with 5, and has `minus(a, b)` and `spin()`. */
const SUMS = buildElf({
  code: [...START, ...MINUS, SPIN],
  data: new TextEncoder().encode("hi\n"),
  functions: { minus: START.length, spin: START.length + MINUS.length },
});

const changed = (bytes, at, ...values) =>
  Object.assign(bytes.slice(), Object.fromEntries(values.map((value, index) => [at + index, value])));

describe("an ELF file", () => {
  test.for([
    ["is empty", new Uint8Array(0)],
    ["is not an ELF file", new TextEncoder().encode("<!doctype html>")],
    ["is cut short", EEL.subarray(0, 40)],
    ["is cut short", EEL.subarray(0, EEL.length - 1)],
    ["is for another processor (x86-64)", changed(EEL, 18, 62)],
    ["is for another processor (32-bit RISC-V)", changed(EEL, 4, 1)],
    ["is not a linked program", changed(EEL, 16, 1)],
  ])("that %s says so", ([problem, bytes]) => {
    expect(() => readProgram(bytes, "eel.elf")).toThrow(`eel.elf ${problem}`);
  });

  test("that is dynamically linked says so", async ({ skip }) => {
    skip(!hasTools, NO_TOOLS);
    const bytes = await compile("test/support/guests/library.c", ["-lm"], []);
    expect(() => readProgram(bytes)).toThrow("is dynamically linked");
  });

  test("whose symbols all share one long name is refused", () => {
    const functions = Object.fromEntries(
      ["f".repeat(1000), ...Array(40_000).keys()].map((name) => [`_${name}`, 0]),
    );
    const bytes = buildElf({ code: [SPIN], functions });
    const view = new DataView(bytes.buffer);
    const symbolsAt = view.getUint32(view.getUint32(40, true) + 2 * 64 + 24, true);
    for (let row = 1; row <= 40_000; row++) view.setUint32(symbolsAt + 24 * row, 1, true);
    expect(() => readProgram(bytes)).toThrow("over 32 MiB of symbol names");
  });

  test("cannot put a terminal's control codes in the advice about its names", () => {
    const guest = readProgram(buildElf({ code: syscall(93), functions: { "\x1b[2J": 0, plain: 0 } })).spawn();
    expect(() => guest.call("other")).toThrow('Use one of "plain".');
  });

  test("leaves its room to the next that is about as large", () => {
    const arena = theArena();
    const block = arena.allocate(1_000_000);
    arena.free(block, 1_000_000);
    expect(arena.allocate(1_010_000)).toBe(block);
  });

  test("with any bytes changed is refused, faults or runs", () => {
    const random = seededRandom(3);
    const ends = new Set();
    for (let round = 0; round < 1500; round++) {
      let guest;
      try {
        const place = [random(300), random(EEL.length), EEL.length - 1 - random(900)][round % 3];
        guest = readProgram(changed(EEL, Math.min(place, EEL.length - 2), random(256), random(256))).spawn({
          ...SMALL,
          seed: 1,
          maxInstructions: 1e5,
          properties: { follows: "" },
        });
        guest.call("_ready");
        ends.add(guest.call("_physics_process", 0.5) ?? "ran");
      } catch (error) {
        expect(error.name, error.stack).toBe("SkeinError");
        ends.add(error.code);
      }
      guest?.dispose();
    }
    expect([...ends]).toEqual(expect.arrayContaining(["ran", "bad-file", "guest-faulted"]));
  });

  test("the swarm's eel is what its source builds", async ({ skip }) => {
    skip(!hasTools, NO_TOOLS);
    const built = await compile("examples/swarm/eels/eel.c", ["-O2", ...BARE]);
    const [kept, fresh] = [EEL, built].map((bytes) => spawnEel(bytes));
    for (const eel of [kept, fresh]) eel.swim(100);
    for (const axis of "xyz")
      expect(fresh.ring.node.position[axis]).toBeCloseTo(kept.ring.node.position[axis], 2);
    expect(Math.hypot(...Object.values(kept.ring.node.position))).toBeGreaterThan(5);
  });
});

describe("a snapshot", () => {
  test("takes an eel back, and it swims the same way again", () => {
    const { head, ring, swim } = spawnEel(EEL);
    swim(50);
    const saved = [head.snapshot(), ring.snapshot()];
    const later = swim(400);
    const other = spawnEel(EEL, { translateAfter: 2 ** 31 - 1 });
    other.head.restore(saved[0]);
    other.ring.restore(saved[1]);
    expect(other.swim(400)).toEqual(later);
    expect(other.swim(1)).not.toEqual(later);
  });

  test("of version 1, taken in the middle of a call, still finishes it", () => {
    const guest = readProgram(readFileSync("test/fixtures/guest-v1.elf")).spawn({ ...SMALL, seed: 1 });
    guest.restore(readFileSync("test/fixtures/guest-v1.snapshot"));
    expect([guest.isBusy, guest.run(), guest.result.length]).toEqual([true, true, 4]);
    expect([guest.call("recall"), guest.call("halve", 3), guest.node.lives]).toEqual([
      { kept: [1, 2.5, "three", { x: 4, y: 5 }] },
      1.5,
      3n,
    ]);
  });

  test("that is damaged, newer or another's is refused, and changes nothing", () => {
    const { head } = spawnEel(EEL);
    const snapshot = head.snapshot();
    expect(() => head.restore(snapshot.subarray(0, 900))).toThrow("is damaged");
    expect(() => head.restore(EEL)).toThrow("not a guest's snapshot");
    expect(() => head.restore(changed(snapshot, 8, 2))).toThrow(
      expect.objectContaining({ code: "unknown-version" }),
    );
    expect(() => head.restore(readProgram(SUMS).spawn(SMALL).snapshot())).toThrow("another program");
    expect(head.snapshot()).toEqual(snapshot);
  });

  test("that was forged to pass its check reaches no other guest", () => {
    const random = seededRandom(4);
    const [{ head }, { head: neighbour }] = [spawnEel(EEL, { maxInstructions: 1e5 }), spawnEel(EEL)];
    const [snapshot, before] = [head.snapshot(), neighbour.checksum()];
    let accepted = 0;
    for (let round = 0; round < 2000; round++) {
      const forged = changed(snapshot, 16 + random(1100), random(2) ? random(256) : 48 + random(10));
      new DataView(forged.buffer).setInt32(12, crc32(forged.subarray(16)), true);
      try {
        head.restore(forged);
        accepted++;
        head.call("_physics_process", 0.5);
      } catch (error) {
        expect(error.name, error.stack).toBe("SkeinError");
      }
    }
    expect([accepted > 100, accepted < 1900, neighbour.checksum()]).toEqual([true, true, before]);
  });
});

test("prebuilt godot-sandbox guests start and answer calls", ({ skip }) => {
  skip(!existsSync(SAMPLES), `there are no samples in ${SAMPLES}`);
  const call = (name, ...values) =>
    readProgram(readFileSync(`${SAMPLES}/${name}.elf`))
      .spawn()
      .call(...values);
  expect(JSON.parse(call("json_diff", "generate_json_diff", '{"a":1}', '{"a":2}'))).toEqual([
    { op: "replace", path: "/a", value: 2 },
  ]);
  expect([
    call("hello_world", "fibonacci", 20),
    call("zig", "add", 2, 3),
    call("rust", "public_function"),
  ]).toEqual([6765, 5, 3.14]);
  expect(() => call("player", "_physics_process", 0.1)).toThrow("needs Godot");
});

describe("skein guest", () => {
  const run = (...args) =>
    runSkein(["guest", join(temporaryFolder({ "sums.elf": SUMS }), "sums.elf"), ...args]);

  test("prints the output, and the result of a call with negative and long arguments", async () => {
    const { code, stdout } = await run("--call", "minus", "-2", "9007199254740993", "--json");
    expect([code, stdout]).toEqual([
      0,
      '{"exitCode":5,"result":-9007199254740995,"output":"hi\\n","instructions":14}',
    ]);
    expect(await run("--call", "minus", "1", "-2")).toMatchObject({ code: 0, stdout: "hi\n3" });
  });

  test("takes 2.0 for a float in a dictionary too", () => {
    expect(parseValue('{"a":2.0,"at":{"y":1.0,"x":2}}', "It")).toEqual({
      a: { $type: "float", value: 2 },
      at: { x: 2, y: 1 },
    });
  });

  test("exits with 1 for a fault, and with 2 for bad input", async () => {
    const faulted = await run("--call", "spin", "--max-instructions", "1e6", "--json");
    expect([faulted.code, JSON.parse(faulted.stdout).fault]).toMatchObject([
      1,
      { cause: "endless-loop", function: "spin" },
    ]);
    expect(await run("--call", "minus", "one")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Argument 1, "one", is not JSON'),
    });
    expect(await runSkein(["guest", "package.json"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("package.json is not an ELF file"),
    });
  });
});
