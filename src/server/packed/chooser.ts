import { withRoom } from "../../shared/grow.ts";
import { MOTION_SIZE, RecordKind } from "../../shared/wire/packed/records.ts";
import type { Model } from "./model.ts";
import { HANDLE_BITS, Held, type Replica } from "./replica.ts";
import type { View } from "./spatial-index.ts";

/** An estimate. What is really spent is made up for in the next tick. */
const WHOLE_BITS = 160;

/** What a missing entity counts as at first, in metres of error. */
const ABSENCE_METRES = 0.5;
/** Closer than this, distance no longer matters. */
const NEAR_METRES = 4;
/** An error grows while it waits, so nothing waits for ever. */
const GROWTH_PER_TICK = 1.1;
const SMALLEST_ERROR_METRES = 0.01;
const LARGEST_ERROR_METRES = 1e6;
/** A change that is put off may need a whole record later, so changes go first while they fit in this share. */
const CHANGES_FIRST_SHARE = 0.9;

/** A rank is a float's exponent and first three digits: a logarithm that takes no time. */
const RANK_SHIFT = 20;
const TOP_RANK = 0x7ff;

/** Picks a client's most urgent records within a budget, with no sorting. One serves all clients in turn. */
export class Chooser {
  /** The chosen handles, rising, and each one's `RecordKind`. */
  handles = new Int32Array(0);
  kinds = new Uint8Array(0);
  count = 0;
  /** Whether anything had to wait. */
  isShort = false;

  private bits = new Uint8Array(0);
  private ranks = new Int32Array(0);
  private readonly bitsByRank = new Int32Array(TOP_RANK + 1);
  private readonly priority = new Float32Array(1);
  private readonly priorityBits = new Int32Array(this.priority.buffer);

  constructor(private readonly model: Model) {}

  choose(replica: Replica, view: View, budgetBits: number): void {
    const { model } = this;
    const { pending, wanted, held } = replica;
    this.reserve(held.length);
    const { handles, kinds, bits } = this;
    let count = 0;
    let changeBits = 0;
    let allBits = 0;
    for (let handle = pending.next(0); handle >= 0; handle = pending.next(handle + 1)) {
      if (!wanted.has(handle)) {
        if (held[handle] === Held.nothing) {
          pending.delete(handle);
          continue;
        }
        kinds[count] = RecordKind.removal;
        bits[count] = HANDLE_BITS;
      } else if (replica.canChange(handle)) {
        kinds[count] = RecordKind.change;
        bits[count] = HANDLE_BITS + model.changeBits[handle]!;
        changeBits += bits[count]!;
      } else {
        kinds[count] = RecordKind.whole;
        bits[count] = WHOLE_BITS;
      }
      allBits += bits[count]!;
      handles[count++] = handle;
    }
    this.count = count;
    this.isShort = allBits > budgetBits;
    if (!this.isShort) return;
    this.rank(replica, view, changeBits <= CHANGES_FIRST_SHARE * budgetBits);
    this.keepBest(budgetBits);
  }

  private rank({ held, errors }: Replica, view: View, changesGoFirst: boolean): void {
    const { handles, kinds, bits, ranks, bitsByRank, priority, priorityBits } = this;
    const { motions, unitsPerMetre } = this.model;
    bitsByRank.fill(0);
    for (let at = 0; at < this.count; at++) {
      const handle = handles[at]!;
      let rank = TOP_RANK;
      if (kinds[at] === RecordKind.whole || (kinds[at] === RecordKind.change && !changesGoFirst)) {
        const x = motions[handle * MOTION_SIZE]! / unitsPerMetre - view.x;
        const y = motions[handle * MOTION_SIZE + 1]! / unitsPerMetre - view.y;
        const z = motions[handle * MOTION_SIZE + 2]! / unitsPerMetre - view.z;
        const least = held[handle] === Held.nothing ? ABSENCE_METRES : SMALLEST_ERROR_METRES;
        errors[handle] = Math.min(LARGEST_ERROR_METRES, GROWTH_PER_TICK * Math.max(least, errors[handle]!));
        priority[0] = errors[handle]! / (NEAR_METRES + Math.sqrt(x * x + y * y + z * z));
        rank = priorityBits[0]! >> RANK_SHIFT;
      }
      ranks[at] = rank;
      bitsByRank[rank]! += bits[at]!;
    }
  }

  private keepBest(budgetBits: number): void {
    const { handles, kinds, bits, ranks, bitsByRank } = this;
    let lowest = TOP_RANK;
    let spare = budgetBits;
    while (lowest > 0 && bitsByRank[lowest]! <= spare) spare -= bitsByRank[lowest--]!;

    let kept = 0;
    for (let at = 0; at < this.count; at++) {
      if (ranks[at]! < lowest || (ranks[at] === lowest && spare <= 0)) continue;
      if (ranks[at] === lowest) spare -= bits[at]!;
      handles[kept] = handles[at]!;
      kinds[kept++] = kinds[at]!;
    }
    this.count = kept;
  }

  private reserve(size: number): void {
    this.handles = withRoom(this.handles, size);
    this.kinds = withRoom(this.kinds, size);
    this.bits = withRoom(this.bits, size);
    this.ranks = withRoom(this.ranks, size);
  }
}
