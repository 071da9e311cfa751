import {
  type AnimationAction,
  type AnimationClip,
  AnimationMixer,
  LoopOnce,
  LoopRepeat,
  Object3D,
  PropertyBinding,
  type SkinnedMesh,
} from "three/webgpu";
import { indexOfClip } from "../../shared/animation/clip-data.ts";
import { checkRange, SkeinError } from "../../shared/errors.ts";
import { Emitter } from "../emitter.ts";
import type { Runtime } from "../runtime.ts";

/** What `loadModel` gives, or a hierarchy and clips of your own. */
export interface AnimatedModel {
  readonly scene: Object3D;
  readonly clips: readonly AnimationClip[];
}

/** For `animator.play`. */
export interface ClipOptions {
  /** Default 1. Below 0, it plays backwards. */
  speed?: number;
  /** Default true. Otherwise it stops on its last pose, and `finished` tells of it. */
  loop?: boolean;
  /** Seconds to fade from what is showing. Default 0.2. */
  fadeSeconds?: number;
}

const FASTEST = 1000;

/** Plays a model's clips on its own nodes, once a frame. For many of one model, use `bakeAnimations`. */
export function createAnimator(runtime: Runtime, model: AnimatedModel): Animator {
  if (model?.scene?.isObject3D && Array.isArray(model.clips)) return new Animator(runtime, model);
  throw new SkeinError(
    "bad-argument",
    "createAnimator needs a model.",
    "Give { scene, clips }, as loadModel does.",
  );
}

/** What an animator tells of. */
export interface AnimatorEvents {
  /** The clip of this name, which does not loop, has reached its last pose. */
  finished: string;
}

/** Plays the clips of one model. */
export class Animator extends Emitter<AnimatorEvents> {
  private readonly model: AnimatedModel;
  private readonly mixer: AnimationMixer;
  private readonly sockets = new Map<Object3D, Object3D>();
  private readonly cleanups: (() => void)[];
  private playing: AnimationAction | undefined;
  /** What was showing when the fade began, and how much of each. */
  private fading: { action: AnimationAction; weight: number }[] = [];
  private fadeSeconds = 0;
  private fadeLeft = 0;
  private hasFinished = false;

  /** @internal */
  constructor(runtime: Runtime, model: AnimatedModel) {
    super();
    this.model = model;
    this.cleanups = [runtime.adopt(this), runtime.on("frame", ({ delta }) => this.advance(delta))];
    this.mixer = new AnimationMixer(model.scene);
    this.mixer.addEventListener("finished", ({ action }) => {
      this.hasFinished ||= action === this.playing;
    });
    // three.js measures a skinned mesh once, and would cull it by the bounds of that one pose.
    model.scene.traverse((node) => {
      if ((node as SkinnedMesh).isSkinnedMesh) node.frustumCulled = false;
    });
  }

  /** The clip that was last played, until `stop`. */
  get clip(): string | null {
    return this.playing?.getClip().name ?? null;
  }

  /** Seconds into that clip. */
  get time(): number {
    return this.playing?.time ?? 0;
  }

  /** Fades to a clip. If it is looping already, only its speed changes, so this may be called on every frame. */
  play(name: string, options: ClipOptions = {}): void {
    const { speed = 1, loop = true, fadeSeconds = 0.2 } = options;
    const clip = this.model.clips[indexOfClip(this.model.clips, name)]!;
    checkRange("speed", speed, -FASTEST, FASTEST);
    checkRange("fadeSeconds", fadeSeconds, 0, 60);
    const action = this.mixer.clipAction(clip);
    const goesOn = loop && action.isScheduled() && action.loop === LoopRepeat;
    if (!goesOn || action !== this.playing) this.fadeTo(action, fadeSeconds);
    if (!goesOn) {
      action
        .reset()
        .setLoop(loop ? LoopRepeat : LoopOnce, Number.POSITIVE_INFINITY)
        .play();
      action.clampWhenFinished = true;
      action.time = speed < 0 ? clip.duration : 0;
    }
    action.timeScale = speed;
  }

  /** Fades to the model's own pose. */
  stop({ fadeSeconds = 0.2 }: Pick<ClipOptions, "fadeSeconds"> = {}): void {
    this.fadeTo(undefined, checkRange("fadeSeconds", fadeSeconds, 0, 60));
  }

  /** A place on a bone, or on any named node, to add things to. They keep their size in metres. */
  socket(name: string): Object3D {
    const bone = this.nodeNamed(name);
    let socket = this.sockets.get(bone);
    if (socket === undefined) {
      socket = new Object3D();
      for (let node = bone; node !== this.model.scene.parent; node = node.parent!)
        socket.scale.divideScalar(Math.cbrt(Math.abs(node.scale.x * node.scale.y * node.scale.z)) || 1);
      bone.add(socket);
      this.sockets.set(bone, socket);
    }
    return socket;
  }

  /** Returns the model to its own pose, and takes the sockets off. */
  dispose(): void {
    for (const cleanup of this.cleanups.splice(0)) cleanup();
    this.mixer.stopAllAction().uncacheRoot(this.model.scene);
    for (const socket of this.sockets.values()) socket.removeFromParent();
    this.sockets.clear();
    this.playing = undefined;
    this.removeListeners();
  }

  private nodeNamed(name: string): Object3D {
    const { scene } = this.model;
    // three.js's loaders drop the characters that its tracks reserve, as in "mixamorig:Hand".
    const found =
      name && (scene.getObjectByName(name) ?? scene.getObjectByName(PropertyBinding.sanitizeNodeName(name)));
    if (found) return found;
    const bones = scene.getObjectsByProperty("isBone", true);
    const nodes = bones.length > 0 ? bones : scene.getObjectsByProperty("isObject3D", true);
    const names = new Set(nodes.filter((node) => node.name !== "").map((node) => `"${node.name}"`));
    throw new SkeinError(
      "bad-argument",
      `There is no bone "${name}".`,
      `The model has ${[...names].join(", ") || "no named nodes"}.`,
    );
  }

  /** three.js's own fades start from full weight, so one that interrupts another would jump. */
  private fadeTo(next: AnimationAction | undefined, seconds: number): void {
    const showing = new Set(this.fading.map(({ action }) => action));
    if (this.playing !== undefined) showing.add(this.playing);
    this.fading = [...showing].map((action) => ({ action, weight: action.weight }));
    this.fadeSeconds = this.fadeLeft = showing.size === 0 ? 0 : seconds;
    this.playing = next;
    this.hasFinished = false;
    this.weigh();
  }

  private weigh(): void {
    const { fading, playing } = this;
    const left = this.fadeLeft > 0 ? this.fadeLeft / this.fadeSeconds : 0;
    if (playing !== undefined) playing.weight = 1 - left;
    for (let i = 0; i < fading.length; i++) {
      const { action, weight } = fading[i]!;
      if (action === playing) action.weight += weight * left;
      else if (left > 0) action.weight = weight * left;
      else action.stop();
    }
    if (left === 0) fading.length = 0;
  }

  private advance(seconds: number): void {
    if (this.fading.length > 0) {
      this.fadeLeft -= seconds;
      this.weigh();
    }
    this.mixer.update(seconds);
    if (!this.hasFinished) return;
    // After the update, so that a listener may play another clip.
    this.hasFinished = false;
    this.emit("finished", this.clip!);
  }
}
