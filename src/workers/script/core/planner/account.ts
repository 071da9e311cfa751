// Says why there is no plan.

import { count } from "../../../../shared/wording.ts";
import { type Args, GOAL, MISSING, type Routine, type Step, type Task } from "./program.ts";
import type { Entry } from "./read/entry.ts";
import { operatorOf } from "./read/expressions.ts";
import type { Search } from "./search.ts";
import { textOf, type Value } from "./values.ts";

const MOST_DEAD_ENDS = 8;
const MOST_ANCESTORS = 5;
const MOST_SHOWN = 200;
const SYMBOLS = new Map(
  Object.entries({
    eq: "=",
    neq: "!=",
    lt: "<",
    le: "<=",
    gt: ">",
    ge: ">=",
    add: "+",
    sub: "-",
    mul: "*",
    div: "/",
  }),
)
  .set("and", "and")
  .set("or", "or");

interface DeadEnd {
  /** How many tasks had been taken. */
  progress: number;
  /** Put off, since most are replaced by one that got further. */
  describe(): string;
}

/** The furthest that a search got at each check. */
export class Account {
  private readonly deadEnds = new Map<unknown, DeadEnd>();

  noteCheck(search: Search, task: Task, routine: Routine, step: Step, args: Args): void {
    if (!this.isFurthest(step, search)) return;
    const { source, reads } = step.condition!;
    const values = [...args, ...search.bound];
    const seen = new Map(reads.map(({ text, read }) => [text(search, args), read(search, args)]));
    this.deadEnds.set(step, {
      progress: search.taken,
      describe() {
        const need = cut(describeExpression(source, (text) => routine.scope.fill(text, values)));
        const facts = [...seen].map(
          ([pointer, value]) => `${pointer} is ${value === null ? "not set" : show(value)}`,
        );
        const who = describeLine(task, routine === task.callee.body ? undefined : routine);
        return `${who} needs ${need}${facts.length > 0 ? `, but ${cut(facts.join(" and "))}` : ""}`;
      },
    });
  }

  noteBan(search: Search, task: Task): void {
    this.note(task.callee, search, () => `${describeLine(task)} is banned`);
  }

  noteMissing(search: Search, task: Task): void {
    const { callee, parent, via } = task;
    this.note(callee.name, search, () => {
      if (callee.kind !== MISSING) return `${describeLine(task)} has no alternatives`;
      return `${isForGoal(task) ? describeLine(task) : describeLine(parent!, via)}: ${callee.name}`;
    });
  }

  lines(): string[] {
    const all = [...this.deadEnds.values()].sort((a, b) => b.progress - a.progress);
    const lines = all.slice(0, MOST_DEAD_ENDS).map((deadEnd) => `- ${deadEnd.describe()}.`);
    if (all.length > lines.length) lines.push(`- And ${count(all.length - lines.length, "more dead end")}.`);
    return lines;
  }

  private note(site: unknown, search: Search, describe: () => string): void {
    if (this.isFurthest(site, search)) this.deadEnds.set(site, { progress: search.taken, describe });
  }

  private isFurthest(site: unknown, { taken }: Search): boolean {
    return taken > (this.deadEnds.get(site)?.progress ?? -1);
  }
}

export const isForGoal = ({ parent }: Task): boolean => parent?.callee.kind === GOAL;

/** A task and those that it is part of, as `travel(alice, park) [by taxi] > pay(alice)`. */
export function describeLine(last: Task, chosen?: Routine): string {
  const parts: string[] = [];
  let via = chosen;
  for (
    let task: Task | undefined = last;
    task !== undefined;
    task = isForGoal(task) ? undefined : task.parent
  ) {
    if (parts.length > MOST_ANCESTORS) return ["...", ...parts].join(" > ");
    parts.unshift(cut(describeTask(task)) + (via ? ` [${via.name}]` : ""));
    via = task.via;
  }
  return parts.join(" > ");
}

function describeTask(task: Task): string {
  const { callee, args, parent } = task;
  if (!isForGoal(task))
    return args.length > 0 ? `${callee.name}(${args.map(textOf).join(", ")})` : callee.name;
  const { variable, key, value } = parent!.callee.bindings.find(
    ({ method, key }) => method === callee && key === args[0],
  )!;
  return `goal /${variable}/${key} = ${show(value)}`;
}

function describeExpression(node: Entry, fill: (text: string) => Value, isInner = false): string {
  const name = operatorOf(node);
  if (name === undefined) return show(typeof node.content === "string" ? fill(node.content) : node.value());
  const inner = (key: string) => describeExpression(node.need(key), fill, true);
  if (name === "get") return textOf(fill(node.need("pointer").text()));
  let text: string;
  if (name === "check") text = `${inner("subject")} ${describeRelation(node.need("rel"))} ${inner("object")}`;
  else if (SYMBOLS.has(name)) text = `${inner("a")} ${SYMBOLS.get(name)} ${inner("b")}`;
  else {
    const keys = [...node.fields().keys()].filter((key) =>
      /^([a-z]|-?\d+|condition|selection|default)$/.test(key),
    );
    return `${name}(${keys.map((key) => describeExpression(node.need(key), fill)).join(", ")})`;
  }
  return isInner ? `(${text})` : text;
}

function describeRelation(node: Entry): string {
  if (!node.isObject) return node.text();
  const type = node.need("type").text();
  if (type === "base") return node.need("rel").text();
  const parts = type === "tuple_to_userset" ? ["pivot_rel", "inner"] : ["a", "b"];
  return `${type}(${parts.map((key) => describeRelation(node.need(key))).join(", ")})`;
}

const show = (value: Value) => (typeof value === "string" ? JSON.stringify(value) : textOf(value));
const cut = (text: string) => (text.length > MOST_SHOWN ? `${text.slice(0, MOST_SHOWN)}...` : text);
