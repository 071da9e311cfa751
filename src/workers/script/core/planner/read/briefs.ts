// Compiles what is to be done: a todo list with its goals, and what else a request brings.

import { SELF } from "../../../../../shared/planner/request.ts";
import { count, quote } from "../../../../../shared/wording.ts";
import type { Domain } from "../domain.ts";
import { baseRelation, Graph, HAS_CAPABILITY, LEVELS, type Relation } from "../graph.ts";
import {
  ACTION,
  type Binding,
  type Call,
  Callee,
  GOAL,
  METHOD,
  MISSING,
  MULTIGOAL,
  NO_ARGS,
  Task,
} from "../program.ts";
import { isEqual, textOf } from "../values.ts";
import { Entry } from "./entry.ts";
import { compileRelation } from "./expressions.ts";
import { splitPointer, unescapeToken } from "./scope.ts";

export interface Brief {
  todo: Task | undefined;
  graph: Graph;
  /** The variable and the key of each fact that a granted capability makes true. */
  grants: [string, string][];
  banned: ReadonlySet<string>;
  /** For replanning. */
  setback: { plan: Call[]; failStep: number } | undefined;
}

/** Two calls are the same if they read the same. */
export function keyOfCall({ callee, args }: Call): string {
  return [callee.name, ...args.map(textOf)].join("\x1f");
}

export function compileBrief(text: string, domain: Domain): Brief {
  const root = Entry.parse({ file: undefined, text });
  const [todo, given, plan] = [root.get("todo"), root.get("capabilities"), root.get("plan")];
  const graph = given ? new Graph(domain.brief.graph) : domain.brief.graph;
  const actionsOf = (calls: Entry[]) => calls.map((call) => compileAction(call, domain));
  return {
    todo: todo ? compileTodo(todo.list(), domain) : domain.brief.todo,
    graph,
    grants: given ? grant(given.isList ? new Map([[SELF, given]]) : given.fields(), graph) : [],
    banned: new Set(actionsOf(root.listAt("banned")).map(keyOfCall)),
    setback: plan && { plan: actionsOf(plan.list()), failStep: root.need("failStep").value() as number },
  };
}

export function grant(holders: Map<string, Entry>, graph: Graph): Brief["grants"] {
  return [...holders].flatMap(([holder, capabilities]) =>
    capabilities.list().map((capability): [string, string] => {
      graph.add(holder, HAS_CAPABILITY, capability.text());
      return [`_cap_${capability.text()}`, holder];
    }),
  );
}

export function compileTodo(items: Entry[], domain: Domain): Task | undefined {
  return linkCalls(
    items.map((item) => (item.isObject ? compileGoal(item, domain) : compileCall(item, domain))),
  );
}

export function linkCalls(calls: readonly Call[]): Task | undefined {
  return calls.reduceRight<Task | undefined>(
    (next, { callee, args }) => new Task(callee, args, next, undefined, undefined),
    undefined,
  );
}

function compileCall(call: Entry, domain: Domain): Call {
  const [callee, args] = domain.library.resolve(call);
  return { callee, args: args.map((arg) => arg.value()) };
}

function compileAction(entry: Entry, domain: Domain): Call {
  const call = compileCall(entry, domain);
  if (call.callee.kind !== ACTION) entry.refuse(`${quote(call.callee.name)} is a method`, "Name an action.");
  return call;
}

function compileGoal(item: Entry, domain: Domain): Call {
  const multigoal = item.get("multigoal");
  const wanted = multigoal ?? item.need("goal");
  const callee = multigoal ? new Callee(MULTIGOAL, "multigoal") : new Callee(GOAL, "goal");
  if (multigoal) {
    callee.bindings = [...multigoal.fields()].flatMap(([variable, keys]) =>
      [...keys.fields()].map(([key, value]) => compileBinding(variable, key, value, domain)),
    );
  } else {
    callee.bindings = wanted.list().map((binding) => {
      const [variable, key] = splitPointer(binding.need("pointer")).map(unescapeToken);
      return compileBinding(variable!, key!, binding.need("eq"), domain);
    });
  }
  if (callee.bindings.length === 0)
    wanted.refuse("this goal is empty", "Say what it wants, or leave it out.");
  return { callee, args: NO_ARGS };
}

function compileBinding(variable: string, key: string, entry: Entry, domain: Domain): Binding {
  const value = entry.value();
  const method =
    domain.library.methods.get(variable) ??
    new Callee(MISSING, `it does not hold, and there is no method ${quote(variable)} to bring it about`);
  if (method.kind === METHOD && method.params.length !== 2) {
    const problem = `a goal calls the method ${quote(variable)}, which takes ${count(method.params.length, "argument")}`;
    entry.refuse(problem, "Give it two: the key and the value.");
  }
  const known = domain.initial.find(variable);
  const slot = known?.slots.get(key);
  let holds: Binding["holds"] = ({ state }) => isEqual(state.read(state.find(variable), key), value);
  if (slot !== undefined) holds = ({ state }) => isEqual(state.values[slot] ?? null, value);
  if (known === undefined && typeof value === "string") {
    // No pointer names it, so it may be a relation: key, variable, value.
    const [isInState, isRelated] = [holds, relationOf(variable, entry)];
    holds = (machine) => isRelated(machine, key, value, LEVELS) || isInState(machine);
  }
  const binding = { variable, key, value, holds, method, alone: new Callee(GOAL, "goal") };
  binding.alone.bindings = [binding];
  return binding;
}

/** A name, or a relation written as JSON. */
function relationOf(variable: string, place: Entry): Relation {
  if (!variable.startsWith("{")) return baseRelation(variable);
  try {
    return compileRelation(Entry.parse({ file: undefined, text: variable }));
  } catch {
    return place.refuse(
      `${quote(variable)} is neither a variable nor a relation`,
      "Check the goal's pointer.",
    );
  }
}
