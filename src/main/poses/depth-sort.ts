// Sorts a blended kind's instances from back to front, with points drawn into textures, which both back ends
// can do. Each entry finds its own place by counting those before it, so three passes do for any number.

import { Fn, If, instanceIndex, ivec2, Loop, texture, uint, uniform, uvec4, vec2 } from "three/tsl";
import { type Camera, type Node, Vector3, type WebGPURenderer } from "three/webgpu";
import { pointPass, renderInto, wordTarget } from "../gpu/point-pass.ts";
import type { FrameUniforms } from "./motion.ts";
import { shownPose } from "./motion-nodes.ts";
import { floatToBits, type Quad } from "./record-nodes.ts";
import type { KindPages, PoseStore } from "./store.ts";

const ROW_BITS = 8;
const ROW = 2 ** ROW_BITS;
/** The merge's work grows with the square of the count. */
const MOST_SORTED = 2 ** 15;

const texelOf = (index: Node<"uint">) =>
  ivec2(index.bitAnd(uint(ROW - 1)).toInt(), index.shiftRight(uint(ROW_BITS)).toInt());

/** An entry is a key, a slot and its first index, which breaks ties so that no two share a place. */
const precedes = (a: Quad, b: Quad) => a.x.lessThan(b.x).or(a.x.equal(b.x).and(a.z.lessThan(b.z)));

class Entries {
  readonly target = wordTarget(ROW, MOST_SORTED / ROW);
  readonly node = texture(this.target.texture);

  at(index: Node<"uint">): Quad {
    return this.node.load(texelOf(index)) as unknown as Quad;
  }
}

export class DepthSort {
  /** First the keys, and at last the merged list. */
  private readonly whole = new Entries();
  private readonly rows = new Entries();
  /** Whichever of them holds the result. */
  private readonly sorted = texture(this.rows.target.texture);
  /** 0 while there are too few to sort, or too many. */
  private readonly count = uniform(0, "uint");
  /** The camera's Z axis. */
  private readonly backward = uniform(new Vector3());
  private readonly keyPass;
  private readonly rowPass;
  private readonly mergePass;

  constructor(
    private readonly renderer: WebGPURenderer,
    store: PoseStore,
    private readonly pages: KindPages,
    frame: FrameUniforms,
  ) {
    const size = vec2(ROW, MOST_SORTED / ROW);
    const pass = (value: Quad, place: Node<"uint">) => pointPass(1, { value, texel: texelOf(place), size });
    const keyed = Fn(() => {
      const slot = pages.slot.toVar();
      const depth = shownPose(store.quadsOf(slot), frame).position.dot(this.backward);
      return uvec4(orderedBits(depth), slot, instanceIndex, 0);
    });
    this.keyPass = pass(keyed(), instanceIndex);
    this.rowPass = pass(this.whole.at(instanceIndex), this.placeInRow());
    this.mergePass = pass(this.rows.at(instanceIndex), this.placeInAll());
    for (const { target } of [this.whole, this.rows]) renderer.initRenderTarget(target);
  }

  /** The slot of the instance being drawn. */
  get slot(): Node<"uint"> {
    const entry = this.sorted.load(texelOf(instanceIndex.bitAnd(uint(MOST_SORTED - 1)))) as unknown as Quad;
    return instanceIndex.lessThan(this.count).select(entry.y.toVar(), this.pages.slot.toVar());
  }

  /** Once a frame, after the store's flush. */
  update(count: number, camera: Camera): void {
    const { renderer, whole, rows } = this;
    this.count.value = count < 2 || count > MOST_SORTED ? 0 : count;
    if (this.count.value === 0) return;
    this.backward.value.setFromMatrixColumn(camera.matrixWorld, 2);
    this.keyPass.count = this.rowPass.count = this.mergePass.count = count;
    renderInto(renderer, whole.target, this.keyPass);
    renderInto(renderer, rows.target, this.rowPass);
    if (count > ROW) renderInto(renderer, whole.target, this.mergePass);
    this.sorted.value = (count > ROW ? whole : rows).target.texture;
  }

  dispose(): void {
    for (const { geometry, material } of [this.keyPass, this.rowPass, this.mergePass]) {
      geometry.dispose();
      material.dispose();
    }
    this.whole.target.dispose();
    this.rows.target.dispose();
  }

  private endOfRow(start: Node<"uint">): Node<"uint"> {
    const end = start.add(uint(ROW));
    return end.lessThan(this.count).select(end, this.count).toVar();
  }

  private placeInRow(): Node<"uint"> {
    return Fn(() => {
      const own = this.whole.at(instanceIndex).toVar();
      const start = instanceIndex.shiftRight(uint(ROW_BITS)).shiftLeft(uint(ROW_BITS)).toVar();
      const place = start.toVar();
      Loop({ start, end: this.endOfRow(start), type: "uint" }, ({ i }) => {
        If(precedes(this.whole.at(i).toVar(), own), () => {
          place.addAssign(uint(1));
        });
      });
      return place;
    })();
  }

  /** Each row is sorted by now, so a binary search counts its entries that come first. */
  private placeInAll(): Node<"uint"> {
    return Fn(() => {
      const own = this.rows.at(instanceIndex).toVar();
      const place = uint(0).toVar();
      const rowCount = this.count.add(uint(ROW - 1)).shiftRight(uint(ROW_BITS));
      Loop({ start: uint(0), end: rowCount, type: "uint" }, ({ i }) => {
        const start = i.shiftLeft(uint(ROW_BITS)).toVar();
        const low = start.toVar();
        const high = this.endOfRow(start);
        // The types do not know that a condition makes a `while` loop.
        Loop(low.lessThan(high) as never, () => {
          const middle = low.add(high).shiftRight(uint(1)).toVar();
          If(precedes(this.rows.at(middle).toVar(), own), () => {
            low.assign(middle.add(uint(1)));
          }).Else(() => {
            high.assign(middle);
          });
        });
        place.addAssign(low.sub(start));
      });
      return place;
    })();
  }
}

/** Whole numbers in the order of the floats, so that even a NaN has one place. */
function orderedBits(value: Node<"float">): Node<"uint"> {
  const bits = floatToBits(value).toVar();
  const sign = uint(1).shiftLeft(uint(31));
  return bits.lessThan(sign).select(bits.bitOr(sign), bits.bitNot());
}
