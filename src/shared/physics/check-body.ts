import { cos } from "../simulation/math.ts";
import type { Vec3 } from "../vectors.ts";
import { checkShape } from "./check-shape.ts";
import * as check from "./check-values.ts";
import { MAX_COORDINATE, MAX_FORCE, MAX_SPEED, refusal } from "./check-values.ts";
import { HIDDEN_CLASS } from "./contract.ts";
import type {
  BodyDescription,
  CharacterDescription,
  Layering,
  Look,
  Part,
  Placements,
  Tuning,
} from "./descriptions.ts";
import {
  type BodySpec,
  type CharacterSpec,
  type ColliderSpec,
  ROTATION_AT,
  SPIN_AT,
  STATE_FLOATS,
  VELOCITY_AT,
} from "./engine.ts";
import { putRotation, putVector } from "./states.ts";

const LAYER_COUNT = 15;
const MAX_PARTS = 1024;
export const MAX_BODIES = 1_000_000;
const MIN_MASS = 1e-6;
const MAX_MASS = 1e9;

const BODY_TYPES = ["dynamic", "static", "kinematic", "sensor"] as const;
const RANGES = {
  mass: [MIN_MASS, MAX_MASS],
  friction: [0, 100],
  restitution: [0, 2],
  linearDamping: [0, 1e4],
  angularDamping: [0, 1e4],
  gravityScale: [-100, 100],
} as const;
const RANGED_KEYS = Object.keys(RANGES) as (keyof typeof RANGES)[];
const TUNING_KEYS = [...RANGED_KEYS, "ccd", "lockPosition", "lockRotation"];
const COMMON_KEYS = ["position", "rotation", "layer", "collidesWith", "look"];
const BODY_KEYS = [
  ...["type", "shape", ...COMMON_KEYS, "velocity", "angularVelocity", ...TUNING_KEYS],
  ...["density", "canSleep", "enabled", "events", "forceThreshold"],
];
const PART_KEYS = ["shape", "position", "rotation", "sensor", "enabled", "friction", "restitution"];
const CHARACTER_KEYS = [
  ...COMMON_KEYS,
  ...["radius", "height", "maxSlope", "stepHeight", "stickDistance", "pushStrength", "turnRate"],
];

export interface LookSpec {
  class?: number;
  color?: number;
  scale?: Vec3;
}

/** All that a new body is, but for its state. */
export interface Blueprint {
  body: BodySpec;
  look?: LookSpec;
  character?: CharacterSpec;
}

export function checkBody(call: string, description: BodyDescription): Blueprint {
  check.keys(call, "the description", description, BODY_KEYS);
  const { type = "dynamic", density = 1, canSleep = true, events = false, forceThreshold } = description;
  const { friction = 0.5, restitution = 0, ...tuning } = tuningOf(call, description);
  const enabled = check.flag(call, "enabled", description.enabled ?? true);
  const surface = { sensor: type === "sensor", enabled, friction, restitution };
  const body: BodySpec = {
    type: check.choice(call, "type", type, BODY_TYPES),
    colliders: checkColliders(call, description, surface),
    density: check.number(call, "density", density, MIN_MASS, MAX_MASS),
    canSleep: check.flag(call, "canSleep", canSleep),
    events: check.flag(call, "events", events),
    ...layeringOf(call, description),
    ...tuning,
  };
  if (forceThreshold !== undefined)
    body.forceThreshold = check.number(call, "forceThreshold", forceThreshold, 0, MAX_FORCE);

  const hollow = body.colliders.find(({ shape }) => shape.type === "mesh" || shape.type === "heightfield");
  if (hollow !== undefined && type !== "static") {
    const what = hollow.shape.type === "mesh" ? "a triangle mesh" : "a height field";
    const fix = 'Give it type: "static", or use a hull or a compound for a body that moves.';
    throw refusal(call, `a ${type} body cannot be ${what}`, fix);
  }
  return { body, look: newLook(call, description.look) };
}

export function checkCharacter(call: string, description: CharacterDescription): Blueprint {
  check.keys(call, "the description", description, CHARACTER_KEYS);
  const { radius = 0.34, height = 1.8, maxSlope = Math.PI / 4 } = description;
  const { stickDistance = 0.4, pushStrength = 100, turnRate = 12 } = description;
  const shape = checkShape(call, "the character", { type: "capsule", radius, height });
  const straight = height - 2 * radius;
  const { stepHeight = Math.min(0.4, straight) } = description;
  const position = { x: 0, y: height / 2, z: 0 };
  return {
    body: {
      type: "kinematic",
      colliders: [{ shape, position, sensor: false, enabled: true, friction: 0.5, restitution: 0 }],
      density: 1,
      canSleep: true,
      events: false,
      ...layeringOf(call, description),
    },
    look: newLook(call, description.look),
    character: {
      radius,
      height,
      flatness: cos(check.number(call, "maxSlope, in radians,", maxSlope, 0, Math.PI / 2)),
      stepHeight: check.number(
        call,
        "stepHeight, which must fit between the capsule's caps,",
        stepHeight,
        0,
        straight,
      ),
      stickDistance: check.number(call, "stickDistance", stickDistance, 0, MAX_COORDINATE),
      pushStrength: check.number(call, "pushStrength", pushStrength, 0, MAX_FORCE),
      turnRate: check.number(call, "turnRate", turnRate, 0, Number.POSITIVE_INFINITY),
    },
  };
}

export function checkTuning(call: string, changes: Tuning): Tuning {
  check.keys(call, "the changes", changes, TUNING_KEYS);
  return tuningOf(call, changes);
}

export function checkLook(call: string, look: Look): LookSpec {
  check.keys(call, "look", look, ["class", "color", "scale"]);
  const { class: kind, color, scale } = look;
  const spec: LookSpec = {};
  if (kind === null) spec.class = HIDDEN_CLASS;
  else if (kind !== undefined) spec.class = check.integer(call, "look.class", kind, 0, HIDDEN_CLASS - 1);
  if (color !== undefined) spec.color = check.integer(call, "look.color", color, 0, 0xffffff);
  if (scale !== undefined)
    spec.scale = check.vector(
      call,
      "look.scale",
      typeof scale === "number" ? [scale, scale, scale] : scale,
      65_000,
    );
  return spec;
}

/** Writes the state that a description starts with. */
export function checkState(call: string, description: Partial<BodyDescription>, state: Float32Array): void {
  const { position, rotation, velocity, angularVelocity } = description;
  state.fill(0, 0, STATE_FLOATS);
  state[ROTATION_AT + 3] = 1;
  if (position !== undefined) putVector(state, 0, check.vector(call, "position", position));
  if (rotation !== undefined) putRotation(state, ROTATION_AT, check.rotation(call, "rotation", rotation));
  if (velocity !== undefined)
    putVector(state, VELOCITY_AT, check.vector(call, "velocity", velocity, MAX_SPEED));
  if (angularVelocity !== undefined)
    putVector(state, SPIN_AT, check.vector(call, "angularVelocity", angularVelocity, MAX_SPEED));
}

/** Each body's state: `common`, with what its placement says over it. */
export function checkPlacements(call: string, placements: Placements, common: Float32Array) {
  check.keys(call, "the placements", placements, ["positions", "rotations", "velocities", "colors"]);
  const count = check.itemCount(call, "positions", placements.positions, 3, 0, MAX_BODIES);
  const column = (name: keyof Placements, stride: number, limit: number) => {
    const values = placements[name];
    if (values === undefined) return undefined;
    check.itemCount(call, name, values, stride, count, count);
    return check.floats(call, name, values, limit);
  };
  const positions = column("positions", 3, MAX_COORDINATE)!;
  const rotations = column("rotations", 4, MAX_COORDINATE);
  const velocities = column("velocities", 3, MAX_SPEED);
  const colors = column("colors", 1, 0xffffff);

  const states = new Float32Array(count * STATE_FLOATS);
  const turn = { x: 0, y: 0, z: 0, w: 1 };
  for (let body = 0, at = 0; body < count; body++, at += STATE_FLOATS) {
    for (let field = 0; field < STATE_FLOATS; field++) states[at + field] = common[field]!;
    for (let axis = 0; axis < 3; axis++) {
      states[at + axis] = positions[3 * body + axis]!;
      if (velocities) states[at + VELOCITY_AT + axis] = velocities[3 * body + axis]!;
    }
    if (rotations === undefined) continue;
    check.rotation(call, `rotation ${body}`, rotations.subarray(4 * body, 4 * body + 4), turn);
    putRotation(states, at + ROTATION_AT, turn);
  }
  return { count, states, colors: colors && new Int32Array(colors) };
}

/** Any integer serves, so that `~(1 << layer)` does. */
export function checkMask(call: string, name: string, mask = -1): number {
  return check.integer(call, name, mask, -(2 ** 31), 2 ** 32 - 1) & ((1 << LAYER_COUNT) - 1);
}

function newLook(call: string, look: Look | undefined): LookSpec | undefined {
  return look === undefined ? undefined : { class: 0, ...checkLook(call, look) };
}

function layeringOf(call: string, { layer = 0, collidesWith }: Layering) {
  return {
    layer: check.integer(call, "layer", layer, 0, LAYER_COUNT - 1),
    collidesWith: checkMask(call, "collidesWith", collidesWith),
  };
}

function tuningOf(call: string, given: Tuning): Tuning {
  const tuning: Tuning = {};
  for (const key of RANGED_KEYS) {
    if (given[key] !== undefined)
      tuning[key] = check.number(call, key, given[key], RANGES[key][0], RANGES[key][1]);
  }
  if (given.ccd !== undefined) tuning.ccd = check.flag(call, "ccd", given.ccd);
  for (const key of ["lockPosition", "lockRotation"] as const) {
    const axes = given[key];
    if (axes === undefined) continue;
    if (typeof axes !== "string" || !/^[xyz]{0,3}$/.test(axes))
      throw refusal(call, `${key} is ${String(axes)}`, 'Name the axes, such as "xz", or give "" for none.');
    tuning[key] = axes;
  }
  return tuning;
}

type Surface = Pick<ColliderSpec, "sensor" | "enabled" | "friction" | "restitution">;

function checkColliders(call: string, { shape }: BodyDescription, surface: Surface): ColliderSpec[] {
  if (shape?.type !== "compound") return [{ shape: checkShape(call, "shape", shape), ...surface }];
  check.keys(call, "shape", shape, ["type", "parts"]);
  check.integer(call, "the number of shape.parts", shape.parts?.length, 1, MAX_PARTS);
  return Array.from(shape.parts, (part, index) => checkPart(call, `shape.parts[${index}]`, part, surface));
}

function checkPart(call: string, name: string, part: Part, surface: Surface): ColliderSpec {
  check.keys(call, name, part, PART_KEYS);
  const { position, rotation, sensor = false, enabled = surface.enabled } = part;
  const { friction = surface.friction, restitution = surface.restitution } = part;
  return {
    shape: checkShape(call, `${name}.shape`, part.shape),
    position: position && check.vector(call, `${name}.position`, position),
    rotation: rotation && check.rotation(call, `${name}.rotation`, rotation),
    sensor: check.flag(call, `${name}.sensor`, sensor) || surface.sensor,
    enabled: check.flag(call, `${name}.enabled`, enabled),
    friction: check.number(call, `${name}.friction`, friction, ...RANGES.friction),
    restitution: check.number(call, `${name}.restitution`, restitution, ...RANGES.restitution),
  };
}
