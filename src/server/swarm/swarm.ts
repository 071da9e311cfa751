import { randomAt } from "../../shared/random.ts";
import type { Quat, Vec3 } from "../../shared/vectors.ts";
import type { EntityState } from "../../shared/wire/encode.ts";
import { type PlayerCommand, TICKS_PER_SECOND } from "../../shared/zone-terms.ts";
import type { ZonePlayer } from "../players/player.ts";
import type { EntitySource } from "../zone/source.ts";
import { ACCELERATION, moveTo, POSITION, readVector, STRIDE, VELOCITY } from "./bodies.ts";
import { EXTRA_EVERY, identify, indexOfNpc, isJellyfish, SCHOOL_SIZE, schoolOf } from "./cast.ts";
import { Flock, swim } from "./flock.ts";
import { School } from "./school.ts";

/** Steering is the costly part, so the jellyfish take turns: a round lasts this many ticks or more. */
const MIN_ROUND_TICKS = 4;
const MAX_STEERED_PER_TICK = 20_000;
const SPAWN_RADIUS = 7;
const SPAWN_HALF_HEIGHT = 2.5;
/** Players start on a circle round the middle of the sea. */
const START_RADIUS = 14;
const START_HEIGHT = 7;
const TELEPORT_REACH = 40;
// As a V-Sekai zone does it, in metres and seconds.
const RAGDOLL_REACH = 5;
const RAGDOLL_SPEED = 60;
const NUDGE_SPEED = 20;

/** Schools of jellyfish, with entities of every other class among them. The same seed gives the same run. */
export class Swarm implements EntitySource {
  count = 0;
  private bodies = new Float64Array(0);
  private readonly schools: School[] = [];
  private readonly flock = new Flock();
  private readonly point = new Float64Array(3);
  private time = 0;
  private nextToSteer = 0;

  constructor(
    count: number,
    private readonly seed: number,
  ) {
    this.setCount(count);
  }

  setCount(count: number): void {
    const bodies = new Float64Array(count * STRIDE);
    bodies.set(this.bodies.subarray(0, bodies.length));
    this.bodies = bodies;

    const schoolCount = Math.ceil(count / SCHOOL_SIZE);
    while (this.schools.length < schoolCount) this.schools.push(new School(this.schools.length, this.seed));
    this.schools.length = schoolCount;
    for (const school of this.schools) school.lead(this.time);

    for (let index = this.count; index < count; index++) {
      if (isJellyfish(index)) this.spawnJellyfish(index);
      else this.spawnExtra(index);
    }
    this.count = count;
    // A new round, because the flock's survey may list entities that have gone.
    this.nextToSteer = 0;
  }

  step(seconds: number, players: readonly ZonePlayer[] = []): void {
    this.time += seconds;
    for (const school of this.schools) school.lead(this.time);
    this.steerSome(seconds);
    for (const { body } of players) this.flock.startle(this.bodies, this.count, body);
    swim(this.bodies, this.count, seconds);
    for (let index = EXTRA_EVERY - 1; index < this.count; index += EXTRA_EVERY) {
      this.moveExtra(index, this.time, seconds);
    }
  }

  read(index: number, out: EntityState): void {
    identify(index, out);
    readVector(this.bodies, index * STRIDE + POSITION, out.position);
    readVector(this.bodies, index * STRIDE + VELOCITY, out.velocity);
    readVector(this.bodies, index * STRIDE + ACCELERATION, out.acceleration);
    faceAlong(out.velocity, out.rotation);
  }

  onJoin({ id, body }: ZonePlayer): void {
    const bearing = 2 * Math.PI * randomAt(this.seed, id, 0);
    body.x = START_RADIUS * Math.cos(bearing);
    body.y = START_HEIGHT;
    body.z = START_RADIUS * Math.sin(bearing);
  }

  allowTeleport({ body }: ZonePlayer, { x, y, z }: Vec3): boolean {
    return y >= 0 && Math.hypot(x - body.x, y - body.y, z - body.z) <= TELEPORT_REACH;
  }

  /** Only jellyfish can be pushed. */
  onCommand({ body }: ZonePlayer, command: PlayerCommand): void {
    const { bodies, count } = this;
    if (command.type === "ragdoll") {
      for (const index of this.flock.within(bodies, count, body, RAGDOLL_REACH)) {
        bodies[index * STRIDE + VELOCITY + 1] = RAGDOLL_SPEED;
      }
    } else if (command.type === "nudge") {
      const index = indexOfNpc(command.target);
      const at = index * STRIDE + VELOCITY + 1;
      if (index >= 0 && index < count && isJellyfish(index)) {
        bodies[at] = Math.min(RAGDOLL_SPEED, bodies[at]! + NUDGE_SPEED);
      }
    }
  }

  private steerSome(seconds: number): void {
    const { bodies, count, flock, nextToSteer } = this;
    const roundTicks = Math.max(MIN_ROUND_TICKS, Math.ceil(count / MAX_STEERED_PER_TICK));
    if (nextToSteer === 0) {
      flock.survey(bodies, count, School.worldWidth(this.schools.length), roundTicks * seconds);
    }
    const end = Math.min(count, nextToSteer + Math.ceil(count / roundTicks));
    for (let index = nextToSteer; index < end; index++) {
      if (isJellyfish(index)) flock.steer(bodies, index, this.schools[schoolOf(index)]!.leader);
    }
    this.nextToSteer = end < count ? end : 0;
  }

  private moveExtra(index: number, time: number, seconds: number): void {
    this.schools[schoolOf(index)]!.placeExtra(index, time, this.point);
    moveTo(this.bodies, index, this.point, seconds);
  }

  /** Evenly through an ellipsoid round the school's leader, and swimming with it. */
  private spawnJellyfish(index: number): void {
    const { leader } = this.schools[schoolOf(index)]!;
    const depth = Math.cbrt(randomAt(this.seed, index, 0));
    const up = 2 * randomAt(this.seed, index, 1) - 1;
    const bearing = 2 * Math.PI * randomAt(this.seed, index, 2);
    const outwards = SPAWN_RADIUS * depth * Math.sqrt(1 - up * up);
    const at = index * STRIDE;
    this.bodies[at + POSITION] = leader[0]! + outwards * Math.cos(bearing);
    this.bodies[at + POSITION + 1] = leader[1]! + SPAWN_HALF_HEIGHT * depth * up;
    this.bodies[at + POSITION + 2] = leader[2]! + outwards * Math.sin(bearing);
    for (let axis = 0; axis < 3; axis++) this.bodies[at + VELOCITY + axis] = leader[3 + axis]!;
  }

  /** Three steps along its path give it a true position, velocity and acceleration. */
  private spawnExtra(index: number): void {
    const seconds = 1 / TICKS_PER_SECOND;
    for (let ago = 2; ago >= 0; ago--) this.moveExtra(index, this.time - ago * seconds, seconds);
  }
}

/** The turn about Y that points -Z along `velocity`. Leaves `out` alone for a body at rest. */
function faceAlong(velocity: Vec3, out: Quat): void {
  const speed = Math.sqrt(velocity.x * velocity.x + velocity.z * velocity.z);
  if (speed < 0.2) return;
  const cos = Math.max(-1, Math.min(1, -velocity.z / speed));
  out.y = (velocity.x > 0 ? -1 : 1) * Math.sqrt((1 - cos) / 2);
  out.w = Math.sqrt((1 + cos) / 2);
}
