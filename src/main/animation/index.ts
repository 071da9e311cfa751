export type { BakedClip, ClipStart } from "../../shared/animation/clip-data.ts";
export { type AnimatedModel, type Animator, createAnimator, type PlayOptions } from "./animator.ts";
export { type AnimatedAppearance, type BakeOptions, bakeAnimations } from "./bake.ts";
export type { ClipChoice } from "./clip-nodes.ts";
