// The binding's raw layer. Its wrappers allocate on every call, so the core passes addresses and reads the heap.

import instantiate from "@recast-navigation/wasm";
import type { Vec3 } from "../../../shared/vectors.ts";
import { pointFrom } from "./points.ts";

export type Detour = typeof instantiate;

/** A new instance, with a heap of its own. */
export function loadDetour(): Promise<Detour> {
  return instantiate();
}

/** Bits of a status. */
export const FAILURE = 1 << 31;
export const BUFFER_TOO_SMALL = 1 << 4;
export const OUT_OF_NODES = 1 << 5;

/** The raw layer takes an address wherever its types ask for an array or an object. */
export type ByAddress<Methods> = {
  [Name in keyof Methods]: Methods[Name] extends (...parameters: infer All) => infer Result
    ? (...parameters: { [Index in keyof All]: number }) => Result
    : Methods[Name];
};

/** Owns things on Detour's heap, where nothing is collected. The heap moves as it grows: keep no view of it. */
export class Arena {
  private readonly releases: (() => void)[] = [];

  constructor(readonly detour: Detour) {}

  /** The address of that many words, all zero. */
  words(count: number): number {
    const address = this.detour._malloc(4 * count);
    this.detour.HEAPU8.fill(0, address, address + 4 * count);
    this.defer(() => this.detour._free(address));
    return address;
  }

  own<Thing extends object>(thing: Thing): Thing {
    this.defer(() => {
      // Some of the binding's classes wrap an object of Detour's, which only this method frees.
      (thing as { destroy?(): void }).destroy?.();
      this.detour.destroy(thing);
    });
    return thing;
  }

  defer(release: () => void): void {
    this.releases.push(release);
  }

  /** The address that the word `index` words after `address` holds. */
  follow(address: number, index = 0): number {
    return this.detour.HEAPU32[(address >> 2) + index]!;
  }

  /** Returns the address. */
  put(address: number, { x, y, z }: Vec3): number {
    const floats = this.detour.HEAPF32;
    floats[address >> 2] = x;
    floats[(address >> 2) + 1] = y;
    floats[(address >> 2) + 2] = z;
    return address;
  }

  get(address: number, out: Vec3): void {
    pointFrom(this.detour.HEAPF32, address >> 2, out);
  }

  dispose(): void {
    for (const release of this.releases.splice(0).reverse()) release();
  }
}
