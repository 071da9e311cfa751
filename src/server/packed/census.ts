import { withRoom } from "../../shared/grow.ts";
import type { World } from "../zone/world.ts";
import { Handles, NO_HANDLE } from "./handles.ts";
import type { Model } from "./model.ts";

/** In a zone whose ticks take longer than this, the entities take turns to be read. */
const COMFORTABLE_TICK_MS = 40;
/** However busy the zone, each entity is read twice a second, and a small zone is read whole. */
const SMALLEST_SHARE = 0.1;
const FEWEST_READS = 20_000;
const SHARE_STEP = 0.05;

/** Reads the world into the model, and works out from the ids who has come and who has gone. */
export class Census {
  readonly handles = new Handles();
  private handleAt = new Int32Array(0);
  private countedAt = new Int32Array(0);
  private count = -1;
  /** Of the source's entities, read in each tick. */
  private share = 1;
  private nextIndex = 0;

  constructor(private readonly world: World) {}

  take(model: Model): void {
    const { world } = this;
    const { sourceCount } = world;
    const reads = Math.min(sourceCount, Math.max(FEWEST_READS, Math.ceil(this.share * sourceCount)));
    const start = this.nextIndex % Math.max(1, sourceCount);
    this.nextIndex = start + reads;
    const isSameCast =
      world.count === this.count &&
      this.revisit(model, start, Math.min(sourceCount, start + reads)) &&
      this.revisit(model, 0, start + reads - sourceCount) &&
      this.revisit(model, sourceCount, world.count);
    if (!isSameCast) this.recount(model);
  }

  /** For a tick with no clients. The next census reads everyone, since the model will be stale. */
  skip(): void {
    this.count = -1;
  }

  /** Reads fewer after a slow tick, so that the world keeps its pace, and more after a quick one. */
  fitTo(tickMs: number): void {
    const step = tickMs > COMFORTABLE_TICK_MS ? -SHARE_STEP : SHARE_STEP;
    this.share = Math.max(SMALLEST_SHARE, Math.min(1, this.share * (1 + step)));
  }

  /** False as soon as an index holds another entity than before. */
  private revisit(model: Model, start: number, end: number): boolean {
    const { world, handleAt } = this;
    const { ids } = this.handles;
    for (let index = start; index < end; index++) {
      const handle = handleAt[index]!;
      if (!world.read(index)) {
        if (handle === NO_HANDLE) continue;
        return false;
      }
      if (handle === NO_HANDLE || ids[handle] !== (world.entity.id | 0)) return false;
      model.observe(handle, world.entity);
    }
    return true;
  }

  private recount(model: Model): void {
    const { world, handles } = this;
    const known = this.count;
    this.count = world.count;
    this.handleAt = withRoom(this.handleAt, world.count);
    for (let index = 0; index < world.count; index++) {
      const guess = index < known ? this.handleAt[index]! : NO_HANDLE;
      this.handleAt[index] = world.read(index) ? this.enrol(model, index, guess) : NO_HANDLE;
    }
    for (let handle = handles.live.next(0); handle >= 0; handle = handles.live.next(handle + 1)) {
      if (this.countedAt[handle] === world.tick) continue;
      handles.give(handle);
      model.remove(handle);
    }
  }

  private enrol(model: Model, index: number, guess: number): number {
    const { world, handles } = this;
    const id = world.entity.id | 0;
    let handle = guess !== NO_HANDLE && handles.ids[guess] === id ? guess : handles.find(id);
    if (handle === NO_HANDLE) {
      handle = handles.take(id);
      this.countedAt = withRoom(this.countedAt, handles.limit);
      model.add(handle, world.entity);
    } else if (this.countedAt[handle] === world.tick) {
      world.reportDuplicate(index);
      return NO_HANDLE;
    } else model.observe(handle, world.entity);
    this.countedAt[handle] = world.tick;
    return handle;
  }
}
