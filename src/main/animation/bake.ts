import { type AnimationClip, AnimationMixer, LoopOnce, type Object3D, Sphere, Vector3 } from "three/webgpu";
import {
  type BakedClip,
  type ClipStart,
  indexOfClip,
  MAX_CLIPS,
  playClip,
} from "../../shared/animation/clip-data.ts";
import { checkInteger, checkRange } from "../../shared/errors.ts";
import type { Vec3 } from "../../shared/vectors.ts";
import { Pacer } from "../pacer.ts";
import type { Appearance } from "../poses/appearance.ts";
import type { AnimatedModel } from "./animator.ts";
import { type ClipChoice, ClipIndex } from "./clip-nodes.ts";
import { Rig } from "./rig.ts";
import { Palette, skin } from "./skinning.ts";

/** For `bakeAnimations`. */
export interface BakeAnimationOptions {
  /** The clips that stop on their last pose. The others loop. */
  once?: readonly string[];
  /** How many seconds one clip takes to fade into the next. Default 0.2. */
  fadeSeconds?: number;
  /** Poses baked for each second of a clip. Default 30. */
  posesPerSecond?: number;
  /** Up to three simpler models, whose bones and parts have the same names. */
  levels?: readonly { belowPixels: number; scene: Object3D }[];
  /** Up to four clips that a shader mixes, for entities whose data is not `play`'s, such as a zone's. */
  mix?: readonly ClipChoice[];
}

/** An appearance for `draw`, whose entities each play a clip of their own. */
export interface AnimatedAppearance extends Appearance {
  /** For `playClip`, in a worker. */
  readonly clips: readonly BakedClip[];
  /** The data that makes an entity play a clip, from now unless `at` says otherwise. */
  play(name: string, start?: Partial<ClipStart>, out?: Vec3): Vec3;
  /** Frees the merged geometry and the poses. The materials stay the model's. */
  dispose(): void;
}

/** Samples a model's clips once, so that the GPU can play them for any number of entities. */
export async function bakeAnimations(
  model: AnimatedModel,
  options: BakeAnimationOptions = {},
): Promise<AnimatedAppearance> {
  const { once = [], fadeSeconds = 0.2, posesPerSecond = 30, levels = [], mix } = options;
  const rig = new Rig(model?.scene);
  checkInteger("The number of clips", model.clips?.length, 1, MAX_CLIPS);
  checkRange("fadeSeconds", fadeSeconds, 0, 60);
  if (mix !== undefined) checkInteger("The number of clips to mix", mix.length, 1, 4);
  for (const name of [...once, ...(mix ?? []).map(({ clip }) => clip)])
    if (typeof name === "string") indexOfClip(model.clips, name);

  const clips = model.clips.map(({ name, duration }) => ({ name, duration, loop: !once.includes(name) }));
  const index = new ClipIndex(clips, checkRange("posesPerSecond", posesPerSecond, 1, 240));
  const pacer = new Pacer();
  const full = await pacer.run(rig.merge());
  const simpler = [];
  for (const { belowPixels, scene } of levels)
    simpler.push({ belowPixels, ...(await pacer.run(rig.merge(scene))) });
  const geometries = [full, ...simpler].map(({ geometry }) => geometry);
  const palette = new Palette(rig.joints.length, index.poseCount);
  const reach = await pacer.run(sample(rig, model.clips, index, palette));
  for (const geometry of geometries) geometry.boundingSphere = new Sphere(new Vector3(), reach);

  return {
    ...full,
    levels: simpler,
    clips,
    deform(builder, slot, { now }) {
      skin(
        builder,
        palette,
        mix ? index.posesFromChoices(slot, now, mix) : index.posesFromData(slot, now, fadeSeconds),
      );
    },
    play: (name, start, out) => playClip(clips, name, { ...start, at: start?.at ?? performance.now() }, out),
    dispose() {
      for (const resource of [...geometries, palette.texture, index.texture]) resource.dispose();
    },
  };
}

/** Fills the palette, a pose at a time. Returns how far any pose reaches. */
function* sample(
  rig: Rig,
  clips: readonly AnimationClip[],
  index: ClipIndex,
  palette: Palette,
): Generator<void, number> {
  const mixer = new AnimationMixer(rig.scene);
  let reach = 0;
  for (const [number, clip] of clips.entries()) {
    const { first, steps } = index.ranges[number]!;
    const action = mixer.clipAction(clip).setLoop(LoopOnce, 1).play();
    for (let step = 0; step <= steps; step++) {
      action.time = (clip.duration * step) / steps;
      mixer.update(0);
      reach = Math.max(reach, rig.writePose(palette.matrices, (first + step) * palette.poseFloats));
      yield;
    }
    action.stop();
  }
  return reach;
}
