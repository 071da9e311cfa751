// Detour's crowd, used for avoidance alone: it is told velocities, never goals.

import type { Vec3 } from "../../../shared/vectors.ts";
import type { Arena, ByAddress, Detour } from "./detour.ts";
import type { Filter } from "./filter.ts";
import type { Level } from "./level.ts";
import type { Place } from "./pathfinder.ts";
import type { Saved } from "./saved.ts";

type RawCrowd = InstanceType<Detour["dtCrowd"]>;
type RawAgent = InstanceType<Detour["dtCrowdAgent"]>;

/**
 * - `careful` steers round others and walls.
 * - `passive` only gives way when pushed, which costs far less.
 * - `squeezing` makes itself thin and pushes through.
 */
export type Manner = "careful" | "passive" | "squeezing";

const AVOID_OBSTACLES = 2;
const KEEP_APART = 4;
const [OPEN_GROUND, ANY_GROUND] = [0, 1];
const [WALKING, OFF_MESH] = [1, 2];
/** The word at which `dtPathCorridor`, which starts with the position, has the address of its polygons. */
const CORRIDOR_POLYGONS = 6;

/** Detour heeds this many neighbours. */
const NEIGHBOURS = 6;
/** In radii. */
const SIGHT = { least: 2.5, most: 7 };
const SQUEEZED = 0.4;
/** Detour's grid has cells three times the radius that it is told. They must just hold an agent. */
const GRID_RADIUS = 0.7;
/** It numbers those cells in 16 bits, and finds no one in a cell further from the origin than this many. */
const FURTHEST_CELL = 32_000;
const SECONDS_TO_FULL_SPEED = 0.2;

export class Avoidance {
  readonly crowd: ByAddress<RawCrowd>;
  /** The address of a point, for any call. */
  readonly scratch: number;
  private readonly raw: RawCrowd;
  private readonly parameters: InstanceType<Detour["dtCrowdAgentParams"]>;

  constructor(
    readonly arena: Arena,
    readonly level: Level,
    filter: Filter,
    maxAgents: number,
    readonly radius: number,
  ) {
    const { detour } = arena;
    this.raw = arena.own(new detour.dtCrowd());
    this.crowd = this.raw as unknown as ByAddress<RawCrowd>;
    this.scratch = arena.words(3);
    const reach = level.surface.ends.reduce((most, coordinate) => Math.max(most, Math.abs(coordinate)), 0);
    const gridRadius = Math.max(GRID_RADIUS * radius, reach / FURTHEST_CELL / 3);
    this.raw.init(maxAgents, gridRadius, level.mesh.getNavMesh());
    this.raw.getEditableFilter(OPEN_GROUND).setExcludeFlags(filter.excluded);
    // Fewer samples than Detour's default, and a shorter look ahead, which keeps a doorway from seeming shut.
    const sampling = { adaptiveDivs: 5, adaptiveRings: 2, adaptiveDepth: 2, horizTime: 1.5 };
    Object.assign(this.raw.getObstacleAvoidanceParams(0), sampling);
    this.parameters = Object.assign(arena.own(new detour.dtCrowdAgentParams()), {
      radius,
      height: level.file.agent.height,
      maxAcceleration: 0,
      maxSpeed: 0,
      collisionQueryRange: SIGHT.least * radius,
      pathOptimizationRange: 0,
      separationWeight: 0.5,
      updateFlags: 0,
      obstacleAvoidanceType: 0,
      queryFilterType: ANY_GROUND,
    });
  }

  add(place: Place, isFlying: boolean): Body {
    const parameters = this.arena.detour.getPointer(this.parameters);
    const index = this.crowd.addAgent(this.arena.put(this.scratch, place), parameters);
    const body = new Body(this, index, this.raw.getEditableAgent(index));
    body.putAt(place, isFlying);
    return body;
  }

  step(seconds: number): void {
    this.crowd.update(seconds, 0);
  }
}

/** One agent in Detour's crowd. */
export class Body {
  private readonly corridor: number;
  private readonly parameters: RawAgent["params"];
  private readonly lastNeighbour: RawAgent["neis"];
  private sight = SIGHT.least;
  private manner: Manner = "passive";
  private isOnOpenGround = false;
  private speed = 0;

  constructor(
    private readonly avoidance: Avoidance,
    readonly index: number,
    private readonly raw: RawAgent,
  ) {
    this.corridor = avoidance.arena.detour.getPointer(raw.corridor);
    this.parameters = raw.params;
    this.lastNeighbour = raw.get_neis(NEIGHBOURS - 1);
  }

  /** The indices of the nearest few others. */
  get neighbours(): number[] {
    return Array.from({ length: this.raw.nneis }, (_, neighbour) => this.raw.get_neis(neighbour).idx);
  }

  /** Closed ground is a wall only to those who stand outside it. Detour would teleport the rest, or lose them. */
  steer(velocity: Vec3, speed: number, manner: Manner, isOnOpenGround: boolean): void {
    const { crowd, arena, scratch, radius } = this.avoidance;
    crowd.requestMoveVelocity(this.index, arena.put(scratch, velocity));
    this.focus(manner);
    if (manner === this.manner && isOnOpenGround === this.isOnOpenGround && speed === this.speed) return;
    if (isOnOpenGround !== this.isOnOpenGround) this.forgetWalls();
    this.manner = manner;
    this.isOnOpenGround = isOnOpenGround;
    this.speed = speed;
    const { parameters } = this;
    parameters.maxSpeed = speed;
    parameters.maxAcceleration = speed / SECONDS_TO_FULL_SPEED;
    parameters.radius = manner === "squeezing" ? SQUEEZED * radius : radius;
    parameters.updateFlags = manner === "careful" ? AVOID_OBSTACLES | KEEP_APART : 0;
    parameters.queryFilterType = isOnOpenGround ? OPEN_GROUND : ANY_GROUND;
  }

  /** Takes that velocity at once, and avoids nothing. Walls still stop it. */
  slide({ x, z }: Vec3, isOnOpenGround: boolean): void {
    this.steer({ x, y: 0, z }, Math.sqrt(x * x + z * z), "passive", isOnOpenGround);
    this.raw.set_vel(0, x);
    this.raw.set_vel(2, z);
  }

  /** Detour looks for walls again only after a move, so one that waits at a gate would never see it open. */
  forgetWalls(): void {
    this.raw.boundary.reset();
  }

  read(out: Place): void {
    const { arena, level } = this.avoidance;
    arena.get(this.corridor, out);
    out.polygon = level.surface.polygonOf(arena.follow(arena.follow(this.corridor, CORRIDOR_POLYGONS)));
  }

  /** With `isFlying`, Detour leaves it there, and others keep clear. */
  putAt(place: Place, isFlying: boolean): void {
    const { raw } = this;
    const { x, y, z } = place;
    for (const [axis, value] of [x, y, z].entries()) raw.set_npos(axis, value);
    raw.corridor.reset(this.avoidance.level.surface.references[place.polygon]!, [x, y, z]);
    raw.state = isFlying ? OFF_MESH : WALKING;
    this.forgetWalls();
  }

  /** Its place is its agent's. Detour works out the rest at each step. */
  save() {
    return { velocity: [0, 1, 2].map((axis) => this.raw.get_vel(axis)), sight: this.sight };
  }

  restore({ velocity, sight }: Saved<Body>): void {
    for (const [axis, value] of velocity.entries()) this.raw.set_vel(axis, value);
    this.sight = sight;
    this.parameters.collisionQueryRange = sight * this.avoidance.radius;
  }

  remove(): void {
    this.avoidance.crowd.removeAgent(this.index);
  }

  /**
   * Detour picks its neighbours from the first 32 in sight, which in a crush leaves out the nearest. So an agent
   * looks only a little further than the last one that it heeded.
   */
  private focus(manner: Manner): void {
    const { radius } = this.avoidance;
    let sight = SIGHT.least;
    if (manner === "careful") {
      const enough = this.raw.nneis === NEIGHBOURS ? Math.sqrt(this.lastNeighbour.dist) / radius : this.sight;
      sight = Math.min(SIGHT.most, Math.max(SIGHT.least, 1.15 * enough));
    }
    if (sight !== this.sight) this.parameters.collisionQueryRange = sight * radius;
    this.sight = sight;
  }
}
