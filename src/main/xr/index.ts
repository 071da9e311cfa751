export { drawHeadsAndHands } from "./gear.ts";
export type { XrHand } from "./hand.ts";
export type { Ground } from "./locomotion.ts";
export { createXr, type Xr, type XrEvents, type XrOptions, type XrState } from "./xr.ts";
