import type { Blueprint } from "../../../shared/physics/check-body.ts";
import { CollisionLog } from "../../../shared/physics/collision-log.ts";
import { STEP_SECONDS } from "../../../shared/physics/contract.ts";
import {
  type PhysicsEngine,
  type Solver,
  type StepListener,
  VELOCITY_AT,
} from "../../../shared/physics/engine.ts";
import { indexOf } from "../../../shared/physics/handles.ts";
import { Counter, Span } from "../../../shared/trace/tracer.ts";
import type { Vec3 } from "../../../shared/vectors.ts";
import { BodyTable } from "./body-table.ts";
import { Characters } from "./characters.ts";
import { HASH_START, hashFloats } from "./hash.ts";
import { IndexSet } from "./index-set.ts";
import { Touches } from "./touches.ts";

/** What a step costs besides its awake bodies, counted in bodies. */
const STEP_OVERHEAD = 16;
const STEP = new Span("physics step");
const AWAKE = new Counter("awake bodies");

/** One world beside its engine. It trusts what it is given, and knows nothing of time or threads. */
export class WorldCore {
  steps = 0;
  /** Something was changed since the last step, and the engine may not count it as awake yet. */
  isDisturbed = false;
  readonly bodies: BodyTable;
  readonly characters: Characters;
  collisions = new CollisionLog();
  /** The last step's, as `unpackForces` reads them. */
  forces: number[] = [];
  /** For each joint, its handle, so that one which the engine refused is never used. */
  joints = new Map<number, number>();

  private gravityY: number;
  private readonly awakeBodies = new IndexSet();
  private readonly touches = new Touches((a, b, sensor, started) => {
    const { handles } = this.bodies.columns;
    this.collisions.add(handles[a]!, handles[b]!, sensor, started, this.steps);
  });

  constructor(
    private readonly engine: PhysicsEngine,
    gravity: Vec3,
  ) {
    this.bodies = new BodyTable(engine.createSolver(gravity, STEP_SECONDS));
    this.characters = new Characters(this.bodies);
    this.gravityY = gravity.y;
  }

  get solver(): Solver {
    return this.bodies.solver;
  }

  get isAwake(): boolean {
    return this.isDisturbed || this.awakeBodies.size > 0;
  }

  /** What the last step cost, for budgets that must not depend on the clock. */
  get work(): number {
    return STEP_OVERHEAD * (1 + this.characters.walkers.size) + this.awakeBodies.size;
  }

  add(handle: number, { body, look, character }: Blueprint, states: Float32Array, at: number): void {
    this.solver.addBody(indexOf(handle), body, states, at);
    this.bodies.put(handle, look);
    if (character !== undefined) this.characters.add(indexOf(handle), character);
  }

  remove(index: number): void {
    this.solver.removeBody(index);
    this.touches.endAll(index);
    this.characters.remove(index);
    this.bodies.delete(index);
  }

  setGravity(gravity: Vec3): void {
    this.solver.setGravity(gravity);
    this.gravityY = Math.fround(gravity.y);
  }

  step(): void {
    const { awakeBodies, bodies } = this;
    STEP.begin();
    this.characters.beforeStep(this.gravityY);
    this.forces.length = 0;
    this.steps++;
    this.solver.step(this.listener);
    this.isDisturbed = false;
    // Those that were awake before count too: one that has just fallen asleep has lost its velocity.
    for (let at = 0; at < awakeBodies.size; at++) bodies.mark(awakeBodies.items[at]!);
    awakeBodies.clear();
    this.solver.forEachAwake(this.noteAwake);
    this.characters.afterStep();
    STEP.end();
    AWAKE.set(awakeBodies.size);
  }

  /** Of every body's position and rotation. */
  checksum(): number {
    const { bodies } = this;
    let hash = HASH_START;
    for (let index = 0; index < bodies.columns.top; index++) {
      if (bodies.columns.handles[index] === 0) continue;
      bodies.mark(index);
      hash = hashFloats(hash, bodies.states, bodies.read(index), VELOCITY_AT);
    }
    return hash >>> 0;
  }

  /** All but the engine's own part, as plain data that is good until the next change. */
  save() {
    const { steps, isDisturbed, forces, joints, gravityY, awakeBodies } = this;
    return {
      ...{ steps, isDisturbed, forces, joints, gravityY },
      awake: awakeBodies.items.slice(0, awakeBodies.size),
      columns: this.bodies.columns,
      walkers: this.characters.walkers,
      touches: this.touches.pairs,
      collisions: this.collisions.peek(),
    };
  }

  restore(saved: ReturnType<WorldCore["save"]>, engineSnapshot: Uint8Array): void {
    const solver = this.engine.restoreSolver(engineSnapshot);
    this.solver.dispose();
    this.bodies.replace(solver, saved.columns);
    this.steps = saved.steps;
    this.isDisturbed = saved.isDisturbed;
    this.forces = saved.forces;
    this.joints = saved.joints;
    this.gravityY = saved.gravityY;
    this.characters.walkers = saved.walkers;
    this.touches.pairs = saved.touches;
    this.collisions.clear();
    this.collisions.append(saved.collisions);
    this.awakeBodies.clear();
    for (const index of saved.awake) this.awakeBodies.add(index);
  }

  private readonly noteAwake = (index: number): void => {
    this.awakeBodies.add(index);
    this.bodies.mark(index);
  };

  private readonly listener: StepListener = {
    touch: (a, b, sensor, started) => this.touches.note(a, b, sensor, started),
    force: (a, b, magnitude, { x, y, z }) => {
      const { handles } = this.bodies.columns;
      this.forces.push(handles[a]!, handles[b]!, magnitude, x, y, z);
    },
  };
}
