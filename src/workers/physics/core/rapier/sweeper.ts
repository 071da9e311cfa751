import type { CharacterSpec } from "../../../../shared/physics/engine.ts";
import type { Vec3 } from "../../../../shared/vectors.ts";
import type { Collider, Rapier, RigidBody, World } from "./api.ts";

/** The capsule that is swept is about this much thinner than the real one, so that no sweep starts in contact. */
const SKIN = 0.01;
const UPRIGHT = { x: 0, y: 0, z: 0, w: 1 };
export const DOWN = { x: 0, y: -1, z: 0 };

export interface Contact {
  collider: Collider;
  /** How far the real capsule can go before it touches. Below 0 where it is in too deep already. */
  distance: number;
  point: Vec3;
  normal: Vec3;
}

/** Asks the world where one character's capsule fits. It sees no sensor, and nothing that it does not collide with. */
export class Sweeper {
  /** A body to pass through, besides the character. */
  ignored: RigidBody | undefined;
  private readonly skin: number;
  private readonly groups: number;

  constructor(
    private readonly R: Rapier,
    private readonly world: World,
    private readonly own: Collider,
    private readonly spec: CharacterSpec,
  ) {
    this.skin = Math.min(Math.max(SKIN, spec.radius / 40), spec.radius / 10);
    this.groups = own.collisionGroups();
  }

  /** The first thing within `reach` along the unit `direction`. The capsule's bottom is raised by `lift`. */
  sweep(feet: Vec3, lift: number, direction: Vec3, reach: number): Contact | null {
    const contact = this.cast(feet, lift, direction, reach);
    if (direction.x !== 0 || direction.z !== 0 || direction.y > 0) return contact;
    // A cast can go right through a floor that is a kilometre wide, and a ray cannot.
    const { radius } = this.spec;
    const from = { x: feet.x, y: feet.y + lift + radius, z: feet.z };
    const below = this.rayDown(from, radius + (contact === null ? reach : contact.distance - this.skin / 2));
    if (below === null || below.distance === 0 || below.normal.y <= 0) return contact;
    return { ...below, distance: below.distance - radius, point: advance(from, DOWN, below.distance) };
  }

  private cast(feet: Vec3, lift: number, direction: Vec3, reach: number): Contact | null {
    const { shape, centre } = this.capsule(feet, lift);
    const hit = this.world.castShape(
      centre,
      UPRIGHT,
      direction,
      shape,
      0,
      reach + 3 * this.skin,
      false,
      ...this.filter,
    );
    if (hit === null) return null;
    const { collider, normal1: normal, witness1: point } = hit;
    const squareness = Math.max(1 / 3, -dot(normal, direction));
    const distance = hit.time_of_impact - this.skin / squareness;
    return distance > reach ? null : { collider, distance, point, normal };
  }

  rayDown(from: Vec3, reach: number): Omit<Contact, "point"> | null {
    const hit = this.world.castRayAndGetNormal(new this.R.Ray(from, DOWN), reach, true, ...this.filter);
    return hit && { collider: hit.collider, distance: hit.timeOfImpact, normal: hit.normal };
  }

  /** What is inside the capsule, but for dynamic bodies, which are the solver's to push out. */
  intruders(feet: Vec3): Collider[] {
    const found: Collider[] = [];
    const { shape, centre } = this.capsule(feet, 0);
    const note = (collider: Collider) => found.push(collider) > 0;
    this.world.intersectionsWithShape(centre, UPRIGHT, shape, note, ...this.filter);
    return found.filter((collider) => !collider.parent()!.isDynamic()).sort((a, b) => a.handle - b.handle);
  }

  /** The shortest move that takes the capsule out of `intruder`. */
  wayOut(feet: Vec3, intruder: Collider): Vec3 | null {
    const { shape, centre } = this.capsule(feet, 0);
    const contact = intruder.contactShape(shape, centre, UPRIGHT, 0);
    return contact && scaled(contact.normal1, this.skin - contact.distance);
  }

  private get filter() {
    return [this.R.QueryFilterFlags.EXCLUDE_SENSORS, this.groups, this.own, this.ignored] as const;
  }

  private capsule({ x, y, z }: Vec3, lift: number) {
    const { radius, height } = this.spec;
    const halfStraight = Math.max(radius / 1000, (height - lift) / 2 - radius);
    const shape = new this.R.Capsule(halfStraight, radius - this.skin);
    return { shape, centre: { x, y: y + lift + radius + halfStraight, z } };
  }
}

export const dot = (a: Vec3, b: Vec3): number => a.x * b.x + a.y * b.y + a.z * b.z;

export function advance(point: Vec3, direction: Vec3, distance: number): Vec3 {
  point.x += direction.x * distance;
  point.y += direction.y * distance;
  point.z += direction.z * distance;
  return point;
}

export const scaled = (vector: Vec3, factor: number): Vec3 => advance({ x: 0, y: 0, z: 0 }, vector, factor);
