export type { BakedClip, ClipStart } from "../../shared/animation/clip-data.ts";
export {
  type AnimatedModel,
  type Animator,
  type AnimatorEvents,
  type ClipOptions,
  createAnimator,
} from "./animator.ts";
export { type AnimatedAppearance, type BakeAnimationOptions, bakeAnimations } from "./bake.ts";
export type { ClipChoice } from "./clip-nodes.ts";
