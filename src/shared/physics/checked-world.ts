import { SkeinError } from "../errors.ts";
import { type Steering, SteeringCells } from "../steering.ts";
import type { RotationLike, Vec3, VectorLike } from "../vectors.ts";
import {
  type Blueprint,
  checkBody,
  checkCharacter,
  checkLook,
  checkPlacements,
  checkState,
  checkTuning,
  MAX_BODIES,
} from "./check-body.ts";
import { checkJoint, checkLimits, checkMotor, JOINT_TYPES } from "./check-joint.ts";
import { checkCast, checkOverlap, checkRay, checkRays } from "./check-query.ts";
import * as check from "./check-values.ts";
import { MAX_COORDINATE, MAX_FORCE, MAX_SPEED, refusal } from "./check-values.ts";
import { type Call, type Command, fillCommand, newCommand, SECOND_AT } from "./command.ts";
import type { Answer, BodyPose, Hit, Place, RayHits, Report } from "./contract.ts";
import type * as Given from "./descriptions.ts";
import type { Body, Joint } from "./descriptions.ts";
import { STATE_FLOATS } from "./engine.ts";
import { ANY_BODY, Handles, type HandleType } from "./handles.ts";
import { newPose, newRotation, newVector, putRotation, putVector } from "./states.ts";

const DYNAMIC = ["dynamic"] as const;
const DRIVEN = ["kinematic", "sensor"] as const;
const MOVING = ["dynamic", ...DRIVEN] as const;
const CHARACTER = ["character"] as const;
const MOTORED = ["hinge", "slider"] as const;
const LIMITED = ["ball", ...MOTORED] as const;
const MAX_GRAVITY = 1000;
const MAX_STEP = 2 ** 31 - 1;
const BODIES_PER_COMMAND = 4096;

export interface WorldSettings {
  gravity: Vec3;
  maxBodies: number;
}

export function settleWorld(options: Given.WorldOptions = {}): WorldSettings {
  const call = "createWorld";
  check.keys(call, "the options", options, ["gravity", "maxBodies"]);
  const { gravity = [0, -9.81, 0], maxBodies = 250_000 } = options;
  return {
    gravity: check.vector(call, "gravity", gravity, MAX_GRAVITY),
    maxBodies: check.integer(call, "maxBodies", maxBodies, 1, MAX_BODIES),
  };
}

/** The half of a world that is the same on every thread: it checks each call, and makes a command of it. */
export abstract class CheckedWorld<Where extends Place> {
  paused = true;
  readonly handles: Handles;
  /** Why nothing more can be done with it. */
  protected ending: SkeinError | undefined;
  private readonly command = newCommand();
  private readonly vector = newVector();
  private readonly rotation = newRotation();

  constructor(settings: WorldSettings) {
    this.handles = new Handles(settings.maxBodies);
  }

  /** The command is good only during the call. If the engine refuses a new handle, this releases it. */
  protected abstract submit(command: Command): void;
  protected abstract ask(command: Command): unknown;
  /** Like `ask`, but always a promise, which also rejects for an earlier call that failed. */
  protected abstract await(command: Command): Promise<unknown>;
  protected abstract readPose(body: Body, out: BodyPose): BodyPose;
  protected abstract readGrounded(character: Body): boolean;
  /** Throws if `count` more commands cannot be taken. */
  protected checkRoom(_call: Call, _count: number): void {}

  get count(): number {
    return this.handles.bodyCount;
  }

  has(handle: Body | Joint): boolean {
    return this.ending === undefined && this.handles.typeOf(handle) !== undefined;
  }

  typeOf(body: Body): HandleType {
    return this.expect("bind", body, ANY_BODY);
  }

  pose(body: Body, out: BodyPose = newPose()): BodyPose | null {
    if (!this.has(body)) return null;
    this.handles.expect("pose", body, ANY_BODY);
    return this.readPose(body, out);
  }

  add(description: Given.BodyDescription): Body {
    return this.addOne("add", checkBody("add", description), description);
  }

  addCharacter(description: Given.CharacterDescription = {}): Body {
    return this.addOne("addCharacter", checkCharacter("addCharacter", description), description);
  }

  addMany(
    description: Given.BodyDescription,
    placements: Given.Placements,
  ): Int32Array & Record<number, Body> {
    const call = "addMany";
    const blueprint = checkBody(call, description);
    checkState(call, description, this.command.values);
    const { count, states, colors } = checkPlacements(call, placements, this.command.values);
    this.begin(call, Math.ceil(count / BODIES_PER_COMMAND));
    this.handles.reserve(call, count);
    const all = new Int32Array(count);
    for (let first = 0; first < count; first += BODIES_PER_COMMAND) {
      const end = Math.min(count, first + BODIES_PER_COMMAND);
      for (let at = first; at < end; at++) all[at] = this.takeBody(blueprint);
      this.send(call, 0, {
        blueprint,
        bodies: all.slice(first, end),
        states: states.slice(first * STATE_FLOATS, end * STATE_FLOATS),
        colors: colors?.slice(first, end),
      });
    }
    return all as Int32Array & Record<number, Body>;
  }

  remove(body: Body): void {
    this.expect("remove", body, ANY_BODY);
    this.handles.release(body);
    this.send("remove", body);
  }

  teleport(body: Body, position: VectorLike, rotation?: RotationLike): void {
    this.place("teleport", body, ANY_BODY, position, rotation);
  }

  moveTo(body: Body, position: VectorLike, rotation?: RotationLike): void {
    this.place("moveTo", body, DRIVEN, position, rotation);
  }

  setVelocity(body: Body, velocity: VectorLike): void {
    this.pace("setVelocity", body, MOVING, velocity);
  }

  setAngularVelocity(body: Body, velocity: VectorLike): void {
    this.pace("setAngularVelocity", body, MOVING, velocity);
  }

  applyImpulse(body: Body, impulse: VectorLike, point?: VectorLike): void {
    this.push("applyImpulse", body, "the impulse", impulse, point);
  }

  applyTorqueImpulse(body: Body, impulse: VectorLike): void {
    this.push("applyTorqueImpulse", body, "the impulse", impulse);
  }

  applyForce(body: Body, force: VectorLike, point?: VectorLike): void {
    this.push("applyForce", body, "the force", force, point);
  }

  applyTorque(body: Body, torque: VectorLike): void {
    this.push("applyTorque", body, "the torque", torque);
  }

  setForce(body: Body, force: VectorLike, torque?: VectorLike): void {
    this.expect("setForce", body, DYNAMIC);
    this.put("setForce", "the force", force, MAX_FORCE);
    this.put("setForce", "the torque", torque ?? [0, 0, 0], MAX_FORCE, SECOND_AT);
    this.send("setForce", body);
  }

  tune(body: Body, changes: Given.Tuning): void {
    this.expect("tune", body, ANY_BODY);
    this.send("tune", body, checkTuning("tune", changes));
  }

  setEnabled(body: Body, enabled: boolean, part?: number): void {
    const call = "setEnabled";
    this.expect(call, body, ANY_BODY);
    const { values } = this.command;
    values[0] = Number(check.flag(call, "enabled", enabled));
    values[1] =
      part === undefined ? -1 : check.integer(call, "part", part, 0, this.handles.partCount(body) - 1);
    this.send(call, body);
  }

  setLook(body: Body, look: Given.Look): void {
    this.expect("setLook", body, ANY_BODY);
    this.send("setLook", body, checkLook("setLook", look));
  }

  setGravity(gravity: VectorLike): void {
    this.begin("setGravity");
    this.put("setGravity", "gravity", gravity, MAX_GRAVITY);
    this.send("setGravity", 0);
  }

  addJoint(description: Given.JointDescription): Joint {
    const call = "addJoint";
    const spec = checkJoint(call, description);
    const { a, b } = description;
    for (const body of [a, b]) this.expect(call, body, ANY_BODY);
    if (a === b) throw refusal(call, "a and b are the same body", "Join two different ones.");
    this.handles.reserve(call, 1);
    const joint = this.handles.takeJoint(spec.type, a, b);
    this.send(call, joint, { a, b, spec });
    return joint as Joint;
  }

  removeJoint(joint: Joint): void {
    this.expect("removeJoint", joint, JOINT_TYPES);
    this.handles.release(joint);
    this.send("removeJoint", joint);
  }

  setMotor(joint: Joint, motor: Given.Motor | null): void {
    this.expect("setMotor", joint, MOTORED);
    this.send("setMotor", joint, checkMotor("setMotor", motor));
  }

  setLimits(joint: Joint, min: number, max: number): void {
    this.command.values.set(checkLimits("setLimits", this.expect("setLimits", joint, LIMITED), min, max));
    this.send("setLimits", joint);
  }

  move(character: Body, velocity: VectorLike): void {
    this.pace("move", character, CHARACTER, velocity);
  }

  jump(character: Body, speed: number): void {
    this.expect("jump", character, CHARACTER);
    this.command.values[0] = check.number("jump", "the speed", speed, 0, MAX_SPEED);
    this.send("jump", character);
  }

  isGrounded(character: Body): boolean {
    this.expect("isGrounded", character, CHARACTER);
    return this.readGrounded(character);
  }

  steering(character: Body): Steering {
    this.expect("steering", character, CHARACTER);
    const steering = SteeringCells.allocate();
    // An agent can start from here at once, before the engine has heard of it.
    new SteeringCells(steering).feet.write(this.pose(character)!.position);
    this.send("steering", character, steering);
    return steering;
  }

  raycast(query: Given.RayQuery): Answer<Where, { step: number; hit: Hit | null }> {
    return this.query("raycast", checkRay("raycast", query), query);
  }

  raycastMany(rays: ArrayLike<number>, filter: Given.RayFilter = {}): Answer<Where, RayHits> {
    return this.query("raycastMany", checkRays("raycastMany", rays, filter), filter);
  }

  cast(query: Given.CastQuery): Answer<Where, { step: number; hit: Hit | null }> {
    return this.query("cast", checkCast("cast", query), query);
  }

  overlap(query: Given.OverlapQuery): Answer<Where, { step: number; bodies: Body[] }> {
    return this.query("overlap", checkOverlap("overlap", query), query);
  }

  resume(): void {
    this.order("resume");
    this.paused = false;
  }

  pause(): void {
    this.order("pause");
    this.paused = true;
  }

  step(count = 1): void {
    this.order("step", check.integer("step", "the count", count, 0, MAX_STEP));
  }

  async until(step: number): Promise<Report> {
    check.integer("until", "the step", step, 0, MAX_STEP);
    this.pause();
    return (await this.await(fillCommand(this.command, "until", 0, step))) as Report;
  }

  async settled(): Promise<void> {
    this.begin("settled");
    await this.await(fillCommand(this.command, "settled", 0));
  }

  setDebug(enabled: boolean): void {
    this.command.values[0] = Number(check.flag("setDebug", "enabled", enabled));
    this.order("setDebug");
  }

  protected order(call: Call, details?: number): void {
    this.begin(call);
    this.send(call, 0, details);
  }

  protected disposedError(): SkeinError {
    return new SkeinError("disposed", "This physics world was disposed.", "Create a new one.");
  }

  private begin(call: Call, commands = 1): void {
    if (this.ending !== undefined) throw this.ending;
    this.checkRoom(call, commands);
  }

  private expect(call: string, handle: number, allowed: readonly HandleType[]): HandleType {
    this.begin(call as Call);
    return this.handles.expect(call, handle, allowed);
  }

  private send(call: Call, handle: number, details?: unknown): void {
    this.submit(fillCommand(this.command, call, handle, details));
  }

  private put(call: Call, name: string, vector: VectorLike, limit: number, at = 0): void {
    putVector(this.command.values, at, check.vector(call, name, vector, limit, this.vector));
  }

  private addOne(call: Call, blueprint: Blueprint, description: Partial<Given.BodyDescription>): Body {
    this.begin(call);
    checkState(call, description, this.command.values);
    this.handles.reserve(call, 1);
    const body = this.takeBody(blueprint);
    this.send(call, body, blueprint);
    return body as Body;
  }

  private takeBody({ body, character }: Blueprint): number {
    return this.handles.takeBody(character ? "character" : body.type, body.colliders.length);
  }

  private place(
    call: Call,
    body: Body,
    types: readonly HandleType[],
    to: VectorLike,
    turn?: RotationLike,
  ): void {
    this.expect(call, body, types);
    const { values } = this.command;
    this.put(call, "the position", to, MAX_COORDINATE);
    if (turn === undefined) values[SECOND_AT] = Number.NaN;
    else putRotation(values, SECOND_AT, check.rotation(call, "the rotation", turn, this.rotation));
    this.send(call, body);
  }

  private pace(call: Call, body: Body, types: readonly HandleType[], velocity: VectorLike): void {
    this.expect(call, body, types);
    this.put(call, "the velocity", velocity, MAX_SPEED);
    this.send(call, body);
  }

  private push(call: Call, body: Body, name: string, amount: VectorLike, point?: VectorLike): void {
    this.expect(call, body, DYNAMIC);
    this.put(call, name, amount, MAX_FORCE);
    if (point === undefined) this.command.values[SECOND_AT] = Number.NaN;
    else this.put(call, "the point", point, MAX_COORDINATE, SECOND_AT);
    this.send(call, body);
  }

  private query<Result>(call: Call, details: unknown, { ignore }: Given.QueryFilter): Result {
    if (ignore === undefined) this.begin(call);
    else this.expect(call, ignore, ANY_BODY);
    return this.ask(fillCommand(this.command, call, ignore ?? 0, details)) as Result;
  }
}
