// An agent that the nav worker moves itself, and what the page sees of it.

import { NO_SLOT } from "../../../shared/channel/id-index.ts";
import type { Motion } from "../../../shared/channel/row.ts";
import type { PoseWriter } from "../../../shared/channel/writer.ts";
import { headingOf } from "../../../shared/heading.ts";
import type { Quat } from "../../../shared/vectors.ts";
import { Agent } from "./agent.ts";
import type { Body } from "./avoidance.ts";
import { copyPoint, distance, mixPoints, newPoint } from "./points.ts";
import type { Saved } from "./saved.ts";

/** How far, in metres, it walks while turning most of the way to a new direction. */
const TURNING_DISTANCE = 0.3;
/** A shove dies away at this rate, so it carries about a fifth of its speed in metres. */
const SHOVE_DECAY = 5;
const LEAST_SHOVE = 0.5;

const rotation: Quat = { x: 0, y: 0, z: 0, w: 1 };
const stillness = (): Motion => ({ x: 0, y: 0, z: 0, vx: 0, vy: 0, vz: 0, ax: 0, ay: 0, az: 0 });

export class Walker extends Agent {
  /** Its id in the pose channel, and its slot there. */
  id = 0;
  entity = 0;
  /** None while it is off the mesh. */
  body: Body | undefined;
  squeezeSeconds = 0;
  /** What is left of a shove's velocity. */
  readonly shoved = newPoint();
  private readonly takeOff = newPoint();
  private crossed = 0;
  private readonly shown = stillness();
  /** Only its velocity is used. */
  private readonly facing = { ...stillness(), vz: -1 };

  get isReeling(): boolean {
    return this.shoved.x ** 2 + this.shoved.z ** 2 > LEAST_SHOVE ** 2;
  }

  /** Goes where it was shoved, instead of thinking. */
  reel(seconds: number): void {
    const { shoved, desiredVelocity, team } = this;
    desiredVelocity.x = desiredVelocity.z = 0;
    this.body!.slide(shoved, team.filter.passes(this.place.polygon));
    shoved.x /= 1 + SHOVE_DECAY * seconds;
    shoved.z /= 1 + SHOVE_DECAY * seconds;
  }

  /** Moves it along its link, in an arc that many times as high as the link is long. */
  cross(seconds: number, arc: number): void {
    const { place, landing, takeOff } = this;
    if (this.crossed === 0) copyPoint(place, takeOff);
    const length = distance(takeOff, landing);
    this.crossed = Math.min(1, this.crossed + (this.speed * seconds) / length);
    mixPoints(takeOff, landing, this.crossed, place);
    place.y += 4 * arc * length * this.crossed * (1 - this.crossed);
    place.polygon = landing.polygon;
    if (this.crossed === 1) this.land();
    this.body!.putAt(place, this.isCrossing);
  }

  override land(): void {
    super.land();
    this.crossed = 0;
  }

  override save() {
    const { id, squeezeSeconds, shoved, takeOff, crossed, shown, facing } = this;
    return { ...super.save(), walker: { id, squeezeSeconds, shoved, takeOff, crossed, shown, facing } };
  }

  override restore(saved: Saved<Walker>): void {
    super.restore(saved);
    Object.assign(this, saved.walker);
  }

  /** Only its entity holds these. */
  saveLook(writer: PoseWriter) {
    const row = writer.peek(this.entity);
    const look = { kind: row.kind, color: row.color, data: newPoint(), rotation: { ...rotation } };
    row.getData(look.data);
    row.getRotation(look.rotation);
    return look;
  }

  /** A writer may have the entity already. The whole record is written, so that it is the same either way. */
  restoreLook(writer: PoseWriter, look: ReturnType<Walker["saveLook"]>): void {
    const slot = writer.find(this.id);
    this.entity = slot === NO_SLOT ? writer.spawn(this.id, look.kind) : slot;
    const row = writer.edit(this.entity);
    row.reset(look.kind);
    row.setMotion(this.shown);
    row.setRotation(look.rotation);
    row.setColor(look.color);
    row.setData(look.data);
  }

  /** Shows it at its position at once, at rest. */
  appear(writer: PoseWriter): void {
    Object.assign(this.shown, stillness(), this.position);
    writer.teleport(this.entity).setMotion(this.shown);
  }

  /** One that stays still costs the channel nothing. */
  publish(writer: PoseWriter, seconds: number): void {
    const { shown, facing, position } = this;
    const vx = (position.x - shown.x) / seconds;
    const vy = (position.y - shown.y) / seconds;
    const vz = (position.z - shown.z) / seconds;
    if (vx === 0 && vy === 0 && vz === 0 && shown.vx === 0 && shown.vy === 0 && shown.vz === 0) return;
    shown.x = position.x;
    shown.y = position.y;
    shown.z = position.z;
    shown.vx = vx;
    shown.vy = vy;
    shown.vz = vz;
    const row = writer.edit(this.entity);
    row.setMotion(shown);

    // Turning with the distance walked keeps one that is jostled from spinning.
    const speed = Math.sqrt(vx * vx + vz * vz);
    if (speed === 0 || this.isReeling) return;
    const share = Math.min(1, (speed * seconds) / TURNING_DISTANCE);
    const watched = this.isSettled ? this.quarry : undefined;
    const aheadX = watched ? watched.x - position.x : vx;
    const aheadZ = watched ? watched.z - position.z : vz;
    const length = Math.sqrt(aheadX * aheadX + aheadZ * aheadZ) || 1;
    facing.vx += (aheadX / length - facing.vx) * share;
    facing.vz += (aheadZ / length - facing.vz) * share;
    if (headingOf(facing, rotation)) row.setRotation(rotation);
  }
}
