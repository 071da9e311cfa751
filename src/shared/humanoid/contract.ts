// What the page and the net worker say about avatars.

import type { ChannelBuffer } from "../channel/header.ts";
import type { SwingTwist } from "../swing-twist.ts";
import type { Quat, Vec3 } from "../vectors.ts";
import { TICKS_PER_SECOND } from "../zone-terms.ts";
import type { Ranges } from "./ranges.ts";

export const BONE_COUNT = 55;
/** A player's last record is not a bone, but where the whole body stands. */
export const ROOT = BONE_COUNT;
export const RECORDS_PER_AVATAR = BONE_COUNT + 1;
/** Two poses each fill the rows of the smallest texture that WebGL 2 allows. */
export const MAX_AVATARS = 1024;
/** A bone's matrix is its first three rows. */
export const MATRIX_FLOATS = 12;

/** One bone of the standard humanoid, fitted to a model. Its turn is from the T-pose, in the model's axes. */
export interface PlannedBone extends Ranges {
  parent: number;
  /** Its turn is the parent's × `before` × its swing and twist × `after`. */
  before: Quat;
  after: Quat;
  /** While nothing has been heard of it. */
  atEase: SwingTwist;
  /** Undefined if the model lacks this bone. */
  joint: PlannedJoint | undefined;
}

export interface PlannedJoint {
  /** Which of a pose's matrices is its own. */
  column: number;
  /** The nearest ancestor that the model has, or -1. */
  anchor: number;
  /** Where it is from there, in the T-pose. */
  offset: Vec3;
  /** Takes its vertices to the T-pose, with the joint at the origin: first add, then turn. */
  toJoint: Vec3;
  correction: Quat;
  /** Its height above the ground in the T-pose. */
  height: number;
  isFoot: boolean;
}

/** The page works this out once for a model, so the net worker needs no table of bones. */
export interface SkeletonPlan {
  /** Tells one plan's notices from those of the one before. */
  serial: number;
  bones: PlannedBone[];
  /** The bones that matter to the model, parents first. */
  order: number[];
  columns: number;
}

export type AvatarNotice =
  | { type: "avatar-buffer"; serial: number; buffer: ChannelBuffer }
  | { type: "keyframes"; serial: number; buffer: SharedArrayBuffer; seats: number };

export const KEYFRAME_MS = 1000 / TICKS_PER_SECOND;
/** The writer comes round again 150 ms after the reader could have chosen a keyframe, long after its upload. */
const KEYFRAMES = 4;

/**
 * A ring of keyframes in shared memory. Each holds two poses for each seat, between which the GPU blends
 * for one tick: the last, and the next. The GPU takes a keyframe as it is.
 */
export class Keyframes {
  readonly buffer: SharedArrayBuffer;
  /** When each begins, on the page's clock. */
  readonly starts: Float64Array;
  readonly poses: Float32Array[];
  readonly poseFloats: number;
  private readonly published: Int32Array;

  constructor(
    readonly seats: number,
    columns: number,
    buffer?: SharedArrayBuffer,
  ) {
    this.poseFloats = columns * MATRIX_FLOATS;
    const [headerBytes, floats] = [8 * (KEYFRAMES + 2), 2 * seats * this.poseFloats];
    this.buffer = buffer ?? new SharedArrayBuffer(headerBytes + 4 * KEYFRAMES * floats);
    this.starts = new Float64Array(this.buffer, 0, KEYFRAMES);
    this.published = new Int32Array(this.buffer, 8 * KEYFRAMES, 1);
    this.poses = Array.from(
      this.starts,
      (_, index) => new Float32Array(this.buffer, headerBytes + 4 * index * floats, floats),
    );
  }

  /** Keyframes are numbered from 1. */
  get newest(): number {
    return Atomics.load(this.published, 0);
  }

  indexOf(number: number): number {
    return number % KEYFRAMES;
  }

  /** Makes the keyframe after the newest visible. */
  publish(start: number): void {
    this.starts[this.indexOf(this.newest + 1)] = start;
    Atomics.add(this.published, 0, 1);
  }
}
