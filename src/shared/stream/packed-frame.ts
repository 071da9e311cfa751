// A frame as the net worker leaves it in a slot of the triple buffer. The page reads the head, the views and
// the draws, and copies the whole slot to a float texture, in which shaders read the rest.
//
//   head | lights | transforms | entries | views | draws
//
// An entry is a texel: the texel at which its instance's transform starts, and its material. A draw is a run
// of entries, so that ordering instances never moves their matrices.

import { type FrameLight, type FrameMaterial, LIGHT_TYPES } from "./terms.ts";

export const TEXEL_WORDS = 4;
export const ROW_TEXELS = 2048;
export const ROW_WORDS = ROW_TEXELS * TEXEL_WORDS;

/** Words from the slot's start. Those of bloom are floats. */
export const Head = {
  /** Of the delivery whose resources this frame needs. */
  version: 0,
  id: 1,
  instances: 2,
  lights: 3,
  views: 4,
  /** All that shaders read lies before this word. */
  viewsAt: 5,
  /** How far the viewports reach. */
  width: 6,
  height: 7,
  bloomThreshold: 8,
  /** 0 without bloom. */
  bloomIntensity: 9,
  bloomKnee: 10,
  /** Its place among the good frames that have arrived, from 1. */
  ordinal: 11,
  words: 12,
} as const;

/** All are floats. */
export const View = {
  x: 0,
  y: 1,
  width: 2,
  height: 3,
  /** Row-major, from the world to clip space, with Y up and a depth of 0 to 1. */
  clip: 4,
  /** The camera's place with a W of 1, or for a parallel projection the way towards it with a W of 0. */
  eye: 20,
  /** Whole numbers: the word at which its draws start, and how many there are. */
  drawsAt: 24,
  draws: 25,
  words: 28,
} as const;

export const Draw = {
  mesh: 0,
  indexCount: 1,
  /** The pass, plus `MIRRORED`. */
  style: 2,
  /** Or `NO_TEXTURE`. */
  texture: 3,
  firstEntry: 4,
  entries: 5,
  words: 6,
} as const;

/** Added to a pass for instances whose transforms turn them inside out. */
export const MIRRORED = 4;
export const NO_TEXTURE = 0xffffffff;

export const LIGHT_TEXELS = 4;
export const MATERIAL_TEXELS = 4;

/** Rounded up to whole rows of the texture. */
export const wholeRows = (words: number): number => Math.ceil(words / ROW_WORDS) * ROW_WORDS;

export function lightTexels(light: FrameLight): number[] {
  const { type, position, direction, color, intensity, range, decay, innerAngle, outerAngle } = light;
  const length = Math.hypot(...direction) || 1;
  const outer = Math.cos(outerAngle);
  // A shader's smoothstep needs its edges apart.
  const inner = Math.max(Math.cos(innerAngle), outer + 1e-4);
  return [
    [...position, LIGHT_TYPES.indexOf(type)],
    [...direction.map((part) => part / length), range],
    [...color.map((part) => part * intensity), decay],
    [outer, inner],
  ].flat();
}

export function materialTexels(material: FrameMaterial): number[] {
  const { color, opacity, emissive, unlit, uvScale, uvOffset, metalness, roughness } = material;
  return [...color, opacity, ...emissive, unlit ? 1 : 0, ...uvScale, ...uvOffset, metalness, roughness];
}
