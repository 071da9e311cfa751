// godot-sandbox's interface and the sandbox's limits, through a guest that is compiled against skein.h.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { Resident } from "../../src/workers/script/core/guests/resident.ts";
import { theArena } from "../../src/workers/script/core/riscv/arena.ts";
import { readProgram } from "../../src/workers/script/guests-local/index.ts";
import { BARE, compile, hasTools, NO_TOOLS } from "../support/guests/toolchain.js";
import { seededRandom } from "../support/random.js";
import { temporaryFolder } from "./support/processes.ts";

const typed = ($type, value) => ({ $type, value });
const xyz = (x, y, z) => ({ x, y, z });
let program;

beforeAll(async () => {
  if (hasTools) program = readProgram(await compile("test/support/guests/interface.c", ["-O2", ...BARE]));
});
beforeEach(({ skip }) => skip(!hasTools, NO_TOOLS));

function spawn(options) {
  const guest = program.spawn({ maxInstructions: 1e8, ...options });
  onTestFinished(() => guest.dispose());
  return guest;
}

function faultOf(guest, ...call) {
  expect(() => guest.call(...call)).toThrow(expect.objectContaining({ code: "guest-faulted" }));
  return guest.fault;
}

describe("values", () => {
  const NUMBERS = [
    Uint8Array.of(1, 255),
    Int32Array.of(-1),
    BigInt64Array.of(-(2n ** 63n)),
    Float32Array.of(0.1),
    Float64Array.of(0.1),
  ];

  test("each kind goes in and comes back", () => {
    const guest = spawn();
    const nested = { list: [1, [2.5, { deep: null }]], ["__proto__"]: "only a key" };
    const colour = { r: 1, g: 0.5, b: 0, a: 1 };
    for (const value of [
      null,
      true,
      -3,
      2n ** 62n,
      0.1,
      Number.NaN,
      "é🐟",
      { x: 1, y: 2 },
      xyz(1, 2, 3),
      colour,
      nested,
      new Map([[1, "one"]]),
      { $object: "." },
      ...NUMBERS,
    ])
      expect(guest.call("echo", value)).toEqual(value);
    expect(guest.call("echo", typed("Vector3i", [1.9, 2, -3]))).toEqual(xyz(1, 2, -3));
  });

  test("arguments go in registers by type, or boxed, and follow what is declared", () => {
    const guest = spawn();
    expect(
      guest.call("mixed", 1, 0.5, { x: 2, y: 5 }, xyz(10, 5, 2), true, { r: 0, g: 0, b: 0, a: 1000 }),
    ).toBe(1112.5);
    expect([guest.call("halve", 3), guest.call("id_of", null)]).toEqual([1.5, 0]);
    expect(spawn({ boxed: true }).call("ninth", 1, 2, 3, 4, 5, 6, 7, 8, "last")).toBe("last");
  });

  test("a mistake of the host's is refused, and the guest goes on", () => {
    const guest = spawn();
    const circle = [];
    circle.push(circle);
    expect(() => guest.call("halves", 1)).toThrow('no function "halves". Did you mean "halve"?');
    expect(() => guest.call("halve")).toThrow("halve takes 1 argument, and was given 0");
    expect(() => guest.call("halve", "3")).toThrow('type float is needed, and "3" is not one');
    expect(() => guest.call("echo", circle)).toThrow("holds itself");
    for (const value of [new Set([1]), new Date(0), new DataView(new ArrayBuffer(1)), Promise.resolve()])
      expect(() => guest.call("echo", value)).toThrow("cannot go into a guest");
    expect(() => guest.call("echo", 2n ** 63n)).toThrow("does not fit an int");
    expect(() => guest.call("ninth", 1, 2, 3, 4, 5, 6, 7, 8, 9)).toThrow("more registers");
    expect([guest.call("count"), guest.call("count")]).toEqual([1, 2]);
  });

  test("the guest reads and changes strings, arrays and dictionaries, and prints them", () => {
    let output = "";
    const guest = spawn({ onOutput: (text) => (output += text) });
    expect(guest.call("describe", "é", [0, 1], { size: 9 })).toEqual({
      name: "é!",
      items: ["é", 1, 2],
      size: 9,
      facts: xyz(2, 3, 1),
    });
    expect(output).toBe(
      'got { "name": "é!", "items": ["é", 1, 2], "size": 9, "facts": (2.0, 3.0, 1.0) }1.5<null>\n',
    );
  });

  test("they pass through C++ strings and vectors in the guest's heap", () => {
    const guest = spawn();
    for (const text of ["", "\ufeffmarked", "fifteen letters", "sixteen letters 🐟"])
      for (const form of [0, 1, 2]) expect(guest.call("round_trip", text, form)).toBe(text);
    for (const list of [...NUMBERS, [1, "two", [3]]]) expect(guest.call("round_trip", list, 0)).toEqual(list);
    for (const [type, list] of [
      ["PackedStringArray", ["a", "b".repeat(40)]],
      ["PackedVector3Array", [xyz(1, 2, 3)]],
    ])
      expect(guest.call("round_trip", typed(type, list), 0)).toEqual(list);
  });

  test("a handle lasts for one call, unless it is kept", () => {
    const guest = spawn();
    guest.call("remember", ["kept"]);
    expect(guest.call("recall")).toEqual(["kept"]);
    guest.call("forget_to_keep", ["lost"]);
    expect(faultOf(guest, "recall").message).toContain("must be made permanent");
  });

  test("a value that is kept in place of another lets that one go", () => {
    const guest = spawn({ memoryBytes: 2 ** 18 });
    for (let round = 0; round < 100; round++) {
      const value = ["x".repeat(20_000), ["y".repeat(20_000)], round][round % 3];
      guest.call("replace", value);
      expect(guest.call("recall")).toEqual(value);
    }
  });

  test.for([
    [0, 1, typed("float", 1), true],
    [0, { a: [1], b: 2 }, { b: 2, a: [1] }, true],
    [2, "a", "b", true],
    [2, "a", 1, "invalid"],
    [6, 2n ** 63n - 1n, 1, -(2n ** 63n)],
    [6, [1], [2], [1, 2]],
    [7, xyz(3, 2, 1), xyz(1, 1, 1), xyz(2, 1, 0)],
    [7, 0, xyz(3, 2, 1), xyz(-3, -2, -1)],
    [8, 0.5, xyz(2, 4, 6), xyz(1, 2, 3)],
    [8, typed("Quaternion", [0, 1, 0, 0]), xyz(1, 2, 3), xyz(-1, 2, -3)],
    [9, -7, 2, -3],
    [9, 1, 0, "invalid"],
    [12, "%03d of %s, %.1f%%", [7, [1], 2.25], "007 of [1], 2.3%"],
    [13, 3, 40, BigInt.asIntN(64, 3n ** 40n)],
    [15, -8, 1, -4],
    [23, "", null, true],
    [24, "b", { b: 0 }, true],
  ])("operator %i on %o and %o", ([operation, a, b, expected]) => {
    expect(spawn().call("evaluate", operation, a, b)).toEqual(expected);
  });

  test.for([
    ["a🐟c", "substr", [1, 1], "🐟"],
    ["a🐟c", "find", ["c"], 2],
    ["a🐟c🐟", "find", ["🐟", 2], 3],
    [" a\u00a0\n", "strip_edges", [false], " a\u00a0"],
    [[7, 8, 7], "find", [7, 1], 2],
    ["a,,b", "split", [",", false], ["a", "b"]],
    ["-", "join", [[1, 2.5]], "1-2.5"],
    [" -12x", "to_int", [], -12],
    [[3, "a", 1.5, 2], "sort", [], null, [1.5, 2, 3, "a"]],
    [[1, 2], "insert", [-1, 9], null, [1, 9, 2]],
    [[1, 2], "pop_front", [], 1, [2]],
    [Uint8Array.of(1), "append", [258], null, Uint8Array.of(1, 2)],
    [Float32Array.of(1), "resize", [2], null, Float32Array.of(1, 0)],
    [{ a: 1 }, "merge", [{ a: 2, b: 3 }], null, { a: 1, b: 3 }],
    [{ a: 1 }, "get", ["b", 5], 5],
    [xyz(1, 0, 0), "cross", [xyz(0, 1, 0)], xyz(0, 0, 1)],
    [xyz(0, 3, 4), "limit_length", [2.5], xyz(0, 1.5, 2)],
    [{ x: 0, y: 0 }, "move_toward", [{ x: 0, y: 8 }, 2], { x: 0, y: 2 }],
  ])("%o has the method %s", ([self, name, given, result, after = self]) => {
    expect(spawn().call("method", self, name, given)).toEqual([result, after]);
  });

  test("GDScript's maths agrees with JavaScript's", () => {
    const guest = spawn();
    const names = {
      2: "floor",
      3: "ceil",
      6: "sin",
      7: "cos",
      8: "tan",
      9: "asin",
      10: "acos",
      11: "atan",
      12: "sinh",
      13: "cosh",
      14: "tanh",
      15: "asinh",
      17: "atanh",
      18: "exp",
      19: "log",
      28: "atan2",
      29: "pow",
    };
    for (const [number, name] of Object.entries(names))
      expect(guest.call("formula", Number(number), 0.7, 2.3, 0), name).toBeCloseTo(Math[name](0.7, 2.3), 12);
    const cases = [
      [4, -2.5, 0, 0, -3],
      [31, -1, 3, 0, 2],
      [35, 4, 3, 0, 2],
      [38, 0, 2, 1, 0.5],
      [39, 5, 0, 2, 3],
      [42, 11, 5, 10, 6],
    ];
    for (const [number, a, b, c, expected] of cases)
      expect(guest.call("formula", number, a, b, c)).toBe(expected);
  });
});

describe("grants", () => {
  const on = (guest, node, method, ...values) => guest.call("on_node", node, method, values);

  test("its node is its entity, and each property keeps its type", () => {
    const guest = spawn({ properties: { speed: 2, lives: 3n, title: "eel" } });
    on(guest, ".", "set_rotation", xyz(0.3, -1.2, 0.5));
    on(guest, ".", "set", "speed", 5);
    on(guest, ".", "set", "lives", 2.9);
    expect(Object.values(on(guest, ".", "get_rotation")).map((angle) => angle.toFixed(5))).toEqual([
      "0.30000",
      "-1.20000",
      "0.50000",
    ]);
    expect(guest.node).toMatchObject({ speed: 5, lives: 2n, quaternion: { y: expect.closeTo(-0.57145, 4) } });
    expect(faultOf(guest, "on_node", ".", "set_title", [1]).message).toContain("int where String is needed");
    expect(faultOf(spawn(), "on_node", ".", "set_position", [xyz(0, Number.NaN, 0)]).message).toContain(
      "(0, NaN, 0)",
    );
  });

  test("the game sets a pose by the same names", () => {
    const guest = spawn({ properties: { rotation: xyz(0, Math.PI / 2, 0), global_position: xyz(1, 2, 3) } });
    expect([guest.node.quaternion.y, guest.node.position]).toEqual([
      expect.closeTo(Math.SQRT1_2),
      xyz(1, 2, 3),
    ]);
    on(guest, ".", "set_rotation", xyz(0, 0, 0));
    expect(guest.node.quaternion.w).toBe(1);
  });

  test("its properties are the same after a snapshot, whatever they hold and however they were ordered", () => {
    const [guest, copy] = [
      { a: {}, b: [] },
      { b: [], a: {} },
    ].map((properties) => spawn({ properties }));
    const place = new Map(Object.entries({ x: 0.1, y: 0.2 }));
    on(guest, ".", "set_a", place);
    on(guest, ".", "set_b", [typed("Vector2i", [2 ** 24 + 1, 0])]);
    copy.restore(guest.snapshot());
    expect([copy.node, copy.checksum(), copy.node.a]).toEqual([guest.node, guest.checksum(), place]);
  });

  test("it reaches only the objects and functions that it was given", () => {
    const [door, sign, sent] = [{ open: false }, { text: "north" }, []];
    const options = {
      objects: { door: { properties: door, writable: true }, sign: { properties: sign } },
      functions: { twice: (value) => [value, value], broken: () => JSON.parse("{") },
      messages: ["shout"],
      onMessage: (...message) => sent.push(message),
    };
    const guest = spawn(options);
    on(guest, "door", "set_open", true);
    on(guest, ".", "shout", "hey", 1);
    expect([
      door,
      on(guest, "sign", "get_text"),
      on(guest, ".", "twice", 4),
      guest.call("find", "cellar"),
      sent,
    ]).toEqual([{ open: true }, "north", [4, 4], null, [["shout", ["hey", 1]]]]);
    for (const [node, method, problem] of [
      ["sign", "set_text", "may only read"],
      [".", "broken", '"broken", which failed'],
      [".", "constructor", 'method "constructor" of its node'],
      [".", "get___proto__", 'property "__proto__" of its node'],
      ["door", "twice", 'method "twice" of "door"'],
    ])
      expect(faultOf(spawn(options), "on_node", node, method, ["x"]).message).toContain(problem);
    expect(faultOf(spawn(options), "raw", 510, 0, 65539, 0, 0, 0, 0).message).toContain(
      "object 65539, which it was not given",
    );
  });

  test("it has no clock, chance, file or socket unless it is given them", () => {
    const NO_FILE_NO_SOCKET = -2 - 38;
    expect(spawn().call("time_and_chance")).toEqual(xyz(0, 0, NO_FILE_NO_SOCKET));
    expect(faultOf(spawn(), "roll").message).toContain("no seed");
    const [first, same, other] = [1, 1, 2].map((seed) =>
      spawn({ seed, clock: () => 7500 }).call("time_and_chance"),
    );
    expect([first.x, first.y === same.y, first.y === other.y]).toEqual([7, true, false]);
  });
});

describe("faults", () => {
  test.for([
    [["spin"], "endless-loop", "past its limit of 100000000 instructions, in spin at 0x"],
    [["peek", 8], "wild-pointer", "read 0x8, which it may not read, in peek at 0x"],
    [["poke", -8], "wild-pointer", "wrote to 0xfffffffffffffff8"],
    [["deface"], "wild-pointer", "may not write, in deface"],
    [["leap", 0], "wild-pointer", "jumped to 0x0, where there is no code, in leap"],
    [["recurse", 0], "stack-overflow", "overflowed its stack of 1048576 bytes, in recurse"],
    [["vectors"], "illegal-instruction", "a vector instruction (V), which Skein lacks, in vectors"],
    [["grab", 2 ** 40], "out-of-memory", "asked for 1099511627776 bytes"],
    [["hoard"], "out-of-memory", "for its strings, arrays and dictionaries, in hoard"],
    [["chatter"], "output-limit", "over 65536 bytes"],
    [["give_up"], "thrown", '"no <b>luck</b>", in give_up'],
    [["raw", 483, 64, 0, 0, 0, 0, 0], "wild-pointer", "not an allocated block"],
    [["raw", 525, 0x10000, 2 ** 30, 0, 0, 0, 0], "wild-pointer", "may not read"],
    [["raw", 532, 3, 0, 0, 0, 0, 0], "bad-call", "call 532, to create a Node3D, which needs Godot, in raw"],
    [["evaluate", 12, "%+d", 1], "bad-call", 'the format "%+", which needs Godot'],
    [["method", "a,b,c", "split", [",", true, 1]], "bad-call", "with 3 arguments, which needs Godot"],
    [["method", [], "shuffle", []], "bad-call", '"shuffle" of Array, which needs Godot'],
  ])("%j stops that guest alone", ([call, cause, words]) => {
    const [guest, other] = [spawn({ memoryBytes: 2 ** 22 }), spawn()];
    other.call("count");
    const fault = faultOf(guest, ...call);
    expect(fault).toMatchObject({
      cause,
      call: call[0],
      message: expect.stringContaining(words),
      address: expect.stringMatching(/^0x/),
    });
    expect(faultOf(guest, "count")).toBe(fault);
    expect(other.call("count")).toBe(2);
  });

  test("a value that is very deep, or doubles at each level, is saved but never unfolded", () => {
    for (const [depth, width, cause] of [
      [20_000, 1, "bad-call"],
      [60, 2, "out-of-memory"],
    ]) {
      const [guest, copy] = [0, 1].map(() => spawn({ memoryBytes: 2 ** 22 }));
      guest.call("nest", depth, width);
      copy.restore(guest.snapshot());
      expect(copy.checksum()).toBe(guest.checksum());
      expect(faultOf(copy, "recall").cause).toBe(cause);
    }
  });

  test("a value that is too large for the engine, or for a snapshot, is a fault like any other", () => {
    expect(faultOf(spawn({ memoryBytes: 2 ** 29 }), "method", "ab", "repeat", [3e8]).cause).toBe(
      "out-of-memory",
    );
    const guest = spawn();
    guest.call("copies", "x".repeat(1e6), 1000);
    expect(new Resident(1, guest, () => {}).save().state.cause).toBe("out-of-memory");
  });

  test.for([
    ["scraps", 40],
    ["letter_by_letter", 400_000],
  ])("text that is made by %s holds little more memory than it counts for", (call) => {
    setFlagsFromString("--expose-gc");
    const used = () => runInNewContext("gc()") ?? process.memoryUsage().heapUsed;
    const [guest, before] = [spawn({ maxInstructions: 1e9 }), used()];
    guest.call(...call);
    expect(used() - before).toBeLessThan(6e6);
  });

  test("any call with any registers ends in a result or a fault", () => {
    const random = seededRandom(1);
    const guest = spawn({ memoryBytes: 2 ** 18, seed: 1 });
    for (const value of ["text", [1, "a"], { a: 1 }, Uint8Array.of(1)]) guest.call("remember", value);
    const block = guest.call("grab", 4096);
    const sound = guest.snapshot();
    const word = () =>
      [
        random(14),
        random(40),
        -1 - random(5),
        block + 8 * random(8),
        block,
        65536,
        2 ** random(53),
        -(2 ** random(40)),
      ][random(8)];
    const ends = new Set();
    for (let round = 0; round < 6000; round++) {
      try {
        guest.call(
          "raw",
          random(4) ? 480 + random(72) : random(280),
          word(),
          word(),
          word(),
          word(),
          word(),
          word(),
        );
        ends.add("result");
      } catch (error) {
        expect(error.code, error.stack).toBe("guest-faulted");
        ends.add(guest.fault.cause);
        guest.restore(sound);
      }
    }
    expect([...ends]).toEqual(
      expect.arrayContaining(["result", "bad-call", "wild-pointer", "out-of-memory"]),
    );
  });
});

test("long work is paused, moved to another guest and finished there", () => {
  const whole = spawn();
  const expected = whole.call("long_work", 3000);
  let guest = spawn();
  guest.run();
  guest.begin("long_work", 3000);
  let moves = 0;
  for (; !guest.run(50_000); moves++) {
    const snapshot = guest.snapshot();
    guest = spawn();
    guest.restore(snapshot);
  }
  expect(moves).toBeGreaterThan(5);
  expect([guest.result, guest.checksum()]).toEqual([expected, whole.checksum()]);
});

test("the time for which a guest was stopped is not in its next step", () => {
  const guest = spawn();
  guest.run();
  const [resident, sound] = [new Resident(1, guest, () => {}), guest.snapshot()];
  faultOf(guest, "give_up");
  resident.step(60, 1e4);
  resident.restore(sound);
  resident.step(0.5, 1e4);
  expect(guest.result).toBe(0.5);
});

test("the header serves C++ with its library too", async () => {
  const guest = readProgram(await compile("test/support/guests/greeter.cpp", ["-O2"])).spawn();
  expect([guest.call("greet", "eel"), guest.call("greet", "")]).toEqual(["Hello, eel (1)", "nobody (2)"]);
});

test("the guide's guest builds, and circles its lamp", async () => {
  const [, source] = /```c\n(.*?)```/s.exec(readFileSync("docs/writing-guests.md", "utf8"));
  const elf = await compile(join(temporaryFolder({ "moth.c": source }), "moth.c"), ["-O2", ...BARE]);
  const objects = { lamp: { properties: { position: xyz(10, 3, 0) } } };
  const guest = readProgram(elf).spawn({ objects, properties: { speed: 2 } });
  guest.call("_physics_process", Math.PI / 4);
  expect([guest.node.position, guest.call("mood", "hungry")]).toEqual([xyz(10, 3, 1), "restless"]);
});

test("a guest for which the thread has no room is refused, and room that is given back serves any other", () => {
  const large = [];
  expect(() => {
    for (;;) large.push(program.spawn({ memoryBytes: 2 ** 29 }));
  }).toThrow(
    expect.objectContaining({ code: "guest-faulted", message: expect.stringContaining("has left") }),
  );
  for (const guest of large) guest.dispose();
  for (let round = 0; round < 200; round++) expect(spawn({ memoryBytes: 2 ** 26 }).call("count")).toBe(1);
  theArena().free(theArena().allocate(2 ** 23), 2 ** 23);
});
