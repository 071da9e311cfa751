import { STEP_SECONDS } from "../../../shared/physics/contract.ts";
import { type CharacterSpec, ROTATION_AT, type Stance } from "../../../shared/physics/engine.ts";
import { getRotation, getVector, newRotation, newVector } from "../../../shared/physics/states.ts";
import type { SteeringCells } from "../../../shared/steering.ts";
import type { Quat, Vec3 } from "../../../shared/vectors.ts";
import type { BodyTable } from "./body-table.ts";

const FASTEST_FALL = 55;
/** Less travel than this in a step is standing still, which lets the body sleep. */
const LEAST_TRAVEL = 1e-5;
const SLOWEST_TURNING_SPEED = 0.05;

export interface Walker extends Stance {
  spec: CharacterSpec;
  /** What it wants on x and z, and what gravity and jumps have left it on y. */
  velocity: Vec3;
  jumpSpeed: number;
  /** Once it has an agent: the last `move` since, which it follows whenever the agent stands still. */
  ownMove?: Vec3;
}

/** Gravity, jumping and turning for characters. The engine only says how far each gets. */
export class Characters {
  /** Plain data, which a snapshot holds as it is. */
  walkers = new Map<number, Walker>();
  readonly steered = new Map<number, SteeringCells>();
  private readonly travel = newVector();
  private readonly position = newVector();
  private readonly rotation = newRotation();

  constructor(private readonly bodies: BodyTable) {}

  add(index: number, spec: CharacterSpec): void {
    this.walkers.set(index, {
      spec,
      velocity: newVector(),
      jumpSpeed: 0,
      isGrounded: false,
      footing: 0,
      drift: newVector(),
    });
  }

  remove(index: number): void {
    this.walkers.delete(index);
    this.steered.delete(index);
  }

  move(index: number, { x, z }: Vec3): void {
    const { velocity, ownMove = velocity } = this.walkers.get(index)!;
    velocity.x = ownMove.x = x;
    velocity.z = ownMove.z = z;
  }

  steer(index: number, cells: SteeringCells): void {
    this.steered.set(index, cells);
    this.walkers.get(index)!.ownMove ??= newVector();
  }

  /** After a teleport, the ground that it knew is no longer under it. */
  lift(index: number): void {
    const walker = this.walkers.get(index);
    if (walker === undefined) return;
    walker.isGrounded = false;
    walker.velocity.y = 0;
    walker.drift = newVector();
  }

  beforeStep(gravity: number): void {
    for (const [index, cells] of this.steered) this.heed(this.walkers.get(index)!, cells);
    for (const [index, walker] of this.walkers) this.walk(index, walker, gravity);
  }

  afterStep(): void {
    for (const [index, { feet }] of this.steered) {
      const at = this.bodies.read(index);
      feet.write(getVector(this.bodies.states, at, this.position));
    }
  }

  private heed(walker: Walker, cells: SteeringCells): void {
    const { travel: asked } = this;
    if (!cells.velocity.read(asked) || !Number.isFinite(asked.x + asked.y + asked.z)) return;
    const isLed = asked.x !== 0 || asked.z !== 0;
    const { x, z } = isLed ? asked : walker.ownMove!;
    walker.velocity.x = x;
    walker.velocity.z = z;
    if (asked.y > 0) walker.jumpSpeed = asked.y;
  }

  private walk(index: number, walker: Walker, gravity: number): void {
    const { bodies, travel, position, rotation } = this;
    const { velocity, spec } = walker;
    if (walker.isGrounded) velocity.y = walker.jumpSpeed;
    walker.jumpSpeed = 0;
    velocity.y = Math.max(-FASTEST_FALL, velocity.y + gravity * STEP_SECONDS);
    travel.x = velocity.x * STEP_SECONDS;
    travel.y = velocity.y * STEP_SECONDS;
    travel.z = velocity.z * STEP_SECONDS;

    const rise = travel.y;
    const wasGrounded = walker.isGrounded;
    bodies.solver.walk(index, spec, walker, travel);
    if (walker.isGrounded !== wasGrounded) bodies.mark(index);
    // A ceiling ends the jump.
    if (rise > 0 && travel.y < rise / 2) velocity.y = 0;

    const at = bodies.read(index);
    const hasTurned = turn(getRotation(bodies.states, at + ROTATION_AT, rotation), velocity, spec.turnRate);
    if (!hasTurned && Math.abs(travel.x) + Math.abs(travel.y) + Math.abs(travel.z) < LEAST_TRAVEL) return;
    getVector(bodies.states, at, position);
    position.x += travel.x;
    position.y += travel.y;
    position.z += travel.z;
    bodies.solver.moveTo(index, position, rotation);
  }
}

/** Eases -Z towards the velocity. It uses square roots alone, which every JavaScript engine rounds alike. */
function turn(rotation: Quat, { x, z }: Vec3, rate: number): boolean {
  const speed = Math.sqrt(x * x + z * z);
  if (rate === 0 || speed < SLOWEST_TURNING_SPEED) return false;
  const cosine = Math.max(-1, Math.min(1, -z / speed));
  const y = Math.sqrt((1 - cosine) / 2) * (x > 0 ? -1 : 1);
  const w = Math.sqrt((1 + cosine) / 2);
  const agreement = rotation.y * y + rotation.w * w;
  if (Math.abs(agreement) > 0.999999) return false;

  const share = Math.min(1, rate * STEP_SECONDS);
  const pull = agreement < 0 ? -share : share;
  rotation.y = rotation.y * (1 - share) + y * pull;
  rotation.w = rotation.w * (1 - share) + w * pull;
  const length = Math.sqrt(rotation.y * rotation.y + rotation.w * rotation.w);
  rotation.x = rotation.z = 0;
  rotation.y /= length;
  rotation.w /= length;
  return true;
}
