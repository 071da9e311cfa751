// The state of a search: one flat list of values, changed in place, with a trail by which to undo the changes.

import { MAX_NEW_KEYS } from "../../../../shared/planner/terms.ts";
import { LimitReached, type Value } from "./values.ts";

class Variable {
  constructor(
    readonly name: string,
    /** Its place among the state's variables. */
    readonly index: number,
    /** A key keeps its slot when it is taken away again. */
    readonly slots = new Map<string, number>(),
    /** The slots that have a value, in the order in which they got one. */
    readonly order: number[] = [],
  ) {}
}

export interface StateWatcher {
  /** Called before the change. */
  onChange(slot: number, from: Value | undefined, to: Value | undefined): void;
}

export class State {
  /** By slot: its value, or undefined if there is none; and its variable and key. */
  values: (Value | undefined)[] = [];
  owners: Variable[] = [];
  keys: string[] = [];
  readonly variables: Variable[] = [];
  watcher: StateWatcher | undefined;
  /** The length of the trail, to give to `undo`. */
  writes = 0;
  /** How many slots it has beyond those that it was copied with. */
  private newSlots = 0;
  private readonly named = new Map<string, Variable>();
  private readonly trailSlots: number[] = [];
  private readonly trailValues: (Value | undefined)[] = [];

  /** Every slot and variable has the same number in the copy, so compiled pointers work on both. */
  copy(): State {
    const copy = new State();
    for (const { name, index, slots, order } of this.variables) {
      copy.variables.push(new Variable(name, index, new Map(slots), order.slice()));
      copy.named.set(name, copy.variables[index]!);
    }
    copy.values = this.values.slice();
    copy.keys = this.keys.slice();
    copy.owners = this.owners.map(({ index }) => copy.variables[index]!);
    return copy;
  }

  find(name: string): Variable | undefined {
    return this.named.get(name);
  }

  variable(name: string): Variable {
    let variable = this.named.get(name);
    if (variable === undefined) {
      variable = new Variable(name, this.variables.length);
      this.variables.push(variable);
      this.named.set(name, variable);
    }
    return variable;
  }

  slotOf(variable: Variable, key: string): number {
    return variable.slots.get(key) ?? this.addSlot(variable, key);
  }

  read(variable: Variable | undefined, key: string): Value {
    const slot = variable?.slots.get(key);
    return slot === undefined ? null : (this.values[slot] ?? null);
  }

  set(variable: string, key: string, value: Value): void {
    this.write(this.slotOf(this.variable(variable), key), value);
  }

  write(slot: number, value: Value): void {
    const old = this.values[slot];
    this.watcher?.onChange(slot, old, value);
    if (old === undefined) this.owners[slot]!.order.push(slot);
    this.trailSlots[this.writes] = slot;
    this.trailValues[this.writes++] = old;
    this.values[slot] = value;
  }

  undo(writes: number): void {
    const { values, trailSlots, trailValues, watcher } = this;
    for (let at = this.writes - 1; at >= writes; at--) {
      const slot = trailSlots[at]!;
      const old = trailValues[at];
      watcher?.onChange(slot, values[slot], old);
      if (old === undefined) this.owners[slot]!.order.pop();
      values[slot] = old;
    }
    this.writes = writes;
  }

  slotsWrittenSince(writes: number): number[] {
    return this.trailSlots.slice(writes, this.writes);
  }

  /** How much memory its searches have left it with, in entries. */
  get growth(): number {
    return this.newSlots + this.trailSlots.length;
  }

  private addSlot(variable: Variable, key: string): number {
    if (++this.newSlots > MAX_NEW_KEYS) throw new LimitReached("it added over a million keys to the state");
    variable.slots.set(key, this.values.length);
    this.owners.push(variable);
    this.keys.push(key);
    return this.values.push(undefined) - 1;
  }
}
