// Compiles expressions to closures. No text of a domain ever becomes JavaScript.

import { MAX_ITEMS } from "../../../../../shared/planner/terms.ts";
import { didYouMean, quote } from "../../../../../shared/wording.ts";
import { baseRelation, LEVELS, pivotRelation, type Relation } from "../graph.ts";
import { type Operator, SCALAR_OPERATORS } from "../operators/scalars.ts";
import { inverse, quatFromAngles, VECTOR_OPERATORS } from "../operators/vectors.ts";
import type { Evaluate } from "../program.ts";
import { fits, isEqual, isLess, LimitReached, longOf, type Value } from "../values.ts";
import type { Entry } from "./entry.ts";
import type { Scope } from "./scope.ts";

type Compile = (node: Entry, scope: Scope) => Evaluate;

const OPERANDS = "abcdefghijklmnop";
const ANGLE_ORDERS = ["xyz", "xzy", "yxz", "yzx", "zxy", "zyx"];
/** What an operator on lists costs, where one on numbers costs 1. */
const VECTOR_SIZE = 32;

/** The part of an expression's `type` that counts. Undefined for a literal or a template. */
export function operatorOf(node: Entry): string | undefined {
  const type = node.isObject ? node.get("type")?.text() : undefined;
  return type?.slice(type.lastIndexOf("/") + 1);
}

export function compileExpression(node: Entry, scope: Scope): Evaluate {
  const name = operatorOf(node);
  if (name === undefined) return scope.template(node);
  scope.size += Object.hasOwn(VECTOR_OPERATORS, name) || name === "inverse" ? VECTOR_SIZE : 1;
  const compile =
    COMPILERS.get(name) ??
    node.need("type").refuse(`there is no operator ${quote(name)}`, didYouMean(name, [...COMPILERS.keys()]));
  return compile(node, scope);
}

function operands(node: Entry, scope: Scope, keys: Iterable<string>): Evaluate[] {
  return Array.from(keys, (key) => compileExpression(node.need(key), scope));
}

function apply(run: Operator, given: Evaluate[]): Evaluate {
  const [a, b] = given as [Evaluate, Evaluate];
  if (given.length === 1) return (machine, args) => run(a(machine, args));
  if (given.length === 2) return (machine, args) => run(a(machine, args), b(machine, args));
  return (machine, args) => run(...given.map((operand) => operand(machine, args)));
}

function plain(run: Operator, count = run.length): Compile {
  return (node, scope) => apply(run, operands(node, scope, OPERANDS.slice(0, count)));
}

function binary(build: (a: Evaluate, b: Evaluate) => Evaluate): Compile {
  return (node, scope) => build(...(operands(node, scope, "ab") as [Evaluate, Evaluate]));
}

function combine(...items: Value[]): Value {
  if (!fits(items)) throw new LimitReached(`a list grew to over ${MAX_ITEMS} items, or nested too deep`);
  return items;
}

/** Most conditions compare the state with a constant or a parameter, so those have closures of their own. */
function equality(node: Entry, scope: Scope): Evaluate {
  const [a, b] = operands(node, scope, "ab") as [Evaluate, Evaluate];
  const right = node.need("b");
  const param = scope.paramOf(right.content);
  if (param !== undefined) return (machine, args) => isEqual(a(machine, args), args[param] as Value);
  const constant = right.content;
  if (typeof constant === "object" || scope.isTemplate(right))
    return (machine, args) => isEqual(a(machine, args), b(machine, args));
  if (typeof constant === "number") return (machine, args) => isEqual(a(machine, args), constant);
  const slot = operatorOf(node.need("a")) === "get" ? scope.reads.at(-1)!.fixed : -1;
  if (slot >= 0) return ({ state }) => state.values[slot] === constant;
  return (machine, args) => a(machine, args) === constant;
}

function compileSwitch(node: Entry, scope: Scope): Evaluate {
  const selection = compileExpression(node.need("selection"), scope);
  const keys = [...node.fields().keys()].filter((key) => key === "default" || /^-?\d+$/.test(key));
  const cases = new Map(keys.map((key) => [key, compileExpression(node.need(key), scope)]));
  const otherwise = cases.get("default") ?? (() => null);
  return (machine, args) => (cases.get(`${longOf(selection(machine, args))}`) ?? otherwise)(machine, args);
}

export function compileRelation(node: Entry, scope?: Scope): Relation {
  if (scope !== undefined) scope.size += 2;
  if (!node.isObject) return baseRelation(node.text());
  const type = node
    .need("type")
    .oneOf("kind of relation", ["base", "union", "intersection", "difference", "tuple_to_userset"]);
  if (type === "base") return baseRelation(node.need("rel").text());
  if (type === "tuple_to_userset")
    return pivotRelation(node.need("pivot_rel").text(), compileRelation(node.need("inner"), scope));
  const a = compileRelation(node.need("a"), scope);
  const b = compileRelation(node.need("b"), scope);
  return (machine, subject, object, levels) => {
    const first = a(machine, subject, object, levels - 1);
    if (type === "union") return first || b(machine, subject, object, levels - 1);
    return first && b(machine, subject, object, levels - 1) === (type === "intersection");
  };
}

const COMPILERS = new Map<string, Compile>([
  ...Object.entries({ ...SCALAR_OPERATORS, ...VECTOR_OPERATORS }).map(
    ([name, run]) => [name, plain(run)] as const,
  ),
  ...Object.entries({ 2: 2, 3: 3, 4: 4, "2x2": 4, "3x3": 9, "4x4": 16 }).map(
    ([size, count]) => [`combine${size}`, plain(combine, count)] as const,
  ),
  ...Object.entries<Compile>({
    get(node, scope) {
      scope.reads.push(scope.pointer(node.need("pointer")));
      return scope.reads.at(-1)!.read;
    },
    check(node, scope) {
      const holds = compileRelation(node.need("rel"), scope);
      const [subject, object] = operands(node, scope, ["subject", "object"]) as [Evaluate, Evaluate];
      const nameOf = (value: Value) => (typeof value === "string" ? value : "");
      return (machine, args) =>
        holds(machine, nameOf(subject(machine, args)), nameOf(object(machine, args)), LEVELS);
    },
    eq: equality,
    neq(node, scope) {
      const isSame = equality(node, scope);
      return (machine, args) => !isSame(machine, args);
    },
    lt: binary((a, b) => (machine, args) => isLess(a(machine, args), b(machine, args))),
    gt: binary((a, b) => (machine, args) => isLess(b(machine, args), a(machine, args))),
    le: binary((a, b) => (machine, args) => !isLess(b(machine, args), a(machine, args))),
    ge: binary((a, b) => (machine, args) => !isLess(a(machine, args), b(machine, args))),
    and: binary((a, b) => (machine, args) => a(machine, args) === true && b(machine, args) === true),
    or: binary((a, b) => (machine, args) => a(machine, args) === true || b(machine, args) === true),
    select(node, scope) {
      const [condition, a, b] = operands(node, scope, ["condition", "a", "b"]) as [
        Evaluate,
        Evaluate,
        Evaluate,
      ];
      return (machine, args) => (condition(machine, args) === true ? a : b)(machine, args);
    },
    switch: compileSwitch,
    // taskweft still takes `t` for `c`.
    mix: (node, scope) =>
      apply(SCALAR_OPERATORS.mix!, operands(node, scope, node.get("t") && !node.get("c") ? "abt" : "abc")),
    inverse: (node, scope) => apply(inverse, operands(node, scope, node.get("b") ? "ab" : "a")),
    quatFromAngles(node, scope) {
      const order = node.get("configuration")?.get("order")?.oneOf("order", ANGLE_ORDERS) ?? "yxz";
      return apply((...angles) => quatFromAngles(order, ...angles), operands(node, scope, "xyz"));
    },
    random(_, scope) {
      scope.layout.usesRandom = true;
      return (machine) => machine.random();
    },
  }),
]);
