// Remembers each pair of state and task list that a search has come to, by a hash of 53 bits. A pair that comes
// again has either failed already, or lies on the same branch and would lead round for ever.

import type { Task } from "./program.ts";
import type { State, StateWatcher } from "./state.ts";
import { Boxed, isList, type Value } from "./values.ts";

export const NEW = 0;
const FAILED = 1;
export const CIRCLE = 2;

/** Past this many pairs or values, it remembers no more. */
const MOST_REMEMBERED = 1_000_000;
const SMALL = 2 ** 30 - 1;
const ABSENT = -1;

function mixLow(hash: number, word: number): number {
  const mixed = Math.imul(hash ^ word, 0x9e3779b1);
  const again = Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
  return again ^ (again >>> 13);
}

function mixHigh(hash: number, word: number): number {
  const mixed = Math.imul(hash + word, 0xcc9e2d51);
  const again = Math.imul(mixed ^ (mixed >>> 16), 0xc2b2ae35);
  return again ^ (again >>> 14);
}

export class Memory implements StateWatcher {
  /** Of how the state differs from when this began to watch it. Undoing a write undoes its part. */
  private low = 0;
  private high = 0;
  /** Numbered as they are met, so that nothing depends on what earlier searches left in the state. */
  private readonly ids = new Map<unknown, number>();
  private readonly slotIds: number[] = [];
  private slotCount = 0;
  /** Where in its branch each pair was met, and the pair at each place of the present branch. */
  private readonly places = new Map<number, number>();
  private readonly branch: number[] = [];
  private readonly unhashed: Task[] = [];
  private isFull = false;

  constructor(
    private readonly state: State,
    private readonly scanned: ReadonlySet<number>,
  ) {
    state.watcher = this;
  }

  onChange(slot: number, from: Value | undefined, to: Value | undefined): void {
    if (this.isFull) return;
    while (this.slotIds.length <= slot) this.slotIds.push(0);
    this.slotIds[slot] ||= ++this.slotCount;
    const id = this.slotIds[slot]!;
    this.toggle(id, this.idOf(from));
    this.toggle(id, this.idOf(to));
    const { index, order } = this.state.owners[slot]!;
    // The order of its keys decides what a scan finds first.
    if ((from === undefined || to === undefined) && this.scanned.has(index))
      this.toggle(-id, from === undefined ? order.length : order.length - 1);
  }

  /** `place` is how many choices lie before this one on the branch. */
  visit(tasks: Task, place: number): number {
    if (this.isFull) return NEW;
    this.hash(tasks);
    const key =
      (mixLow(this.low, tasks.hashLow) >>> 0) * 2 ** 21 + (mixHigh(this.high, tasks.hashHigh) >>> 11);
    const earlier = this.places.get(key);
    if (earlier !== undefined) return earlier < place && this.branch[earlier] === key ? CIRCLE : FAILED;
    this.places.set(key, place);
    this.branch[place] = key;
    this.isFull = this.places.size + this.ids.size > MOST_REMEMBERED;
    return NEW;
  }

  private toggle(slotId: number, valueId: number): void {
    this.low ^= mixLow(mixLow(1, slotId), valueId);
    this.high ^= mixHigh(mixHigh(1, slotId), valueId);
  }

  private hash(tasks: Task): void {
    const { unhashed } = this;
    for (let task: Task | undefined = tasks; task?.hashLow === -1; task = task.next) unhashed.push(task);
    for (let task = unhashed.pop(); task !== undefined; task = unhashed.pop()) {
      const callee = this.idOf(task.callee);
      let low = mixLow(mixLow(2, task.next?.hashLow ?? 0), callee);
      let high = mixHigh(mixHigh(2, task.next?.hashHigh ?? 0), callee);
      for (const arg of task.args) {
        const id = this.idOf(arg);
        low = mixLow(low, id);
        high = mixHigh(high, id);
      }
      task.hashLow = low & SMALL;
      task.hashHigh = high & SMALL;
    }
  }

  /** A small whole number is its own id, and the others are negative. */
  private idOf(thing: unknown): number {
    if (typeof thing === "number" && (thing & SMALL) === thing) return thing;
    if (thing === undefined) return ABSENT;
    let key = thing;
    if (thing instanceof Boxed) key = `\0${thing.long ?? `${thing.number}.${1 / thing.number}`}`;
    else if (isList(thing)) key = `\0[${thing.map((item) => this.idOf(item))}`;
    else if (typeof thing === "string" && thing.charCodeAt(0) === 0) key = `\0${thing}`;
    let id = this.ids.get(key);
    if (id === undefined) {
      id = ABSENT - 1 - this.ids.size;
      this.ids.set(key, id);
    }
    return id;
  }
}
