import { withRoom } from "../../../../shared/grow.ts";
import { MATRIX_FLOATS } from "../../../../shared/stream/terms.ts";

/** Each run of one batch is a draw call on main, which must not grow with the number of instances. */
export const MOST_RUNS = 64;

/** Orders transparent instances from far to near, by their origins. Equals keep the sender's order. */
export class DepthOrder {
  private members = new Uint32Array(0);
  private sorted = new Uint32Array(0);
  private count = 0;
  /** Pairs of an instance and its rank, which the engine sorts as 64-bit numbers with no callback. */
  private pairs = new Uint32Array(0);
  private readonly depth = new Float32Array(1);
  private readonly depthBits = new Int32Array(this.depth.buffer);

  clear(capacity: number): void {
    this.members = withRoom(this.members, capacity);
    this.count = 0;
  }

  add(instance: number): void {
    this.members[this.count++] = instance;
  }

  /**
   * Good until the next call. It has at most `MOST_RUNS` runs, or one for each of `batches` if they are more:
   * where the exact order has too many, it is cut into slabs by depth, and each slab is drawn batch by batch.
   */
  sort(transforms: Float32Array, clip: number[], batchOf: Int32Array, batches: number): Uint32Array {
    const { count, members, depth, depthBits } = this;
    this.sorted = withRoom(this.sorted, count);
    this.pairs = withRoom(this.pairs, 2 * count);
    const { pairs, sorted } = this;
    const keys = new BigUint64Array(pairs.buffer, 0, count);
    const [x = 0, y = 0, z = 0] = clip.slice(8);
    for (let place = 0; place < count; place++) {
      const at = members[place]! * MATRIX_FLOATS;
      depth[0] = x * transforms[at + 3]! + y * transforms[at + 7]! + z * transforms[at + 11]! + 0;
      const bits = depthBits[0]!;
      pairs[2 * place] = members[place]!;
      // Floats in falling order, as whole numbers in rising order.
      pairs[2 * place + 1] = bits < 0 ? bits : bits ^ 0x7fffffff;
    }
    keys.sort();

    let runs = 0;
    for (let place = 0; place < count; place++) {
      sorted[place] = pairs[2 * place]!;
      if (place === 0 || batchOf[sorted[place]!] !== batchOf[sorted[place - 1]!]) runs++;
    }
    if (runs > MOST_RUNS) {
      const slabs = Math.max(1, Math.floor(MOST_RUNS / batches));
      for (let place = 0; place < count; place++) {
        pairs[2 * place] = place;
        pairs[2 * place + 1] = (Math.floor((place * slabs) / count) << 16) + batchOf[sorted[place]!]!;
      }
      keys.sort();
      for (let place = 0; place < count; place++) pairs[2 * place] = sorted[pairs[2 * place]!]!;
      for (let place = 0; place < count; place++) sorted[place] = pairs[2 * place]!;
    }
    return sorted.subarray(0, count);
  }
}
