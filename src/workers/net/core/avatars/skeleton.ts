import { BONE_COUNT, KEYFRAME_MS, ROOT } from "../../../../shared/humanoid/contract.ts";
import { Rotation } from "../../../../shared/humanoid/quat.ts";
import type { SwingTwist } from "../../../../shared/swing-twist.ts";
import type { Quat, Vec3 } from "../../../../shared/vectors.ts";
import { AXIS_COUNT } from "../../../../shared/wire/packed/skeletons.ts";
import { ticksBetween } from "../entity-clocks.ts";
import { LONGEST_BLEND_METRES } from "../roster.ts";
import { Track } from "./track.ts";

/** A tick that puts a record further than this from its arrival belongs to another clock. */
const CLOCK_JUMP_MS = 1000;
/** The timeline keeps to the quickest arrivals, but follows a slow sender, and never trails it by more than this. */
const LATEST_MS = 100;
const DRIFT = 0.05;
/** How long the record that places a body may be missing before another takes over. */
const ANCHOR_PATIENCE_MS = 1000;

const sample = new Rotation();

/** What has been heard of one player's body. */
export class Skeleton {
  /** Each has the twist as x, and the swing as y and z, in radians. */
  readonly bones = Array.from({ length: BONE_COUNT }, () => new Track());
  readonly place = new Track();
  readonly turn = new Track();
  /** The triplets of a packed zone, which sends only those that change. */
  readonly axes = new Int8Array(AXIS_COUNT);
  /** The record that `place` comes from: the root's, or failing that the lowest bone's. */
  anchor = ROOT;
  /** Until a record says how the body is turned, it faces the way that it moves. */
  isTurned = false;
  hasJumped = false;
  /** How many keyframes have had it. */
  age = 0;
  heardAt = -Infinity;
  /** When the record being heard was true, on this thread's clock. */
  time = 0;
  private newestTick = 0;
  private newestTime = -Infinity;

  constructor(
    readonly player: number,
    readonly seat: number,
  ) {}

  /** Call before each record. False if its tick is older than the newest. */
  hearTick(tick: number, now: number): boolean {
    const ticks = ticksBetween(this.newestTick, tick);
    const expected = this.newestTime + ticks * KEYFRAME_MS;
    const isOnClock = tick !== 0 && Math.abs(now - expected) < CLOCK_JUMP_MS;
    this.heardAt = now;
    if (isOnClock && ticks <= 0) {
      this.time = expected;
      return ticks === 0;
    }
    const drifted = isOnClock ? expected + DRIFT * (now - expected) : now;
    this.time = this.newestTime = Math.min(now, Math.max(now - LATEST_MS, drifted));
    this.newestTick = tick;
    return true;
  }

  bend(bone: number, angles: SwingTwist): void {
    sample.x = angles.twist;
    sample.y = angles.swingY;
    sample.z = angles.swingZ;
    this.bones[bone]!.add(this, sample);
  }

  /** Whether this record is the one that places the body. */
  takeAnchor(bone: number): boolean {
    const isBetter = bone === ROOT || (this.anchor !== ROOT && bone < this.anchor);
    const isMissing = this.time - this.place.newestTime > ANCHOR_PATIENCE_MS;
    if (bone !== this.anchor && (isBetter || isMissing)) {
      this.anchor = bone;
      this.place.clear();
    }
    return bone === this.anchor;
  }

  moveTo({ x, y, z }: Vec3): void {
    const { place } = this;
    if (this.time < place.newestTime) return;
    sample.x = x;
    sample.y = y;
    sample.z = z;
    if (place.isEmpty || place.distanceTo(sample) > LONGEST_BLEND_METRES) {
      place.clear();
      this.hasJumped = true;
    }
    place.add(this, sample);
  }

  turnTo(rotation: Quat): void {
    const sign = this.turn.dot(rotation) < 0 ? -1 : 1;
    sample.x = sign * rotation.x;
    sample.y = sign * rotation.y;
    sample.z = sign * rotation.z;
    sample.w = sign * rotation.w;
    this.turn.add(this, sample);
  }
}
