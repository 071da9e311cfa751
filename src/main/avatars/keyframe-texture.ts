import { int, uniform } from "three/tsl";
import { KEYFRAME_MS, type Keyframes } from "../../shared/humanoid/contract.ts";
import { Palette, skin } from "../animation/skinning.ts";
import type { Deform } from "../poses/entity-nodes.ts";
import { floatsOf } from "../poses/record-nodes.ts";

/** The net worker's keyframes on the GPU: one upload a tick, straight from shared memory, and one uniform a frame. */
export class KeyframeTexture {
  /** The keyframe on the GPU: for each seat, the earlier pose and then the later. */
  poses: Float32Array;
  /** How far this frame is from the earlier to the later. */
  readonly blend = uniform(0);
  private readonly palette: Palette;
  private keyframes: Keyframes | undefined;
  private shown = 0;

  constructor(columns: number) {
    this.palette = new Palette(columns, 2);
    this.poses = this.palette.matrices;
  }

  readonly deform: Deform = (builder, slot) => {
    const earlier = int(floatsOf(slot.data).y).mul(2).toVar();
    skin(builder, this.palette, [
      { pose: earlier, weight: this.blend.oneMinus() },
      { pose: earlier.add(1), weight: this.blend },
    ]);
  };

  attach(keyframes: Keyframes): void {
    const { texture } = this.palette;
    this.keyframes = keyframes;
    this.shown = 0;
    // three.js makes a texture again, at its new size, only after this.
    texture.dispose();
    texture.image = { ...texture.image, height: 2 * keyframes.seats };
    this.show(keyframes.newest);
  }

  /** Once a frame. */
  follow({ time }: { readonly time: number }): void {
    const { keyframes } = this;
    if (keyframes === undefined) return;
    const { newest, starts } = keyframes;
    const hasBegun = starts[keyframes.indexOf(newest)]! <= time;
    this.show(hasBegun ? newest : newest - 1);
    const elapsed = time - starts[keyframes.indexOf(this.shown)]!;
    this.blend.value = Math.max(0, Math.min(1, elapsed / KEYFRAME_MS));
  }

  dispose(): void {
    this.palette.texture.dispose();
  }

  private show(number: number): void {
    if (number <= this.shown) return;
    const { texture } = this.palette;
    this.shown = number;
    texture.image.data = this.poses = this.keyframes!.poses[this.keyframes!.indexOf(number)]!;
    texture.needsUpdate = true;
  }
}
