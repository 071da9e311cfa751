import { NO_SLOT } from "../../../../shared/channel/id-index.ts";
import { PoseWriter } from "../../../../shared/channel/writer.ts";
import { SkeinError } from "../../../../shared/errors.ts";
import {
  type AvatarNotice,
  KEYFRAME_MS,
  Keyframes,
  MAX_AVATARS,
  type SkeletonPlan,
} from "../../../../shared/humanoid/contract.ts";
import { normalise, Rotation } from "../../../../shared/humanoid/quat.ts";
import { WireRecord } from "../../../../shared/wire/record.ts";
import { ENTITY_CLASSES } from "../../../../shared/zone-terms.ts";
import type { Roster } from "../roster.ts";
import { Poser } from "./poser.ts";
import { Skeleton } from "./skeleton.ts";

/** A keyframe is made this long before it begins, in case this thread's timer is late. */
const LEAD_MS = 20;
/** How far a keyframe trails the quickest records, so that there is one on either side of it. */
const BUFFER_MS = 70;
const FIRST_SEATS = 16;
/** A still avatar in a packed zone is heard only four times a second. */
const SHORTEST_EXPIRY_MS = 1000;

/** A zone's avatars. Each is one entity in a pose channel of their own, and has a seat in the keyframes. */
export class Troupe {
  private readonly skeletons = new Map<number, Skeleton>();
  private readonly seated: (Skeleton | undefined)[] = [];
  private readonly poser: Poser;
  private keyframes: Keyframes;
  /** What the next keyframe shows, and how long after the last that is. */
  private readonly moment = { time: 0, seconds: 0 };
  private readonly motion = new WireRecord();
  private readonly scratch = new Rotation();

  constructor(
    readonly plan: SkeletonPlan,
    readonly roster: Roster,
    private readonly notify: (notice: AvatarNotice) => void,
    readonly writer = new PoseWriter({
      maxEntities: MAX_AVATARS,
      announce: (buffer) => notify({ type: "avatar-buffer", serial: plan.serial, buffer }),
    }),
  ) {
    this.poser = new Poser(plan);
    this.keyframes = new Keyframes(0, plan.columns);
  }

  find(player: number): Skeleton | undefined {
    return this.skeletons.get(player);
  }

  /** Undefined if there is no room. */
  add(player: number): Skeleton | undefined {
    const { skeletons, seated, roster } = this;
    if (skeletons.size === MAX_AVATARS) {
      roster.stats.refused++;
      if (roster.isFirst("entity-limit")) roster.warn(tooMany());
      return undefined;
    }
    const skeleton = new Skeleton(
      player,
      skeletons.size < seated.length ? seated.indexOf(undefined) : seated.length,
    );
    skeletons.set(player, skeleton);
    seated[skeleton.seat] = skeleton;
    return skeleton;
  }

  clear(): void {
    for (const skeleton of this.seated) if (skeleton !== undefined) this.remove(skeleton);
    this.writer.commit();
  }

  expire(now: number, expiryMs: number): void {
    for (const skeleton of this.seated) {
      if (skeleton !== undefined && now - skeleton.heardAt > Math.max(SHORTEST_EXPIRY_MS, expiryMs))
        this.remove(skeleton);
    }
    this.writer.commit();
  }

  /** Makes the keyframe for the tick that was due at `due`. */
  tick(due: number): void {
    const { seated, writer, moment, keyframes: before } = this;
    if (this.skeletons.size === 0) return;
    if (seated.length > before.seats) {
      const seats = Math.min(MAX_AVATARS, FIRST_SEATS * Math.ceil((1.2 * seated.length) / FIRST_SEATS));
      this.keyframes = new Keyframes(seats, this.plan.columns);
    }
    const { keyframes } = this;
    const { poseFloats } = keyframes;
    const last = before.poses[before.indexOf(before.newest)]!;
    const next = keyframes.poses[keyframes.indexOf(keyframes.newest + 1)]!;
    // One copy moves each seat's later pose into the place of its earlier one.
    next.set(last.subarray(poseFloats));
    moment.seconds = Math.max(KEYFRAME_MS, due - BUFFER_MS - moment.time) / 1000;
    moment.time = due - BUFFER_MS;
    writer.setTime(due + LEAD_MS + KEYFRAME_MS);
    for (const skeleton of seated) {
      if (skeleton === undefined || skeleton.place.isEmpty) continue;
      const at = 2 * skeleton.seat * poseFloats;
      this.poser.write(skeleton, moment, next, at + poseFloats);
      // The entity waits a tick, until the page has a keyframe with this pose in its seat.
      if (skeleton.age++ === 0) next.copyWithin(at, at + poseFloats, at + 2 * poseFloats);
      else this.place(skeleton);
    }
    keyframes.publish(due + LEAD_MS);
    const { buffer, seats } = keyframes;
    if (keyframes !== before) this.notify({ type: "keyframes", serial: this.plan.serial, buffer, seats });
    writer.commit();
  }

  private place(skeleton: Skeleton): void {
    const { writer, scratch, moment, motion } = this;
    const { player, place, turn } = skeleton;
    const found = writer.find(player);
    const slot = found === NO_SLOT ? writer.spawn(player, ENTITY_CLASSES.bone) : found;
    const row = skeleton.hasJumped ? writer.teleport(slot) : writer.edit(slot);
    const { x, y, z } = place;
    const perSecond = skeleton.hasJumped ? 0 : 1 / moment.seconds;
    skeleton.hasJumped = false;
    place.follow(moment);
    motion.x = place.x;
    motion.y = place.y;
    motion.z = place.z;
    motion.vx = (place.x - x) * perSecond;
    motion.vy = (place.y - y) * perSecond;
    motion.vz = (place.z - z) * perSecond;
    row.setMotion(motion);
    scratch.x = player;
    scratch.y = skeleton.seat;
    scratch.z = 0;
    row.setData(scratch);
    if (turn.isEmpty) return;
    turn.follow(moment);
    row.setRotation(normalise(turn));
  }

  private remove({ player, seat }: Skeleton): void {
    const slot = this.writer.find(player);
    if (slot !== NO_SLOT) this.writer.remove(slot);
    this.skeletons.delete(player);
    this.seated[seat] = undefined;
  }
}

function tooMany(): SkeinError {
  const problem = `The zone sends more than ${MAX_AVATARS} avatars, so new ones are refused.`;
  return new SkeinError("entity-limit", problem, "Send fewer, or set a viewRadius.");
}
