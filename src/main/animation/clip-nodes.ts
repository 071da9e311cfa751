// Which baked poses an entity shows, as shader maths. The layout of its data is in shared/animation/clip-data.ts.

import { float, hash, int, ivec2, textureLoad, uint, uvec3 } from "three/tsl";
import type { DataTexture, Node } from "three/webgpu";
import {
  type BakedClip,
  CLIP_BITS,
  FORMER_PHASE_BITS,
  indexOfClip,
  PHASE_BITS,
  SPEED_BITS,
  SPEED_ONE,
  TICK_SHIFT,
} from "../../shared/animation/clip-data.ts";
import { STAMPS_PER_SECOND } from "../../shared/channel/record.ts";
import type { SlotQuads } from "../poses/motion-nodes.ts";
import { floatsOf, slotOf, stampsSince } from "../poses/record-nodes.ts";
import { floatTexture, type WeightedPose } from "./skinning.ts";

type Value = Node<"float"> | number;

/** One of the clips that an entity mixes, when a shader chooses them. */
export interface ClipChoice {
  /** Its name, or its index among the model's clips. */
  clip: string | Value;
  /** Against the other choices' weights. Default 1. */
  weight?: Value;
  /** From 0 to 1. By default, each entity has its own. */
  phase?: Value;
  /** Default 1. It multiplies the clock, so a change makes the pose jump. */
  speed?: Value;
}

interface Playing {
  clip: Node<"float">;
  phase: Node<"float">;
  seconds: Node<"float">;
  weight: Node<"float">;
}

/** A clip may be set to begin this far ahead. Anything further is taken to be long past. */
const LOOKAHEAD_STAMPS = 60 * STAMPS_PER_SECOND;

/** Where each clip's poses lie in a palette. */
export class ClipIndex {
  /** A texel for each clip: its first pose, its steps, its cycles a second, and whether it loops. */
  readonly texture: DataTexture;
  readonly ranges: { first: number; steps: number }[] = [];
  readonly poseCount: number = 0;

  constructor(
    readonly clips: readonly BakedClip[],
    rate: number,
  ) {
    const texels = new Float32Array(4 * clips.length);
    for (const [index, { duration, loop }] of clips.entries()) {
      const steps = Math.max(1, Math.round(duration * rate));
      this.ranges.push({ first: this.poseCount, steps });
      texels.set([this.poseCount, steps, duration > 0 ? 1 / duration : 0, Number(loop)], 4 * index);
      this.poseCount += steps + 1;
    }
    this.texture = floatTexture(texels, 1);
  }

  /** For the clip that `playClip` put in the entity's data, and the one that is fading out. */
  posesFromData(slot: SlotQuads, now: Node<"uint">, fadeSeconds: number): WeightedPose[] {
    const words = uvec3(floatsOf(slot.data).max(0)).toVar();
    const isUnset = words.z.equal(uint(0));
    const earlier = words.y.shiftLeft(uint(TICK_SHIFT)).sub(uint(LOOKAHEAD_STAMPS));
    const seconds = stampsSince(earlier, now).sub(LOOKAHEAD_STAMPS).div(STAMPS_PER_SECOND).toVar();
    const former = field(words.x, CLIP_BITS, CLIP_BITS).toVar();
    const weight = former
      .equal(0)
      .select(1, seconds.div(Math.max(fadeSeconds, 1e-6)).clamp(0, 1))
      .toVar();
    return [
      ...this.posesOf({
        clip: field(words.x, 0, CLIP_BITS),
        phase: isUnset.select(ownPhase(slot), share(words.z, SPEED_BITS, PHASE_BITS)),
        seconds: seconds.mul(isUnset.select(1, field(words.z, 0, SPEED_BITS).div(SPEED_ONE))),
        weight,
      }),
      ...this.posesOf({
        clip: former.sub(1),
        phase: share(words.x, 2 * CLIP_BITS, FORMER_PHASE_BITS),
        seconds,
        weight: weight.oneMinus(),
      }),
    ];
  }

  posesFromChoices(slot: SlotQuads, now: Node<"uint">, choices: readonly ClipChoice[]): WeightedPose[] {
    const weights = choices.map(({ weight = 1 }) => asNode(weight).max(0).toVar() as Node<"float">);
    // With no weight at all, the first choice shows.
    weights[0] = weights[0]!
      .max(
        weights
          .reduce((sum, weight) => sum.add(weight))
          .equal(0)
          .select(1, 0),
      )
      .toVar();
    const total = weights.reduce((sum, weight) => sum.add(weight)).toVar();
    return choices.flatMap(({ clip, phase = ownPhase(slot), speed = 1 }, index) =>
      this.posesOf({
        clip: asNode(typeof clip === "string" ? indexOfClip(this.clips, clip) : clip),
        phase: asNode(phase),
        seconds: float(now).div(STAMPS_PER_SECOND).mul(speed),
        weight: weights[index]!.div(total),
      }),
    );
  }

  /** The baked poses either side of a moment. */
  private posesOf({ clip, phase, seconds, weight }: Playing): WeightedPose[] {
    const entry = textureLoad(this.texture, ivec2(int(clip.clamp(0, this.clips.length - 1)), 0)).toVar();
    const cycles = phase.add(seconds.mul(entry.z)).toVar();
    const step = entry.w.equal(1).select(cycles.fract(), cycles.clamp(0, 1)).mul(entry.y).toVar();
    const before = step.floor().min(entry.y.sub(1)).toVar();
    const pose = int(entry.x.add(before)).toVar();
    const later = step.sub(before).toVar();
    return [
      { pose, weight: weight.mul(later.oneMinus()) },
      { pose: pose.add(1), weight: weight.mul(later) },
    ];
  }
}

const asNode = (value: Value) => (typeof value === "number" ? float(value) : value);

const ownPhase = (slot: SlotQuads) => hash(slotOf(slot));

const field = (word: Node<"uint">, shift: number, bits: number) =>
  float(word.shiftRight(uint(shift)).bitAnd(uint(2 ** bits - 1)));

const share = (word: Node<"uint">, shift: number, bits: number) =>
  field(word, shift, bits).div(2 ** bits - 1);
