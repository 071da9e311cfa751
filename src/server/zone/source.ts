import type { EntityState } from "../../shared/wire/encode.ts";

export const MAX_ENTITIES = 1_000_000;

/** Where a zone's entities come from. The zone pulls from it, and only for the records that it sends. */
export interface EntitySource {
  /** How many entities there are now. It may change between ticks. */
  readonly count: number;
  /** Advances the world by one tick. */
  step?(seconds: number): void;
  /**
   * Describes the entity at `index`, from 0 to `count - 1`. `out` arrives at rest at the origin, with
   * `index` as its id and every other field 0. It is reused, so do not keep it.
   */
  read(index: number, out: EntityState): void;
  /** Lets `zone.setEntityCount` work. */
  setCount?(count: number): void;
}
