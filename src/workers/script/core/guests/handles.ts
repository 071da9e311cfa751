import { type Machine, Trap } from "../riscv/index.ts";
import {
  badCall,
  ITEM_BYTES,
  isDictionary,
  isList,
  isTuple,
  type Meter,
  textIn,
  type Variant,
} from "./variant.ts";

export const NO_HANDLE = -(2 ** 31);
/** Whatever a guest's memory. It keeps every value within what an engine can hold, and bounds the time of a host call. */
export const MOST_HELD = 32 * 2 ** 20;

/** The values that the host keeps for a guest, and the account of what they cost. */
export class Handles implements Meter {
  /** Handles from 0 up, which last for one call. */
  scoped: Variant[] = [];
  /** Handles from -1 down. All that are made during start-up are these. */
  permanent: Variant[] = [];
  isStarting = true;
  /** Bytes asked for since what the guest holds was last weighed. */
  unweighed = 0;
  private inThisCall = 0;

  constructor(private readonly machine: Machine) {}

  add(value: Variant, isPermanent = this.isStarting): number {
    this.spend(ITEM_BYTES);
    return isPermanent ? -this.permanent.push(value) : this.scoped.push(value) - 1;
  }

  has(handle: number): boolean {
    return handle < this.scoped.length && handle >= -this.permanent.length;
  }

  get(handle: number): Variant {
    if (this.has(handle)) return (handle < 0 ? this.permanent[-handle - 1] : this.scoped[handle]) as Variant;
    throw badCall(
      `used handle ${handle}, which it does not hold (one from an earlier call must be made permanent)`,
    );
  }

  /** Gives the handle that now holds the value: a new one, if this one was not in use. */
  replace(handle: number, value: Variant): number {
    if (!this.has(handle)) return this.add(value);
    if (handle < 0) this.permanent[-handle - 1] = value;
    else this.scoped[handle] = value;
    return handle;
  }

  /** Call it before the memory is taken, or the work done. */
  spend(bytes: number): void {
    this.inThisCall += bytes;
    if (!(this.inThisCall <= 2 * this.limit)) throw this.overLimit();
    this.unweighed += bytes;
    this.machine.charge(bytes);
  }

  /** Gives what the exchange with the host has spent. */
  endExchange(): number {
    const spent = this.inThisCall;
    this.inThisCall = 0;
    return spent;
  }

  /** After each of the guest's calls to the host. Weighing takes time, so it waits until there is cause. */
  settle(): void {
    this.endExchange();
    if (this.unweighed > this.limit / 2) {
      const weight = weigh([this.scoped, this.permanent]);
      this.unweighed = 0;
      this.machine.charge(weight);
      if (weight > this.limit) throw this.overLimit();
    }
  }

  /** Copies of one long string cost nothing to make, and so can pile up between weighings. A snapshot spells each out. */
  checkSaving(properties: Variant[]): void {
    if (weigh([this.scoped, this.permanent, properties]) > 2 * MOST_HELD) throw this.overLimit();
  }

  private get limit(): number {
    return Math.min(this.machine.layout.memoryBytes, MOST_HELD);
  }

  private overLimit(): Trap {
    return new Trap(
      "out-of-memory",
      `needs over ${this.limit} bytes for its strings, arrays and dictionaries`,
    );
  }
}

function weigh(roots: Variant[][]): number {
  const containers = new Set<Variant>(roots.map((items) => ({ type: 0, items })));
  let bytes = 0;
  const count = (value: Variant) => {
    bytes += ITEM_BYTES * (isTuple(value) ? 2 : 1) + (textIn(value)?.length ?? 0);
    if (isList(value) || isDictionary(value)) containers.add(value);
  };
  for (const container of containers) {
    if (isList(container)) container.items.forEach(count);
    if (!isDictionary(container)) continue;
    for (const [key, entry] of container.entries) {
      bytes += key.length;
      entry.forEach(count);
    }
  }
  return bytes;
}
