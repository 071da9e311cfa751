// Compiles actions and methods.

import { count, didYouMean, quote } from "../../../../../shared/wording.ts";
import { DURATION_HINT, NO_TIME, parseDuration } from "../durations.ts";
import {
  ACTION,
  type Args,
  Callee,
  type Evaluate,
  METHOD,
  MISSING,
  NO_ARGS,
  type Routine,
  SCAN,
  type Step,
  type Subtask,
} from "../program.ts";
import { textOf, type Value } from "../values.ts";
import type { Entry } from "./entry.ts";
import { compileExpression } from "./expressions.ts";
import { type Layout, Scope } from "./scope.ts";

/** How many operators and pointers count as one unit of work. */
const SIZE_OF_WORK = 16;
const OLD_CHECKS = ["eq", "neq", "lt", "le", "gt", "ge"];

/** A domain's actions and methods. */
export class Library {
  readonly actions = new Map<string, Callee>();
  readonly methods = new Map<string, Callee>();
  /** The indices of the variables whose keys' order matters. */
  readonly scanned = new Set<number>();

  constructor(
    private readonly layout: Layout,
    actions: Map<string, Entry>,
    methods: Map<string, Entry>,
  ) {
    const paramsOf = (entry: Entry) => entry.listAt("params").map((param) => param.text());
    for (const [name, entry] of actions) {
      entry.refuseMisspelt("params", "bind", "body", "duration");
      this.actions.set(name, new Callee(ACTION, name, paramsOf(entry)));
    }
    for (const [name, entry] of methods) {
      entry.refuseMisspelt("params");
      this.methods.set(name, new Callee(entry.get("scan") ? SCAN : METHOD, name, paramsOf(entry)));
    }
    for (const [name, entry] of actions) this.compileAction(this.actions.get(name)!, entry);
    for (const [name, entry] of methods) this.compileMethod(this.methods.get(name)!, entry);
  }

  /** What a call names, and its arguments. */
  resolve(call: Entry): [Callee, Entry[]] {
    const [name, ...args] = splitCall(call);
    const callee = this.named(name);
    const fault = faultOf(callee, args.length);
    if (fault !== undefined)
      call.refuse(fault, `Write it as [${[quote(callee.name), ...callee.params].join(", ")}].`);
    return [callee, args];
  }

  /** An action hides a method of the same name. */
  private find(name: string): Callee | undefined {
    return this.actions.get(name) ?? this.methods.get(name);
  }

  private named(entry: Entry): Callee {
    const name = entry.text();
    const callee = this.find(name);
    if (callee !== undefined) return callee;
    const names = [...this.actions.keys(), ...this.methods.keys()];
    const fix = names.length > 0 ? didYouMean(name, names) : "Give the domain too, before the problem.";
    return entry.refuse(unknownTask(name), fix);
  }

  private compileAction(action: Callee, entry: Entry): void {
    const given = entry.get("duration");
    action.duration = given
      ? (parseDuration(given.text()) ?? given.expected("a duration", DURATION_HINT))
      : NO_TIME;
    const scope = new Scope(this.layout, action.params);
    const binds = compileBinds(entry, scope);
    const steps = entry.listAt("body").map((step) => compileStep(step, scope));
    action.body = routine(action.name, scope, binds, steps);
  }

  private compileMethod(method: Callee, entry: Entry): void {
    const scan = entry.get("scan");
    scan?.refuseMisspelt("branches", "recurse", "done", "done_subtasks");
    const alternatives = scan ? scan.listAt("branches") : entry.need("alternatives").list();
    method.alternatives = alternatives.map((alternative, index) => {
      alternative.refuseMisspelt("bind", "check", "subtasks");
      if (!scan) alternative.need("subtasks");
      const name = alternative.get("name")?.text() ?? `#${index + 1}`;
      return this.compileAlternative(name, alternative, scan ? ["_key"] : method.params);
    });
    if (scan === undefined) return;
    const over = this.layout.state.variable(scan.need("over").text()).index;
    const recurse = scan.get("recurse");
    const done = scan.standIn({ check: scan.get("done"), subtasks: scan.get("done_subtasks") });
    this.scanned.add(over);
    method.scan = {
      over,
      recurse: recurse?.text() ? this.recursion(recurse) : undefined,
      done: this.compileAlternative("done", done, []),
    };
  }

  private recursion(name: Entry): Callee {
    const callee = this.named(name);
    return callee.kind === SCAN ? callee : this.resolve(name.standIn([name]))[0];
  }

  private compileAlternative(name: string, entry: Entry, params: readonly string[]): Routine {
    const scope = new Scope(this.layout, params);
    const binds = compileBinds(entry, scope);
    const steps = entry.listAt("check").map((check) => compileCondition(conditionOf(check), scope));
    const alternative = routine(name, scope, binds, steps);
    for (const call of entry.listAt("subtasks"))
      alternative.subtasks.push(this.compileSubtask(call, scope, params));
    alternative.yieldCost = alternative.subtasks.length + costOf(scope) - alternative.cost;
    return alternative;
  }

  private compileSubtask(call: Entry, scope: Scope, params: readonly string[]): Subtask {
    const [name, ...given] = splitCall(call);
    const args = compileArgs(given, scope, params.length);
    if (!scope.isTemplate(name)) return { callee: this.resolve(call)[0], args };
    const nameOf = scope.template(name);
    const callee: Evaluate<Callee> = (machine, values) => {
      const text = textOf(nameOf(machine, values));
      const found = this.find(text);
      const fault = found ? faultOf(found, given.length) : unknownTask(text);
      return fault === undefined ? found! : new Callee(MISSING, fault);
    };
    return { callee, args };
  }
}

const unknownTask = (name: string) => `there is no action or method ${quote(name)}`;

function faultOf({ name, params }: Callee, given: number): string | undefined {
  return given === params.length
    ? undefined
    : `${quote(name)} takes ${count(params.length, "argument")}, not ${given}`;
}

function splitCall(call: Entry): [Entry, ...Entry[]] {
  if (!call.isList || call.list().length === 0)
    call.expected("a call", 'Write it as ["name", ...arguments].');
  return call.list() as [Entry, ...Entry[]];
}

function routine(name: string, scope: Scope, binds: Evaluate[], steps: Step[]): Routine {
  return { name, binds, steps, subtasks: [], cost: costOf(scope), yieldCost: 0, scope };
}

const costOf = (scope: Scope) => 1 + Math.floor(scope.size / SIZE_OF_WORK);

function compileBinds(entry: Entry, scope: Scope): Evaluate[] {
  return entry.listAt("bind").map((bind) => {
    const { read } = scope.pointer(bind.need("pointer"));
    scope.addBind(bind.need("name").text());
    return read;
  });
}

/** Older files have `{ pointer, eq }` and its kin in place of `{ eval }`. */
function conditionOf(check: Entry): Entry {
  const type = OLD_CHECKS.find((name) => check.get(name) !== undefined);
  if (type === undefined || check.get("eval") !== undefined) return check.need("eval");
  return check.standIn({ type, a: { type: "get", pointer: check.need("pointer") }, b: check.need(type) });
}

function compileCondition(source: Entry, scope: Scope): Step {
  const earlier = scope.reads.length;
  const run = compileExpression(source, scope);
  return { run, condition: { source, reads: scope.reads.slice(earlier) } };
}

function compileStep(step: Entry, scope: Scope): Step {
  const [condition, target] = [step.get("eval"), step.get("pointer/set")];
  if (condition !== undefined && target === undefined) return compileCondition(condition, scope);
  if (target === undefined || condition !== undefined) {
    const fix = 'Write { "eval": condition } or { "pointer/set": pointer, "value": value }.';
    return step.refuse("this step is not one check or one write", fix);
  }
  const { slot } = scope.pointer(target);
  const value = compileExpression(step.need("value"), scope);
  const run: Evaluate = (machine, args) => {
    machine.state.write(slot(machine, args), value(machine, args));
    return true;
  };
  return { run, condition: undefined };
}

/** No list of arguments is ever changed, so one that is constant or handed on whole is not copied. */
function compileArgs(given: Entry[], scope: Scope, params: number): Evaluate<Args> {
  const parts = given.map((entry) => scope.template(entry));
  if (!given.some((entry) => scope.isTemplate(entry))) {
    const constant = given.length > 0 ? given.map((entry) => entry.value()) : NO_ARGS;
    return () => constant;
  }
  if (given.length === params && given.every(({ content }, at) => scope.paramOf(content) === at))
    return (_, args) => args;
  const [a, b] = parts as [Evaluate, Evaluate];
  if (parts.length === 1) return (machine, args) => [a(machine, args)];
  if (parts.length === 2) return (machine, args) => [a(machine, args), b(machine, args)];
  return (machine, args) => parts.map((part): Value => part(machine, args));
}
