// A character's step, made of Rapier's shape casts. Rapier's own controller sinks into a floor that it
// starts on, loses speed on flat ground, climbs a stair or not by its speed, and slips on moving platforms.

import { STEP_SECONDS } from "../../../../shared/physics/contract.ts";
import type { CharacterSpec, Stance } from "../../../../shared/physics/engine.ts";
import { inverse, rotate } from "../../../../shared/physics/rotations.ts";
import type { Vec3 } from "../../../../shared/vectors.ts";
import type { Rapier, RigidBody, World } from "./api.ts";
import { advance, type Contact, DOWN, dot, Sweeper, scaled } from "./sweeper.ts";

const MOST_SLIDES = 4;
const MOST_STRIDES = 16;
const NO_DISTANCE = 1e-6;
/** Casts are good to about this, in metres and in a normal's components. */
const NOISE = 0.002;
/** How far past an edge the surface behind it is looked at. */
const PEEK = 0.02;
/** Rapier's `RigidBodyType.KinematicPositionBased`. */
const MOVED_BY_POSITION = 2;
/** Were it to touch what it pushes, the solver would shove that with no limit of strength. */
const ARMS_LENGTH = 0.01;
const UP = { x: 0, y: 1, z: 0 };

/** Does `Solver.walk`. */
export function walk(
  R: Rapier,
  world: World,
  body: RigidBody,
  spec: CharacterSpec,
  stance: Stance,
  travel: Vec3,
): void {
  const start = body.translation();
  const step = new Step(new Sweeper(R, world, body.collider(0), spec), spec, stance, travel, { ...start });
  step.take();
  travel.x = step.feet.x - start.x;
  travel.y = step.feet.y - start.y;
  travel.z = step.feet.z - start.z;
}

class Step {
  private readonly pushed: RigidBody[] = [];

  constructor(
    private readonly sweeper: Sweeper,
    private readonly spec: CharacterSpec,
    private readonly stance: Stance,
    private readonly travel: Vec3,
    public feet: Vec3,
  ) {}

  take(): void {
    const { stance, travel } = this;
    this.escape();
    const level = { x: travel.x, y: 0, z: travel.z };
    const ground = stance.isGrounded && travel.y <= 0 ? this.run(level) : this.fly(level, travel.y);
    stance.isGrounded = ground !== null;
    if (ground === null) this.slide(stance.drift, 0, true);
    else {
      stance.footing = ground.point.y - this.feet.y;
      this.rideOn(ground.collider.parent()!);
    }
  }

  /** Leaves whatever it is in. What has moved into it cannot press it through a wall or a floor. */
  private escape(): void {
    const { sweeper } = this;
    for (const intruder of sweeper.intruders(this.feet)) {
      const way = sweeper.wayOut(this.feet, intruder);
      if (way === null) continue;
      sweeper.ignored = intruder.parent()!;
      if (sweeper.ignored.isFixed()) advance(this.feet, way, 1);
      else this.slide(way, 0, false);
    }
    sweeper.ignored = undefined;
  }

  /** In short strides: a long one is lifted high enough for a slope, and so would clear a fence. */
  private run(level: Vec3): Contact | null {
    const count = Math.min(MOST_STRIDES, Math.ceil(Math.sqrt(dot(level, level)) / this.spec.radius) || 1);
    const part = scaled(level, 1 / count);
    for (let left = count - 1; ; left--) {
      const ground = this.stride(part);
      if (left === 0) return ground;
      if (ground === null) return this.fly(scaled(part, left), 0);
      this.stance.footing = ground.point.y - this.feet.y;
    }
  }

  /** Over low things if there is footing beyond them; else along them. */
  private stride(level: Vec3): Contact | null {
    const { spec, stance, sweeper } = this;
    const start = this.feet;
    const length = Math.sqrt(dot(level, level));
    const forSlope = Math.min(length, spec.radius) * gradientOf(spec.flatness) + spec.radius / 4;
    // Any more would raise the capsule's top too.
    const lift = Math.min(Math.max(spec.stepHeight, forSlope), spec.height - 2 * spec.radius);
    for (const raised of [lift, 0]) {
      this.feet = { ...start };
      this.slide(level, raised, true);
      const ground = sweeper.sweep(this.feet, lift, DOWN, lift + Math.max(spec.stickDistance, NOISE));
      if (ground === null) return null;
      const rise = lift - ground.distance;
      const excess = ground.point.y - (start.y + stance.footing) - spec.stepHeight;
      // What is higher than a stair must be a slope that is steep enough to account for it.
      const isInReach =
        excess <= NOISE || excess <= (length + spec.radius) * gradientOf(this.surfaceAt(ground)?.y ?? 1);
      const canStand = isInReach && this.offersFooting(ground);
      if (!canStand && rise <= NOISE) return null;
      if (!canStand || (rise > NOISE && sweeper.sweep(this.feet, lift, UP, rise) !== null)) continue;
      this.feet.y += rise;
      this.settle(ground);
      return ground;
    }
    this.feet = start;
    return sweeper.sweep(start, 0, DOWN, 10 * NOISE);
  }

  private fly(level: Vec3, rise: number): Contact | null {
    this.slide(level, 0, true);
    const before = this.feet.y;
    const last = this.slide({ x: 0, y: rise, z: 0 }, 0, false);
    if (last === null || rise > 0) return null;
    // Wedged between steep slopes it stands too, so that it can jump out.
    return this.offersFooting(last) || before - this.feet.y < -rise / 20 ? last : null;
  }

  /** Goes as far as it can, along what it meets. Returns the last thing met. A fall ends on any footing. */
  private slide(travel: Vec3, lift: number, isLevel: boolean): Contact | null {
    let left = travel;
    let last: Contact | null = null;
    for (let slides = 0; slides < MOST_SLIDES; slides++) {
      const reach = Math.sqrt(dot(left, left));
      if (reach < NO_DISTANCE || dot(left, travel) <= 0) break;
      const direction = scaled(left, 1 / reach);
      const contact = this.sweeper.sweep(this.feet, lift, direction, reach);
      const margin = isLevel && contact?.collider.parent()?.isDynamic() ? ARMS_LENGTH : 0;
      const gone = contact === null ? reach : Math.max(0, contact.distance - margin);
      advance(this.feet, direction, gone);
      if (contact === null) break;
      last = contact;
      if (isLevel) this.push(contact);
      else if (travel.y < 0 && this.offersFooting(contact)) break;
      // Walking into a steep slope must not climb it.
      const normal = isLevel && !this.isFlat(contact.normal) ? upright(contact.normal) : contact.normal;
      left = scaled(direction, reach - gone);
      advance(left, normal, -dot(left, normal));
    }
    return last;
  }

  /** On a plane, a ray gives the height exactly, where a cast would make it tremble. */
  private settle(ground: Contact): void {
    const { feet } = this;
    const { radius } = this.spec;
    const below = this.sweeper.rayDown(
      { x: feet.x, y: feet.y + radius, z: feet.z },
      radius / ground.normal.y + PEEK,
    );
    if (below === null || below.normal.y <= 0) return;
    const correction = radius / below.normal.y - below.distance;
    if (Math.abs(correction) < 5 * NOISE) feet.y += correction;
  }

  /** Adds what the ground is about to do in this step. */
  private rideOn(ground: RigidBody): void {
    const carried = ground.isFixed() || ground.isSleeping() ? scaled(UP, 0) : motionAt(ground, this.feet);
    this.stance.drift = { x: carried.x, y: 0, z: carried.z };
    this.sweeper.ignored = ground;
    this.slide(carried, 0, false);
  }

  /** Brings what is in the way up to the character's speed, as far as its strength allows. */
  private push({ collider, normal }: Contact): void {
    const body = collider.parent()!;
    if (!body.isDynamic() || this.pushed.includes(body)) return;
    this.pushed.push(body);
    const away = scaled(upright(normal), -1);
    const closing = dot(this.travel, away) / STEP_SECONDS - dot(body.linvel(), away);
    const impulse = Math.min(closing * body.mass(), this.spec.pushStrength * STEP_SECONDS);
    if (impulse > 0) body.applyImpulse(scaled(away, impulse), true);
  }

  private isFlat(normal: Vec3): boolean {
    return normal.y >= this.spec.flatness - NOISE;
  }

  /** An edge touches the capsule at any angle, so the surface behind it counts too. Loose things are pushed instead. */
  private offersFooting(contact: Contact): boolean {
    if (this.isFlat(contact.normal)) return true;
    const isEdge = contact.normal.y > 0 && !contact.collider.parent()!.isDynamic();
    const surface = isEdge ? this.surfaceAt(contact) : undefined;
    return surface !== undefined && this.isFlat(surface);
  }

  /** The normal just behind the point of contact. */
  private surfaceAt({ point, normal }: Contact): Vec3 | undefined {
    const above = advance(advance({ ...point }, upright(normal), -PEEK), UP, 4 * PEEK);
    const top = this.sweeper.rayDown(above, 8 * PEEK);
    return top !== null && top.distance > 0 ? top.normal : undefined;
  }
}

/** The rise for each metre of a slope whose normal has this Y. */
const gradientOf = (flatness: number) => Math.min(10, Math.sqrt(Math.max(0, 1 / (flatness * flatness) - 1)));

/** The normal that a wall in the same place would have. */
function upright({ x, z }: Vec3): Vec3 {
  return scaled({ x, y: 0, z }, 1 / Math.max(NO_DISTANCE, Math.sqrt(x * x + z * z)));
}

/** How far the next step will move a point that is fixed to `body`. */
function motionAt(body: RigidBody, point: Vec3): Vec3 {
  if (body.bodyType() === MOVED_BY_POSITION) {
    const local = rotate(advance({ ...point }, body.translation(), -1), inverse(body.rotation()));
    return advance(advance(rotate(local, body.nextRotation()), body.nextTranslation(), 1), point, -1);
  }
  // From the middle of the step, or a turntable would fling it outwards.
  const midway = advance({ ...point }, body.velocityAtPoint(point), STEP_SECONDS / 2);
  return scaled(body.velocityAtPoint(midway), STEP_SECONDS);
}
