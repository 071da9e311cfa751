import { Euler, Matrix4, Quaternion, Vector3 } from "three";
import { expect, test } from "vitest";
import { compileDomain } from "../../src/workers/script/local/index.ts";
import { domainOf, get, method, op, set, way } from "../support/domains.js";

/** A number as it is written in the file, such as 7.0. */
const written = (digits) => `#${digits}#`;

/** The value as a plan's argument, and as a template makes text of it. */
function evaluate(expression, request) {
  const bind = [{ name: "v", pointer: "/result/self" }];
  const document = domainOf({
    actions: { work: { body: [set("/result/self", expression)] }, say: { params: ["value", "text"] } },
    methods: { tell: method([], { ...way("it", [], ["say", "{v}", "={v}"]), bind }) },
    todo_list: [["work"], ["tell"]],
  });
  const [, value, text] = compileDomain(JSON.stringify(document).replace(/"#(.*?)#"/g, "$1")).plan(request)
    .plan[1];
  return { value, text: text.slice(1) };
}

// biome-ignore format: a table
const EXACT = [
  ["eq", 1, written("1.0"), true], ["eq", 0, false, false], ["eq", "0", 0, false], ["eq", null, null, true],
  ["eq", [1, [2]], [1, [2]], true], ["eq", { k: 1 }, { k: 1 }, false], ["neq", null, false, true],
  ["lt", "B", "a", true], ["lt", "\uFFFD", "😀", true], ["lt", true, 0, true], ["lt", 9, "1", true], ["gt", [], "z", true],
  ["le", 2, 2, true], ["ge", 1, 2, false], ["min", 3, 2, 2], ["max", "a", "b", "b"], ["clamp", 9, 1, 5, 5],
  ["add", 2, "x", 2], ["sub", 2, 0.5, 1.5], ["mul", -3, 4, -12], ["div", -7, 2, -3], ["div", written("7.0"), 2, 3.5],
  ["div", written("7e0"), 2, 3.5], ["div", 1, 0, null], ["rem", -7, 2, -1], ["rem", 1, 0, 0],
  ["neg", 2, -2], ["abs", -2.5, 2.5], ["sign", -9, -1],
  ["and", true, 1, false], ["or", 1, true, true], ["not", "x", true], ["not", 5, -6], ["xor", 6, 3, 5], ["xor", true, false, true],
  ["floor", -1.5, -2], ["ceil", 1.2, 2], ["round", -2.5, -3], ["trunc", -1.7, -1], ["fract", -0.25, 0.75],
  ["saturate", 7, 1], ["mix", 10, 20, 0.25, 12.5], ["smoothStep", 0, 4, 1, 0.15625],
  ["sqrt", 9, 3], ["cbrt", -8, -2], ["log2", 8, 3], ["log10", 100, 2], ["pow", 2, 10, 1024],
  ["isNaN", op("NaN"), true], ["isInf", op("Inf"), true], ["isInf", 1, false],
  ["asr", -8, 1, -4], ["lsl", 1, 31, -(2 ** 31)], ["clz", 1, 31], ["ctz", 8, 3], ["ctz", 0, 32], ["popcnt", -1, 32],
  ["boolToInt", true, 1], ["boolToFloat", false, 0], ["intToBool", 2, true], ["floatToInt", -2.9, -2], ["floatToBool", 0.5, true],
  ["div", op("intToFloat", 1), 2, 0.5], ["div", op("floor", 3.5), 2, 1.5],
  ["combine2", 1, op("add", 1, 1), [1, 2]], ["combine3", 1, 2, 3, [1, 2, 3]], ["combine2x2", 1, 2, 3, 4, [1, 2, 3, 4]],
  ["extract3", [4, 5, 6], 2, 6], ["extract2x2", [1, 2, 3, 4], 9, null], ["length", [3, 4], 5], ["dot", [1, 2], [3, 4], 11],
  ["normalize", [0, 0], [0, 0]], ["transpose", [1, 2, 3, 4], [1, 3, 2, 4]], ["transform", [1, 1], [1, 2, 3, 4], [3, 7]],
];

test("operators follow taskweft's rules", () => {
  for (const [name, ...operands] of EXACT) {
    const expected = operands.pop();
    expect(evaluate(op(name, ...operands)).value, `${name} ${JSON.stringify(operands)}`).toEqual(expected);
  }
});

test("select and switch choose, what is missing reads as null, and only the end of a type counts", () => {
  const choice = (selection) => ({ type: "math/switch", selection, 1: "one", default: "other" });
  const expressions = [
    ...[true, 1].map((condition) => ({ type: "math/select", condition, a: "yes", b: "no" })),
    choice(1),
    choice(2),
    get("/nothing/here"),
    { type: "khr/any/add", a: 1, b: 2 },
    [op("Pi")],
  ];
  expect(expressions.map((each) => evaluate(each).value)).toEqual([
    "yes",
    "no",
    "one",
    "other",
    null,
    3,
    [{ type: "math/Pi" }],
  ]);
});

test.each([
  [null, "nil"],
  [written("2.0"), "2"],
  [1 / 3, "0.333333"],
  [1234567.5, "1.23457e+06"],
  [0.00001, "1e-05"],
  [op("add", written("9007199254740992"), 1), "9007199254740993"],
  [op("add", written("9223372036854775807"), 1), "-9223372036854775808"],
])("%j as text is %s", (expression, text) => expect(evaluate(expression).text).toBe(text));

test("functions agree with Math, and vectors, quaternions and matrices with three.js", () => {
  const [u, v] = [new Vector3(1, 2, 3), new Vector3(-2, 0.5, 4)];
  const p = new Quaternion().setFromEuler(new Euler(0.3, 1.1, -0.7, "YXZ"));
  const q = new Quaternion().setFromAxisAngle(new Vector3(0.6, 0, 0.8), 0.9);
  const [m, n] = [new Matrix4().compose(u, p, v), new Matrix4().compose(v, q, u)];
  const flat = (given) =>
    given.isMatrix4 ? given.clone().transpose().toArray() : (given.toArray?.() ?? given);
  const of = (name, ...operands) => op(name, ...operands.map(flat));
  const trigonometry = ["sin", "cos", "tan"].flatMap((name) => [name, `a${name}`, `${name}h`, `a${name}h`]);
  const cases = [
    ...[...trigonometry, "exp", "log"].map((name) => {
      const at = name === "acosh" ? 1.5 : 0.5;
      return [op(name, at), Math[name](at)];
    }),
    [op("atan2", 1, -1), 0.75 * Math.PI],
    [op("deg", op("Tau")), 360],
    [op("rad", 180), Math.PI],
    [op("log", op("E")), 1],
    [of("cross", u, v), u.clone().cross(v)],
    [of("normalize", u), u.clone().normalize()],
    [of("slerp", [1, 0, 0], [0, 3, 0], 0.5), [Math.SQRT2, Math.SQRT2, 0]],
    [of("rotate2D", [2, 0], Math.PI / 2), [0, 2]],
    [of("rotate3D", u, p), u.clone().applyQuaternion(p)],
    [of("quatMul", p, q), p.clone().multiply(q)],
    [of("quatConjugate", p), p.clone().conjugate()],
    [of("quatAngleBetween", p, q), p.angleTo(q)],
    [of("quatFromAxisAngle", [0.6, 0, 0.8], 0.9), q],
    [{ type: "math/quatFromAngles", x: 0.3, y: 1.1, z: -0.7 }, p],
    [of("quatSlerp", p, q, 0.3), p.clone().slerp(q, 0.3)],
    [of("matCompose", u, p, v), m],
    [of("matMul", m, n), m.clone().multiply(n)],
    [of("inverse", m), m.clone().invert()],
    [of("determinant", m), m.determinant()],
  ];
  for (const [expression, expected] of cases) {
    const close = [flat(expected)].flat().map((number) => expect.closeTo(number, 9));
    expect([evaluate(expression).value].flat(), expression.type).toEqual(close);
  }
});

test("chance follows the seed", () => {
  const [first, again, other] = [1, 1, 2].map((seed) => evaluate(op("random"), { seed }).value);
  expect([again === first, other === first, Math.floor(first)]).toEqual([true, false, 0]);
});
