// How jellyfish decide and move. Weights are accelerations in m/s², or in m/s² for each m or m/s of error.

import type { Vec3 } from "../../shared/vectors.ts";
import { ACCELERATION, POSITION, STEERING, STRIDE, VELOCITY } from "./bodies.ts";
import { isJellyfish, PLAYER_SEAT, SCHOOL_SIZE } from "./cast.ts";
import { Grid } from "./grid.ts";

const NEIGHBOUR_REACH = 1.6;
const MAX_NEIGHBOURS = 20;
const SEPARATION = 3;
const ALIGNMENT = 0.5;
const COHESION = 0.1;

const FOLLOWING = 0.5;
const GATHERING = 0.014;
/** A school is wider than it is tall. */
const VERTICAL_GATHERING = 0.04;

const FEAR_REACH = 4;
const MAX_FEARED = 4;
const FEAR = 5;
/** A real player is fled from at once, and faster than a jellyfish otherwise goes. */
const STARTLE_REACH = 5;
const STARTLE = 14;

const LOWEST = 2;
const HIGHEST = 13.5;
const BOUNDS = 10;

const CRUISING_SPEED = 1.45;
const CRUISING = 0.6;
const MAX_ACCELERATION = 2.5;
/** How much of the way to its steering a jellyfish's acceleration goes in a second. */
const EASING = 5;
/** Steering that is held for longer would overshoot at full strength, so it is weakened to match. */
const LONGEST_HOLD_SECONDS = 0.6;

export class Flock {
  private readonly jellyfish = new Grid(NEIGHBOUR_REACH, MAX_NEIGHBOURS);
  private readonly players = new Grid(FEAR_REACH, MAX_FEARED);
  private readonly force = new Float64Array(3);
  private gain = 1;

  /** Notes where everyone is, for the `steer` calls of a round that lasts `roundSeconds`. */
  survey(bodies: Float64Array, count: number, width: number, roundSeconds: number): void {
    this.gain = Math.min(1, LONGEST_HOLD_SECONDS / roundSeconds);
    this.jellyfish.clear(count, width);
    this.players.clear(count, width);
    for (let index = 0; index < count; index++) {
      if (isJellyfish(index)) this.jellyfish.add(bodies, index);
    }
    for (let index = PLAYER_SEAT; index < count; index += SCHOOL_SIZE) this.players.add(bodies, index);
  }

  /** Chooses the acceleration that a jellyfish eases towards. `leader` is its school's. */
  steer(bodies: Float64Array, index: number, leader: Float64Array): void {
    const { force } = this;
    this.followLeader(bodies, index, leader);
    this.heedNeighbours(bodies, index);
    this.avoidPlayers(bodies, index);

    const strength = Math.sqrt(force[0]! * force[0]! + force[1]! * force[1]! + force[2]! * force[2]!);
    const scale = (this.gain * MAX_ACCELERATION) / Math.max(strength, MAX_ACCELERATION);
    for (let axis = 0; axis < 3; axis++) bodies[index * STRIDE + STEERING + axis] = scale * force[axis]!;
  }

  /** The jellyfish within `reach` of a point. */
  within(bodies: Float64Array, count: number, point: Vec3, reach: number): number[] {
    return [...this.jellyfish.around(point, reach)].filter(
      (index) => index < count && Math.hypot(...offsetFrom(point, bodies, index)) < reach,
    );
  }

  startle(bodies: Float64Array, count: number, player: Vec3): void {
    for (const index of this.within(bodies, count, player, STARTLE_REACH)) {
      const away = offsetFrom(player, bodies, index);
      const distance = Math.hypot(...away) + 1e-6;
      const push = (STARTLE * (1 - distance / STARTLE_REACH)) / distance;
      for (let axis = 0; axis < 3; axis++) bodies[index * STRIDE + STEERING + axis] = push * away[axis]!;
    }
  }

  private followLeader(bodies: Float64Array, index: number, leader: Float64Array): void {
    const at = index * STRIDE;
    const y = bodies[at + POSITION + 1]!;
    const vx = bodies[at + VELOCITY]!;
    const vy = bodies[at + VELOCITY + 1]!;
    const vz = bodies[at + VELOCITY + 2]!;
    const thrust = CRUISING * (CRUISING_SPEED / (Math.sqrt(vx * vx + vy * vy + vz * vz) + 1e-6) - 1);
    this.force[0] =
      thrust * vx + FOLLOWING * (leader[3]! - vx) + GATHERING * (leader[0]! - bodies[at + POSITION]!);
    this.force[1] = thrust * vy + FOLLOWING * (leader[4]! - vy) + VERTICAL_GATHERING * (leader[1]! - y);
    this.force[2] =
      thrust * vz + FOLLOWING * (leader[5]! - vz) + GATHERING * (leader[2]! - bodies[at + POSITION + 2]!);
  }

  /** Separation, alignment and cohesion. */
  private heedNeighbours(bodies: Float64Array, index: number): void {
    const { force, jellyfish } = this;
    const at = index * STRIDE;
    let neighbours = 0;
    let joinX = 0;
    let joinY = 0;
    let joinZ = 0;
    for (let left = jellyfish.gather(bodies, index); left > 0; left--) {
      const other = jellyfish.found[left - 1]! * STRIDE;
      const dx = bodies[other + POSITION]! - bodies[at + POSITION]!;
      const dy = bodies[other + POSITION + 1]! - bodies[at + POSITION + 1]!;
      const dz = bodies[other + POSITION + 2]! - bodies[at + POSITION + 2]!;
      const squared = dx * dx + dy * dy + dz * dz;
      if (squared >= NEIGHBOUR_REACH * NEIGHBOUR_REACH) continue;

      const distance = Math.sqrt(squared) + 1e-6;
      const closeness = 1 - distance / NEIGHBOUR_REACH;
      const push = (SEPARATION * closeness * closeness) / distance;
      force[0]! -= push * dx;
      force[1]! -= push * dy;
      force[2]! -= push * dz;
      joinX += COHESION * dx + ALIGNMENT * (bodies[other + VELOCITY]! - bodies[at + VELOCITY]!);
      joinY += COHESION * dy + ALIGNMENT * (bodies[other + VELOCITY + 1]! - bodies[at + VELOCITY + 1]!);
      joinZ += COHESION * dz + ALIGNMENT * (bodies[other + VELOCITY + 2]! - bodies[at + VELOCITY + 2]!);
      neighbours++;
    }
    if (neighbours === 0) return;
    force[0]! += joinX / neighbours;
    force[1]! += joinY / neighbours;
    force[2]! += joinZ / neighbours;
  }

  private avoidPlayers(bodies: Float64Array, index: number): void {
    const { force, players } = this;
    const at = index * STRIDE + POSITION;
    for (let left = players.gather(bodies, index); left > 0; left--) {
      const player = players.found[left - 1]! * STRIDE + POSITION;
      const dx = bodies[at]! - bodies[player]!;
      const dy = bodies[at + 1]! - bodies[player + 1]!;
      const dz = bodies[at + 2]! - bodies[player + 2]!;
      const distance = Math.sqrt(dx * dx + dy * dy + dz * dz) + 1e-6;
      const push = (FEAR * Math.max(0, 1 - distance / FEAR_REACH)) / distance;
      force[0]! += push * dx;
      force[1]! += push * dy;
      force[2]! += push * dz;
    }
  }
}

function offsetFrom({ x, y, z }: Vec3, bodies: Float64Array, index: number): number[] {
  const at = index * STRIDE + POSITION;
  return [bodies[at]! - x, bodies[at + 1]! - y, bodies[at + 2]! - z];
}

/** Moves every jellyfish by one tick: velocity first, then position by the new velocity, as clients assume. */
export function swim(bodies: Float64Array, count: number, seconds: number): void {
  const easing = Math.min(1, EASING * seconds);
  for (let index = 0; index < count; index++) {
    if (!isJellyfish(index)) continue;
    // At every tick, because in a large swarm a jellyfish could cross the floor between two steerings.
    const y = bodies[index * STRIDE + POSITION + 1]!;
    if (y < LOWEST || y > HIGHEST) turnBack(bodies, index * STRIDE + 1, seconds);
    for (let at = index * STRIDE, end = at + 3; at < end; at++) {
      const before = bodies[at + ACCELERATION]!;
      const acceleration = before + easing * (bodies[at + STEERING]! - before);
      const velocity = bodies[at + VELOCITY]! + acceleration * seconds;
      bodies[at + ACCELERATION] = acceleration;
      bodies[at + VELOCITY] = velocity;
      bodies[at + POSITION]! += velocity * seconds;
    }
  }
}

/** A damped spring towards the allowed heights. `at` is the offset of a body's y. */
function turnBack(bodies: Float64Array, at: number, seconds: number): void {
  const y = bodies[at + POSITION]!;
  const error = (y < LOWEST ? LOWEST : HIGHEST) - y;
  bodies[at + ACCELERATION]! += BOUNDS * (error - bodies[at + VELOCITY]!) * seconds;
}
