import { clauseOf, SkeinError } from "../../../shared/errors.ts";
import { type Command, SECOND_AT } from "../../../shared/physics/command.ts";
import { STEP_SECONDS } from "../../../shared/physics/contract.ts";
import { NO_BODY, STATE_FLOATS } from "../../../shared/physics/engine.ts";
import { indexOf, staleHandle } from "../../../shared/physics/handles.ts";
import { getRotation, getVector, newRotation, newVector } from "../../../shared/physics/states.ts";
import { SteeringCells } from "../../../shared/steering.ts";
import type { Vec3 } from "../../../shared/vectors.ts";
import { cast, castRays, overlap } from "./queries.ts";
import type { WorldCore } from "./world-core.ts";

const first = newVector();
const second = newVector();
const rotation = newRotation();

/** Does one of the calls that change or ask about bodies, and returns its answer. */
export function runCommand(core: WorldCore, command: Command): unknown {
  const { bodies, solver, steps: step } = core;
  const { call, handle, values, details } = command;
  const index = handle === 0 ? NO_BODY : indexOf(handle);
  const isNew = call === "add" || call === "addCharacter" || call === "addJoint";
  // The page may have used a handle before it heard that the engine refused it.
  if (handle !== 0 && !isNew && !holds(core, handle)) throw staleHandle(call, handle);

  switch (call) {
    case "raycast":
    case "cast":
      return { step, hit: cast(bodies, details, index) };
    case "raycastMany":
      return { step, ...castRays(bodies, details, index) };
    case "overlap":
      return { step, bodies: overlap(bodies, details, index) };
    case "setLook":
      return bodies.setLook(index, details);
  }

  core.isDisturbed = true;
  if (bodies.holds(handle) && handle !== 0) bodies.mark(index);
  getVector(values, 0, first);
  const hasSecond = !Number.isNaN(values[SECOND_AT]);
  switch (call) {
    case "add":
    case "addCharacter":
      return core.add(handle, details, values, 0);
    case "addMany":
      for (let at = 0; at < details.bodies.length; at++) {
        const body = details.bodies[at]!;
        core.add(body, details.blueprint, details.states, at * STATE_FLOATS);
        if (details.colors)
          bodies.setLook(indexOf(body), {
            class: details.blueprint.look?.class ?? 0,
            color: details.colors[at],
          });
      }
      return;
    case "remove":
      return core.remove(index);
    case "teleport":
      bodies.jumped?.add(index);
      core.characters.lift(index);
      return solver.teleport(index, first, hasSecond ? getRotation(values, SECOND_AT, rotation) : null);
    case "moveTo":
      return solver.moveTo(index, first, hasSecond ? getRotation(values, SECOND_AT, rotation) : null);
    case "setVelocity":
      return solver.setVelocity(index, first);
    case "setAngularVelocity":
      return solver.setAngularVelocity(index, first);
    case "applyImpulse":
    case "applyForce": {
      const impulse = call === "applyForce" ? overOneStep(first) : first;
      return solver.applyImpulse(index, impulse, hasSecond ? getVector(values, SECOND_AT, second) : null);
    }
    case "applyTorqueImpulse":
      return solver.applyTorqueImpulse(index, first);
    case "applyTorque":
      return solver.applyTorqueImpulse(index, overOneStep(first));
    case "setForce":
      return solver.setForce(index, first, getVector(values, SECOND_AT, second));
    case "tune":
      return solver.tune(index, details);
    case "setEnabled":
      return solver.setEnabled(index, values[0] === 1, values[1]!);
    case "setGravity":
      return core.setGravity(first);
    case "addJoint":
      for (const body of [details.a, details.b]) if (!bodies.holds(body)) throw staleHandle(call, body);
      solver.addJoint(index, indexOf(details.a), indexOf(details.b), details.spec);
      return void core.joints.set(index, handle);
    case "removeJoint":
      core.joints.delete(index);
      return solver.removeJoint(index);
    case "setMotor":
      return solver.setMotor(index, details);
    case "setLimits":
      return solver.setLimits(index, values[0]!, values[1]!);
    case "move":
      return core.characters.move(index, first);
    case "jump":
      core.characters.walkers.get(index)!.jumpSpeed = values[0]!;
      return;
    case "steering":
      return core.characters.steer(index, new SteeringCells(details));
  }
}

/** The new handles of a command that failed, which the engine does not have. */
export function refusedBy(core: WorldCore, { call, handle, details }: Command): number[] {
  if (call === "addMany") return [...details.bodies].filter((body) => !holds(core, body));
  return handle === 0 || holds(core, handle) ? [] : [handle];
}

/** After a trap, the engine's memory cannot be trusted for any world. */
export function isTrap(thrown: unknown): boolean {
  return thrown instanceof Error && (thrown.name === "RuntimeError" || isTrap(thrown.cause));
}

export function explainFailure(call: string, thrown: unknown): SkeinError {
  if (thrown instanceof SkeinError) return thrown;
  return new SkeinError(
    "physics-failed",
    `${call}: the physics engine failed (${clauseOf(thrown)}).`,
    isTrap(thrown) ? "Its worlds are lost; start it again." : "The world goes on without this call.",
    { cause: thrown },
  );
}

function holds(core: WorldCore, handle: number): boolean {
  return core.bodies.holds(handle) || core.joints.get(indexOf(handle)) === handle;
}

function overOneStep(force: Vec3): Vec3 {
  force.x *= STEP_SECONDS;
  force.y *= STEP_SECONDS;
  force.z *= STEP_SECONDS;
  return force;
}
