import { withRoom } from "../../shared/grow.ts";
import { HORIZON_TICKS } from "../../shared/wire/packed/records.ts";
import { Bitset, wordsFor } from "./bitset.ts";
import type { Handles } from "./handles.ts";
import type { Model } from "./model.ts";
import type { SpatialIndex, View } from "./spatial-index.ts";

/** What a client has at a handle, once all that was sent has arrived. After a loss it is unsure. */
export const Held = { nothing: 0, entity: 1, unsure: 2 } as const;

/** About what a record spends on naming its entity. */
export const HANDLE_BITS = 8;
/** All clients look round on the same ticks, so that they share one build of the index. */
const LOOK_EVERY_TICKS = 4;
/** An entity on the edge of the view must not come and go all the time. */
const LEAVING_RADIUS = 1.1;

/** The zone's picture of one client's entities, and of what that client is owed. Arrays are by handle. */
export class Replica {
  /** The entities that the client should have. */
  readonly wanted = new Bitset();
  readonly pending = new Bitset();
  held = new Uint8Array(0);
  sentAt = new Int32Array(0);
  /** About how wrong the client's extrapolation is, in metres. */
  errors = new Float32Array(0);
  /** Every packet up to this tick has arrived, or is known to be lost. */
  settledTick = -1;
  /** About what it takes to send this tick's changes to a client that is up to date. */
  changedBits = 0;
  private readonly nextWanted = new Bitset();
  private hasLooked = false;

  constructor(
    private readonly model: Model,
    private readonly handles: Handles,
    private readonly index: SpatialIndex,
  ) {}

  /** Once a tick. `own` is a handle that is wanted wherever it is, or -1. */
  follow(view: View, own: number): void {
    const { model, handles, pending } = this;
    this.reserve(handles.limit);
    const looks = view.radius > 0 && (!this.hasLooked || model.tick % LOOK_EVERY_TICKS === 0);
    if (looks) {
      this.nextWanted.words.fill(0);
      this.index.gather(view, this.nextWanted, this.wanted, LEAVING_RADIUS * view.radius);
      if (own >= 0) this.nextWanted.add(own);
      this.hasLooked = true;
    }

    let changedBits = 0;
    const wanted = this.wanted.words;
    const inView = view.radius === 0 ? handles.live.words : looks ? this.nextWanted.words : wanted;
    for (let word = 0, end = wordsFor(handles.limit); word < end; word++) {
      const now = inView[word]! & handles.live.words[word]!;
      const changed = now & model.changed.words[word]!;
      pending.words[word]! |= changed | (now ^ wanted[word]!);
      wanted[word] = now;
      for (let bits = changed; bits !== 0; bits &= bits - 1) {
        const handle = (word << 5) + 31 - Math.clz32(bits & -bits);
        if (this.held[handle] !== Held.nothing) this.errors[handle]! += model.errors[handle]!;
        if (model.changeBits[handle] !== 0) changedBits += HANDLE_BITS + model.changeBits[handle]!;
      }
    }
    this.changedBits = changedBits;
  }

  /** Whether the client is known to hold exactly the version that the entity's change starts from. */
  canChange(handle: number): boolean {
    const { model } = this;
    const sentAt = this.sentAt[handle]!;
    return (
      this.held[handle] === Held.entity &&
      model.changeBits[handle] !== 0 &&
      sentAt <= this.settledTick &&
      sentAt >= model.basedOn[handle]! &&
      sentAt < model.publishedAt[handle]! &&
      // A change is applied at its own tick, and a record cannot name an older one than this.
      model.tick - model.publishedAt[handle]! <= HORIZON_TICKS
    );
  }

  markSent(handle: number): void {
    this.held[handle] = this.wanted.has(handle) ? Held.entity : Held.nothing;
    this.sentAt[handle] = this.model.tick;
    this.errors[handle] = 0;
    this.pending.delete(handle);
  }

  /** The current state is sent in place of what was lost, unless something newer has gone out since. */
  markLost(handles: Int32Array, tick: number): void {
    for (const handle of handles) {
      if (this.sentAt[handle] !== tick) continue;
      this.held[handle] = Held.unsure;
      this.errors[handle]! += 2 * this.model.errors[handle]!;
      this.pending.add(handle);
    }
  }

  private reserve(size: number): void {
    if (size <= this.held.length) return;
    this.held = withRoom(this.held, size);
    const room = this.held.length;
    this.sentAt = withRoom(this.sentAt, room);
    this.errors = withRoom(this.errors, room);
    for (const set of [this.wanted, this.nextWanted, this.pending]) set.reserve(room);
  }
}
