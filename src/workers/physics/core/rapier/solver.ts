import { withRoom } from "../../../../shared/grow.ts";
import { bytesOf, joinParts } from "../../../../shared/parts.ts";
import type { PhysicsLines } from "../../../../shared/physics/contract.ts";
import type { Tuning } from "../../../../shared/physics/descriptions.ts";
import {
  type BodySpec,
  type CharacterSpec,
  type JointSpec,
  type MotorSpec,
  NO_BODY,
  type QuerySpec,
  ROTATION_AT,
  type Solver,
  SPIN_AT,
  type Stance,
  type StepListener,
  VELOCITY_AT,
} from "../../../../shared/physics/engine.ts";
import { getRotation, getVector } from "../../../../shared/physics/states.ts";
import type { Quat, Vec3 } from "../../../../shared/vectors.ts";
import { type Collider, queryGroups, type Rapier, type RigidBody, slotOf, type World } from "./api.ts";
import { collidersOf, describeCollider, primitiveShape, renewContacts, switchCollider } from "./colliders.ts";
import { Joints } from "./joints.ts";
import { Kinematics } from "./kinematics.ts";
import { applyTuning } from "./tuning.ts";
import { Vacancies } from "./vacancies.ts";
import { walk } from "./walk.ts";

const BODY_TYPES = {
  dynamic: "Dynamic",
  static: "Fixed",
  kinematic: "KinematicVelocityBased",
  sensor: "KinematicVelocityBased",
} as const;

/**
 * One Rapier world. It steps and removes through the layer below `World`, whose own methods walk every
 * body and collider each time, asleep or not.
 */
export class RapierSolver implements Solver {
  /** Skein's index for each slot of Rapier's bodies. */
  private indices = new Int32Array(0);
  private readonly events: InstanceType<Rapier["EventQueue"]>;
  private readonly joints: Joints;
  private readonly kinematics: Kinematics;
  private readonly vacancies: Vacancies;
  private readonly scratch = new Float32Array(4);

  constructor(
    private readonly R: Rapier,
    private readonly world: World,
    /** Rapier's handle for each index, of bodies and of joints. */
    private handles = new Float64Array(0),
    /** The static and kinematic bodies that have appeared somewhere since the last step. */
    private readonly arrivals = new Set<number>(),
  ) {
    this.events = new R.EventQueue(true);
    this.joints = new Joints(R, world);
    this.vacancies = new Vacancies(R, world);
    this.kinematics = new Kinematics(R.RigidBodyType);
    for (const body of world.bodies.getAll()) {
      const index = world.bodies.raw.rbUserData(body.handle);
      this.name(index, body.handle);
      this.kinematics.recall(index, body);
    }
    // Only a damaged snapshot lists one that is not there.
    for (const index of arrivals)
      if (this.indices[slotOf(this.handles[index] ?? 0)] !== index) arrivals.delete(index);
  }

  addBody(index: number, spec: BodySpec, states: Float32Array, at: number): void {
    const { R, world } = this;
    const description = new R.RigidBodyDesc(R.RigidBodyType[BODY_TYPES[spec.type]]);
    getVector(states, at, description.translation);
    getRotation(states, at + ROTATION_AT, description.rotation);
    if (spec.type !== "static") {
      getVector(states, at + VELOCITY_AT, description.linvel);
      getVector(states, at + SPIN_AT, description.angvel);
    }
    description.canSleep = spec.canSleep;
    const body = world.createRigidBody(description);
    world.bodies.raw.rbSetUserData(body.handle, index);
    this.name(index, body.handle);
    try {
      for (const collider of spec.colliders) world.createCollider(describeCollider(R, spec, collider), body);
      applyTuning(body, spec);
      this.noteArrival(index, body);
    } catch (error) {
      this.removeBody(index);
      throw error;
    }
  }

  removeBody(index: number): void {
    const { bodies, islands, colliders, softBodies, impulseJoints, multibodyJoints } = this.world;
    const own = collidersOf(this.body(index));
    for (const { handle } of own) colliders.unmap(handle);
    this.kinematics.forget(index);
    this.arrivals.delete(index);
    const handle = this.handles[index]!;
    bodies.raw.remove(
      handle,
      islands.raw,
      colliders.raw,
      softBodies.raw,
      impulseJoints.raw,
      multibodyJoints.raw,
    );
    this.vacancies.hold(own.length);
  }

  read(index: number, states: Float32Array, at: number): void {
    const { raw } = this.world.bodies;
    const { scratch } = this;
    const handle = this.handles[index]!;
    raw.rbTranslation(handle, scratch);
    copyThree(scratch, states, at);
    raw.rbRotation(handle, scratch);
    copyThree(scratch, states, at + ROTATION_AT);
    states[at + ROTATION_AT + 3] = scratch[3]!;
    raw.rbLinvel(handle, scratch);
    copyThree(scratch, states, at + VELOCITY_AT);
    raw.rbAngvel(handle, scratch);
    copyThree(scratch, states, at + SPIN_AT);
  }

  forEachAwake(visit: (index: number) => void): void {
    const { indices } = this;
    this.world.islands.raw.forEachActiveRigidBodyHandle((handle: number) => visit(indices[slotOf(handle)]!));
  }

  step(listener: StepListener): void {
    const { world, events } = this;
    this.vacancies.beforeStep();
    this.kinematics.beforeStep();
    world.physicsPipeline.step(
      world.gravity,
      world.integrationParameters,
      world.islands,
      world.broadPhase,
      world.narrowPhase,
      world.bodies,
      world.colliders,
      world.softBodies,
      world.impulseJoints,
      world.multibodyJoints,
      world.ccdSolver,
      events,
    );
    // Rapier wakes what slept in such a place, but leaves the new contact out of its solver.
    for (const index of this.arrivals) collidersOf(this.body(index)).forEach(renewContacts);
    this.arrivals.clear();
    events.drainCollisionEvents((first, second, started) => {
      const [a, b] = [this.collider(first), this.collider(second)];
      if (a === undefined || b === undefined || (a.isSensor() && b.isSensor())) return;
      if (b.isSensor()) listener.touch(this.owner(b), this.owner(a), true, started);
      else listener.touch(this.owner(a), this.owner(b), a.isSensor(), started);
    });
    events.drainContactForceEvents((event) => {
      const [a, b] = [this.collider(event.collider1()), this.collider(event.collider2())];
      if (a && b)
        listener.force(this.owner(a), this.owner(b), event.totalForceMagnitude(), event.maxForceDirection());
    });
  }

  teleport(index: number, position: Vec3, rotation: Quat | null): void {
    const body = this.body(index);
    body.setTranslation(position, true);
    if (rotation !== null) body.setRotation(rotation, true);
    this.noteArrival(index, body);
  }

  moveTo(index: number, position: Vec3, rotation: Quat | null): void {
    this.kinematics.moveTo(index, this.body(index), position, rotation);
  }

  setVelocity(index: number, velocity: Vec3): void {
    this.kinematics.release(index);
    this.body(index).setLinvel(velocity, true);
  }

  setAngularVelocity(index: number, velocity: Vec3): void {
    this.kinematics.release(index);
    this.body(index).setAngvel(velocity, true);
  }

  applyImpulse(index: number, impulse: Vec3, point: Vec3 | null): void {
    if (point === null) this.body(index).applyImpulse(impulse, true);
    else this.body(index).applyImpulseAtPoint(impulse, point, true);
  }

  applyTorqueImpulse(index: number, impulse: Vec3): void {
    this.body(index).applyTorqueImpulse(impulse, true);
  }

  setForce(index: number, force: Vec3, torque: Vec3): void {
    const body = this.body(index);
    body.resetForces(true);
    body.resetTorques(true);
    body.addForce(force, true);
    body.addTorque(torque, true);
  }

  tune(index: number, changes: Tuning): void {
    const body = this.body(index);
    applyTuning(body, changes);
    if (changes.friction !== undefined || changes.restitution !== undefined)
      collidersOf(body).forEach(renewContacts);
    body.wakeUp();
  }

  setEnabled(index: number, enabled: boolean, part: number): void {
    const body = this.body(index);
    for (const collider of part < 0 ? collidersOf(body) : [body.collider(part)])
      switchCollider(collider, enabled);
    if (enabled) this.noteArrival(index, body);
    body.wakeUp();
  }

  setGravity({ x, y, z }: Vec3): void {
    this.world.gravity = { x, y, z };
    // `World` lists removed bodies too, so the engine's own list is asked.
    const handles: number[] = [];
    this.world.bodies.raw.forEachRigidBodyHandle((handle: number) => void handles.push(handle));
    for (const handle of handles) this.world.bodies.raw.rbWakeUp(handle);
  }

  addJoint(index: number, a: number, b: number, spec: JointSpec): void {
    this.handles = withRoom(this.handles, index + 1);
    this.handles[index] = this.joints.add(this.body(a), this.body(b), spec);
  }

  removeJoint(index: number): void {
    this.joints.remove(this.handles[index]!);
  }

  setMotor(index: number, motor: MotorSpec): void {
    this.joints.setMotor(this.handles[index]!, motor);
  }

  setLimits(index: number, min: number, max: number): void {
    this.joints.setLimits(this.handles[index]!, min, max);
  }

  walk(index: number, spec: CharacterSpec, stance: Stance, travel: Vec3): void {
    walk(this.R, this.world, this.body(index), spec, stance, travel);
  }

  cast(query: QuerySpec, ignore: number): ReturnType<Solver["cast"]> {
    const { R, world } = this;
    const { shape, origin, rotation, direction, maxDistance } = query;
    const filter = this.filterOf(query, ignore);
    if (shape === undefined) {
      const ray = new R.Ray(origin, direction);
      const hit = world.castRayAndGetNormal(ray, maxDistance, true, ...filter);
      if (hit === null) return null;
      const { collider, timeOfImpact: distance, normal } = hit;
      return {
        index: this.owner(collider),
        distance,
        point: plain(ray.pointAt(distance)),
        normal: plain(normal),
      };
    }
    const hit = world.castShape(
      origin,
      rotation,
      direction,
      primitiveShape(R, shape),
      0,
      maxDistance,
      true,
      ...filter,
    );
    if (hit === null) return null;
    const { collider, time_of_impact: distance, witness1, normal1 } = hit;
    return { index: this.owner(collider), distance, point: plain(witness1), normal: plain(normal1) };
  }

  overlap(query: QuerySpec, ignore: number, visit: (index: number) => void): void {
    const note = (collider: Collider) => {
      visit(this.owner(collider));
      return true;
    };
    const shape = primitiveShape(this.R, query.shape!);
    this.world.intersectionsWithShape(
      query.origin,
      query.rotation,
      shape,
      note,
      ...this.filterOf(query, ignore),
    );
  }

  debugLines(): PhysicsLines {
    const { vertices, colors } = this.world.debugRender();
    return { positions: vertices, colors };
  }

  snapshot(): Uint8Array {
    return joinParts([
      this.world.takeSnapshot(),
      bytesOf(this.handles),
      bytesOf(Int32Array.from(this.arrivals)),
    ]);
  }

  dispose(): void {
    try {
      this.events.free();
      this.world.free();
    } catch {
      // What a trap left borrowed cannot be freed, and saying so would hide the trap.
    }
  }

  private name(index: number, handle: number): void {
    this.handles = withRoom(this.handles, index + 1);
    this.indices = withRoom(this.indices, slotOf(handle) + 1);
    this.handles[index] = handle;
    this.indices[slotOf(handle)] = index;
  }

  private noteArrival(index: number, body: RigidBody): void {
    if (!body.isDynamic()) this.arrivals.add(index);
  }

  private body(index: number): RigidBody {
    return this.world.getRigidBody(this.handles[index]!);
  }

  /** Undefined for one that was removed, even where another has its slot. */
  private collider(handle: number): Collider | undefined {
    const collider = this.world.colliders.get(handle);
    return collider?.handle === handle ? collider : undefined;
  }

  private owner(collider: Collider): number {
    return this.indices[slotOf(collider.parent()!.handle)]!;
  }

  private filterOf({ layers, sensors }: QuerySpec, ignore: number) {
    const flags = sensors ? undefined : this.R.QueryFilterFlags.EXCLUDE_SENSORS;
    return [
      flags,
      queryGroups(layers),
      undefined,
      ignore === NO_BODY ? undefined : this.body(ignore),
    ] as const;
  }
}

function copyThree(from: Float32Array, to: Float32Array, at: number): void {
  to[at] = from[0]!;
  to[at + 1] = from[1]!;
  to[at + 2] = from[2]!;
}

const plain = ({ x, y, z }: Vec3): Vec3 => ({ x, y, z });
