export { type BoneName, boneRotation, boneTriplet, HUMANOID_BONES } from "../../shared/humanoid/bones.ts";
export { type AvatarOptions, type Avatars, drawAvatars } from "./avatars.ts";
export type { BoneMap } from "./bone-map.ts";
export type { Humanoid } from "./humanoid.ts";
