// What an entity of an animated crowd is playing, held in its three floats as whole numbers of 24 bits:
//
//   x   clip | (the clip that fades out + 1) << 8 | that clip's phase << 16
//   y   when it began, in ticks
//   z   speed | phase << 14; or 0 if nothing was ever played

import { STAMPS_PER_SECOND, stampsBetween, toStamp } from "../channel/record.ts";
import { checkRange, SkeinError } from "../errors.ts";
import type { Vec3 } from "../vectors.ts";

export const CLIP_BITS = 8;
export const FORMER_PHASE_BITS = 8;
export const SPEED_BITS = 14;
export const PHASE_BITS = 10;
export const SPEED_ONE = 256;
/** A tick is 64 stamps, or 4 ms. */
export const TICK_SHIFT = 6;
export const MAX_CLIPS = 2 ** CLIP_BITS - 1;

/** Plain data, which can be sent to a worker. */
export interface BakedClip {
  readonly name: string;
  /** In seconds. */
  readonly duration: number;
  readonly loop: boolean;
}

/** How an entity begins a baked clip. */
export interface ClipStart {
  /** When it begins, in milliseconds on the page's clock. */
  at: number;
  /** From 0.01 to 60. Default 1. */
  speed?: number;
  /** Where in the clip it begins, from 0 to 1. Default 0, or where `from` is if that is the same loop. */
  phase?: number;
  /** The entity's data until now, to fade from. */
  from?: Readonly<Vec3> | undefined;
}

/** The data that makes an entity play the clip `name`. */
export function playClip(
  clips: readonly BakedClip[],
  name: string,
  start: ClipStart,
  out: Vec3 = { x: 0, y: 0, z: 0 },
): Vec3 {
  const { at, from } = start;
  const clip = indexOfClip(clips, name);
  const stamp = toStamp(checkRange("at", at, 0, Number.MAX_SAFE_INTEGER));
  const former = from === undefined ? -1 : from.x & MAX_CLIPS;
  const formerPhase = from !== undefined && former < clips.length ? phaseAt(clips[former]!, from, stamp) : -1;
  const goesOn = former === clip && clips[clip]!.loop && start.phase === undefined;
  const phase = goesOn ? formerPhase : checkRange("phase", start.phase ?? 0, 0, 1);
  const speed = Math.round(SPEED_ONE * checkRange("speed", start.speed ?? 1, 0.01, 60));
  const fading =
    formerPhase < 0 || goesOn ? 0 : (former + 1) | (share(formerPhase, FORMER_PHASE_BITS) << CLIP_BITS);
  out.x = clip | (fading << CLIP_BITS);
  out.y = stamp >>> TICK_SHIFT;
  out.z = speed | (share(phase, PHASE_BITS) << SPEED_BITS);
  return out;
}

export function indexOfClip(clips: readonly { name: string }[], name: string): number {
  for (let i = 0; i < clips.length; i++) if (clips[i]!.name === name) return i;
  const names = clips.map((clip) => `"${clip.name}"`).join(", ");
  throw new SkeinError(
    "bad-argument",
    `There is no clip "${name}".`,
    `The model has ${names || "no clips"}.`,
  );
}

function phaseAt({ duration, loop }: BakedClip, data: Readonly<Vec3>, stamp: number): number {
  const seconds = stampsBetween(data.y << TICK_SHIFT, stamp) / STAMPS_PER_SECOND;
  const speed = (data.z & (2 ** SPEED_BITS - 1)) / SPEED_ONE;
  const cycles =
    (data.z >>> SPEED_BITS) / (2 ** PHASE_BITS - 1) + (duration > 0 ? (seconds * speed) / duration : 0);
  return loop ? cycles - Math.floor(cycles) : Math.max(0, Math.min(1, cycles));
}

function share(value: number, bits: number): number {
  return Math.round(value * (2 ** bits - 1));
}
