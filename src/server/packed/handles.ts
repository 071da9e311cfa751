import { withRoom } from "../../shared/grow.ts";
import { Bitset } from "./bitset.ts";

export const NO_HANDLE = -1;

/** Gives each live id a small number, which is what records name. A freed one is used again. */
export class Handles {
  /** No handle is this high. */
  limit = 0;
  readonly live = new Bitset();
  /** By handle, as signed 32-bit integers. */
  ids = new Int32Array(0);
  private readonly byId = new Map<number, number>();
  private readonly free: number[] = [];

  find(id: number): number {
    return this.byId.get(id) ?? NO_HANDLE;
  }

  take(id: number): number {
    const handle = this.free.pop() ?? this.limit++;
    this.ids = withRoom(this.ids, this.limit);
    this.live.reserve(this.limit);
    this.ids[handle] = id;
    this.live.add(handle);
    this.byId.set(id, handle);
    return handle;
  }

  give(handle: number): void {
    this.byId.delete(this.ids[handle]!);
    this.live.delete(handle);
    this.free.push(handle);
  }
}
