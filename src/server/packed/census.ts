import { withRoom } from "../../shared/grow.ts";
import type { World } from "../zone/world.ts";
import { Handles, NO_HANDLE } from "./handles.ts";
import type { Model } from "./model.ts";

/** In a zone whose ticks take longer than this, the source's entities take turns to be read. */
const COMFORTABLE_TICK_MS = 40;
/** However busy the zone, each entity is read twice a second, and a small zone is read whole. */
const SMALLEST_SHARE = 0.1;
const FEWEST_READS = 20_000;
const SHARE_STEP = 0.05;

/** A range of the world's indices, and the handle that each had when it was last read. */
class Section {
  first = 0;
  handles = new Int32Array(0);

  constructor(readonly number: number) {}
}

/** Reads the world into the model, and works out from the ids who has come and who has gone. */
export class Census {
  readonly handles = new Handles();
  // Apart, so that a player who joins does not have a large source counted again.
  private readonly source = new Section(0);
  private readonly players = new Section(1);
  // By handle.
  private countedAt = new Int32Array(0);
  private sectionOf = new Uint8Array(0);
  /** Of the source's entities, read in each tick. */
  private share = 1;
  private nextIndex = 0;
  private lastTick = 0;

  constructor(
    private readonly world: World,
    private readonly model: Model,
  ) {}

  take(): void {
    const { world, source, players } = this;
    const { sourceCount } = world;
    // Nothing is read while there are no clients, so after a gap all of the model is stale.
    const share = world.tick === this.lastTick + 1 ? this.share : 1;
    const reads = Math.min(sourceCount, Math.max(FEWEST_READS, Math.ceil(share * sourceCount)));
    const start = this.nextIndex % Math.max(1, sourceCount);
    this.nextIndex = start + reads;
    this.lastTick = world.tick;
    const isSameSource =
      sourceCount === source.handles.length &&
      this.revisit(source, start, Math.min(sourceCount, start + reads)) &&
      this.revisit(source, 0, start + reads - sourceCount);
    if (!isSameSource) this.recount(source, sourceCount);

    const count = world.count - sourceCount;
    players.first = sourceCount;
    if (count !== players.handles.length || !this.revisit(players, 0, count)) this.recount(players, count);
  }

  /** Reads fewer after a slow tick, so that the world keeps its pace, and more after a quick one. */
  fitTo(tickMs: number): void {
    const step = tickMs > COMFORTABLE_TICK_MS ? -SHARE_STEP : SHARE_STEP;
    this.share = Math.max(SMALLEST_SHARE, Math.min(1, this.share * (1 + step)));
  }

  /** False as soon as an index holds another entity than before. */
  private revisit({ first, handles }: Section, start: number, end: number): boolean {
    const { world, model } = this;
    const { ids } = this.handles;
    for (let at = start; at < end; at++) {
      const handle = handles[at]!;
      if (!world.read(first + at)) {
        if (handle === NO_HANDLE) continue;
        return false;
      }
      if (handle === NO_HANDLE || ids[handle] !== (world.entity.id | 0)) return false;
      model.observe(handle, world.entity);
    }
    return true;
  }

  private recount(section: Section, count: number): void {
    const { world } = this;
    const before = section.handles;
    section.handles = new Int32Array(count).fill(NO_HANDLE);
    for (let at = 0; at < count; at++) {
      if (!world.read(section.first + at)) continue;
      section.handles[at] = this.enrol(section, at < before.length ? before[at]! : NO_HANDLE);
      if (section.handles[at] === NO_HANDLE) world.reportDuplicate(section.first + at);
    }
    for (const handle of before) {
      if (handle === NO_HANDLE || this.countedAt[handle] === world.tick) continue;
      this.handles.give(handle);
      this.model.remove(handle);
    }
  }

  /** The handle of the entity just read, or `NO_HANDLE` if another has its id. */
  private enrol(section: Section, guess: number): number {
    const { world, handles, model } = this;
    const id = world.entity.id | 0;
    let handle = guess !== NO_HANDLE && handles.ids[guess] === id ? guess : handles.find(id);
    if (handle === NO_HANDLE) {
      handle = handles.take(id);
      this.countedAt = withRoom(this.countedAt, handles.limit);
      this.sectionOf = withRoom(this.sectionOf, handles.limit);
      this.sectionOf[handle] = section.number;
      model.add(handle, world.entity);
    } else if (this.countedAt[handle] === world.tick || this.sectionOf[handle] !== section.number) {
      return NO_HANDLE;
    } else model.observe(handle, world.entity);
    this.countedAt[handle] = world.tick;
    return handle;
  }
}
