import { withRoom } from "../../../shared/grow.ts";
import type { LookSpec } from "../../../shared/physics/check-body.ts";
import { HIDDEN_CLASS } from "../../../shared/physics/contract.ts";
import { type Solver, STATE_FLOATS } from "../../../shared/physics/engine.ts";
import { indexOf } from "../../../shared/physics/handles.ts";
import { putVector } from "../../../shared/physics/states.ts";
import { IndexSet } from "./index-set.ts";

export const CLASS_SHIFT = 24;
const UNDRAWN: Required<LookSpec> = { class: HIDDEN_CLASS, color: 0xffffff, scale: { x: 1, y: 1, z: 1 } };

/** What Skein keeps for each body beside the engine, and who must hear when a body changes. */
export class BodyTable {
  /** Plain data, which a snapshot holds as it is. */
  columns = {
    top: 0,
    /** 0 where no body is. */
    handles: new Int32Array(0),
    /** The colour, under the class. */
    paints: new Int32Array(0),
    scales: new Float32Array(0),
  };
  /** Good for a body after `read`. */
  states = new Float32Array(0);
  /** While someone draws the world: the bodies that were put in a new place, and must not be blended. */
  jumped: IndexSet | undefined;
  private isRead = new Uint8Array(0);
  private readonly watchers: IndexSet[] = [];

  constructor(public solver: Solver) {}

  holds(handle: number): boolean {
    return this.columns.handles[indexOf(handle)] === handle;
  }

  /** A set that gathers each body that is added, changed or removed from now on. It starts with all. */
  watch(): IndexSet {
    const changed = new IndexSet();
    for (let index = 0; index < this.columns.top; index++) changed.add(index);
    this.watchers.push(changed);
    return changed;
  }

  put(handle: number, look: LookSpec | undefined): void {
    const { columns } = this;
    const index = indexOf(handle);
    columns.top = Math.max(columns.top, index + 1);
    columns.handles = withRoom(columns.handles, columns.top);
    columns.handles[index] = handle;
    this.fit();
    this.setLook(index, UNDRAWN);
    if (look !== undefined) this.setLook(index, look);
  }

  delete(index: number): void {
    this.columns.handles[index] = 0;
    this.mark(index);
  }

  setLook(index: number, look: LookSpec): void {
    const { paints, scales } = this.columns;
    const { class: kind = paints[index]! >>> CLASS_SHIFT, color = paints[index]! & 0xffffff, scale } = look;
    paints[index] = (kind << CLASS_SHIFT) | color;
    if (scale !== undefined) putVector(scales, 3 * index, scale);
    this.mark(index);
  }

  mark(index: number): void {
    this.isRead[index] = 0;
    for (let watcher = 0; watcher < this.watchers.length; watcher++) this.watchers[watcher]!.add(index);
  }

  /** Where its state is in `states`. The engine is asked once for each change, however many read it. */
  read(index: number): number {
    const at = index * STATE_FLOATS;
    if (this.isRead[index] === 0) this.solver.read(index, this.states, at);
    this.isRead[index] = 1;
    return at;
  }

  replace(solver: Solver, columns: BodyTable["columns"]): void {
    const top = Math.max(columns.top, this.columns.top);
    this.solver = solver;
    this.columns = columns;
    columns.handles = withRoom(columns.handles, top);
    this.fit();
    for (let index = 0; index < top; index++) this.mark(index);
  }

  private fit(): void {
    const { columns } = this;
    const { length } = columns.handles;
    columns.paints = withRoom(columns.paints, length);
    columns.scales = withRoom(columns.scales, 3 * length);
    this.states = withRoom(this.states, STATE_FLOATS * length);
    this.isRead = withRoom(this.isRead, length);
  }
}
