// The names of one action or alternative, and the templates and pointers that use them.

import { MAX_TEXT_LENGTH } from "../../../../../shared/planner/terms.ts";
import { didYouMean, quote } from "../../../../../shared/wording.ts";
import type { Args, Evaluate, Pointer } from "../program.ts";
import type { State } from "../state.ts";
import { LimitReached, textOf, type Value } from "../values.ts";
import type { Entry } from "./entry.ts";

/** What compiling a domain finds out about it. */
export interface Layout {
  /** The initial state. It gains a slot for each pointer that has no template. */
  readonly state: State;
  readonly declared: ReadonlySet<string>;
  computesVariables: boolean;
  usesRandom: boolean;
}

const TEMPLATE = /\{([^{}]+)\}/;
const POINTER_FIX = 'Write it as "/variable/key"; inside either, "~" is "~0" and "/" is "~1".';

/** The variable and the key, still escaped. */
export function splitPointer(entry: Entry): [string, string] {
  const text = entry.text();
  const parts = /^\/([^/]+)\/([^/]*)$/.exec(text);
  if (parts === null || /~(?![01])/.test(text)) entry.refuse(`${quote(text)} is not a pointer`, POINTER_FIX);
  return [parts[1]!, parts[2]!];
}

export function unescapeToken(token: string): string {
  return token.includes("~") ? token.replaceAll("~1", "/").replaceAll("~0", "~") : token;
}

export class Scope {
  /** How many operators, templates and pointers have been compiled, which is what running them costs. */
  size = 0;
  /** Every pointer that an expression reads. */
  readonly reads: Pointer[] = [];
  /** Parameters, then binds. Of two with one name, the later counts. */
  private readonly places: Map<string, number>;
  private binds = 0;

  constructor(
    readonly layout: Layout,
    private readonly params: readonly string[],
  ) {
    this.places = new Map(params.map((name, place) => [name, place]));
  }

  addBind(name: string): void {
    this.places.set(name, this.params.length + this.binds++);
  }

  /** Undefined unless `text` is exactly `{name}`, of a parameter. */
  paramOf(text: unknown): number | undefined {
    const place = typeof text === "string" ? this.placeOf(text) : undefined;
    return place !== undefined && place < this.params.length ? place : undefined;
  }

  isTemplate({ content }: Entry): boolean {
    return typeof content === "string" && TEMPLATE.test(content);
  }

  /** A literal, or text with names in it. */
  template(entry: Entry): Evaluate {
    this.size++;
    const value = entry.value();
    if (!this.isTemplate(entry)) return () => value;
    const place = this.placeOf(value as string);
    if (place !== undefined) return this.reader(place);
    const text = this.text(entry, value as string, (part) => part);
    return typeof text === "string" ? () => text : text;
  }

  pointer(entry: Entry): Pointer {
    this.size++;
    const tokens = splitPointer(entry);
    const name = this.text(entry, tokens[0], unescapeToken);
    const key = this.text(entry, tokens[1], unescapeToken);
    const nameOf = typeof name === "string" ? () => name : name;
    const keyOf = typeof key === "string" ? () => key : key;
    const text: Evaluate<string> = (machine, args) => `/${nameOf(machine, args)}/${keyOf(machine, args)}`;
    const pointer = (read: Evaluate, slot: Evaluate<number>, fixed = -1) => ({ read, slot, text, fixed });

    if (typeof name !== "string") {
      this.layout.computesVariables = true;
      return pointer(
        (machine, args) => machine.state.read(machine.state.find(name(machine, args)), keyOf(machine, args)),
        (machine, args) =>
          machine.state.slotOf(machine.state.variable(name(machine, args)), keyOf(machine, args)),
      );
    }
    const variable = this.layout.state.variable(name);
    const { index } = variable;
    if (typeof key === "string") {
      const slot = this.layout.state.slotOf(variable, key);
      return pointer(
        ({ state }) => state.values[slot] ?? null,
        () => slot,
        slot,
      );
    }
    // Nearly every other pointer is "/variable/{param}", which is worth the saving of a call.
    const param = this.paramOf(tokens[1]);
    if (param !== undefined) {
      return pointer(
        ({ state }, args) => state.read(state.variables[index], textOf(args[param] as Value)),
        ({ state }, args) => state.slotOf(state.variables[index]!, textOf(args[param] as Value)),
      );
    }
    return pointer(
      (machine, args) => machine.state.read(machine.state.variables[index], key(machine, args)),
      (machine, args) => machine.state.slotOf(machine.state.variables[index]!, key(machine, args)),
    );
  }

  /** For messages: what a template came to, given the arguments and then the values of the binds. */
  fill(text: string, values: Args): Value {
    const place = this.placeOf(text);
    if (place !== undefined) return values[place] as Value;
    return text.replace(new RegExp(TEMPLATE, "g"), (whole, name) =>
      this.places.has(name) ? textOf(values[this.places.get(name)!] as Value) : whole,
    );
  }

  private placeOf(text: string): number | undefined {
    return text.startsWith("{") && text.endsWith("}") ? this.places.get(text.slice(1, -1)) : undefined;
  }

  private reader(place: number): Evaluate {
    const bind = place - this.params.length;
    return bind < 0 ? (_, args) => args[place] as Value : ({ bound }) => bound[bind] as Value;
  }

  private text(entry: Entry, written: string, decode: (part: string) => string): string | Evaluate<string> {
    const [head, ...rest] = written.split(TEMPLATE);
    const literals = [decode(head!)];
    const readers: Evaluate[] = [];
    for (let at = 0; at < rest.length; at += 2) {
      const [name, after] = [rest[at]!, decode(rest[at + 1]!)];
      if (this.places.has(name)) {
        readers.push(this.reader(this.places.get(name)!));
        literals.push(after);
      } else if (this.layout.declared.has(name)) {
        // taskweft lets this pass, and leaves it as it is written.
        literals[literals.length - 1] += `{${name}}${after}`;
      } else {
        const fix = this.places.size > 0 ? didYouMean(name, [...this.places.keys()]) : 'Add it to "params".';
        entry.refuse(`${quote(name)} is neither a parameter nor a bind`, fix);
      }
    }
    this.size += readers.length;
    if (readers.length === 0) return literals[0]!;
    return (machine, args) => {
      let text = literals[0]!;
      for (let at = 0; at < readers.length; at++) {
        text += textOf(readers[at]!(machine, args)) + literals[at + 1]!;
        if (text.length > MAX_TEXT_LENGTH)
          throw new LimitReached(`${quote(written)} grew to over ${MAX_TEXT_LENGTH} characters`);
      }
      return text;
    };
  }
}
