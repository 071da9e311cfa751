// Where an entity is shown, as shader maths. Both back ends draw with it.

import { float, mix, uint, uvec4 } from "three/tsl";
import type { Node } from "three/webgpu";
import { STAMPS_PER_SECOND, UNITS_PER_METRE } from "../../shared/channel/record.ts";
import type { FrameUniforms } from "./motion.ts";
import {
  accelerationOf,
  epochOf,
  floatsOf,
  floatToBits,
  isAlive,
  type LookQuads,
  type MotionQuads,
  metresBetween,
  packShape,
  placeOf,
  type Quad,
  rotationOf,
  scaleOf,
  stampsBetween,
  stampsSince,
  timeOf,
  unitsBetween,
  velocityOf,
} from "./record-nodes.ts";

/** What was on screen when the slot's last record arrived. */
interface BlendQuads {
  /** The position shown less the record's, as floats; then the time of arrival. */
  offset: Quad;
  /** The rotation and scale shown, packed as in a look record; then the stamps until all has faded. */
  former: Quad;
}

/** What the GPU keeps for each slot. */
export type SlotQuads = MotionQuads & LookQuads & BlendQuads;
export const QUAD_NAMES = ["place", "motion", "shape", "data", "offset", "former"] as const;
export const STATE_QUADS = QUAD_NAMES.length;

interface ShownPose {
  position: Node<"vec3">;
  rotation: Node<"vec4">;
  scale: Node<"vec3">;
}

/** `load` gives the quad at an index within the slot's state. */
export function slotQuads(load: (quad: number) => Quad): SlotQuads {
  return Object.fromEntries(QUAD_NAMES.map((name, quad) => [name, load(quad)])) as unknown as SlotQuads;
}

/** The pose at the frame's time, relative to the frame's origin. */
export function shownPose(slot: SlotQuads, frame: FrameUniforms): ShownPose {
  const { position, rotation, scale } = shownBeside(slot, frame);
  const origin = { low: frame.originLow, high: frame.originHigh };
  return { position: metresBetween(origin, placeOf(slot)).add(position), rotation, scale };
}

/** The blend that makes `record` start from what `slot` shows now. A jump has one that lasts no time. */
export function blendInto(
  slot: SlotQuads,
  record: MotionQuads,
  frame: FrameUniforms,
  snap: Node<"bool">,
): BlendQuads {
  const shown = shownBeside(slot, frame);
  const moved = unitsBetween(slot.place.xyz, record.place.xyz).div(UNITS_PER_METRE);
  const offset = shown.position.sub(moved).sub(travel(record, frame)).toVar();
  const jumps = snap.or(isAlive(slot).not()).or(epochOf(slot).notEqual(epochOf(record)));
  const duration = stampsBetween(frame.now, timeOf(record)).max(float(frame.blend));
  return {
    offset: uvec4(floatToBits(offset.x), floatToBits(offset.y), floatToBits(offset.z), frame.now),
    former: uvec4(packShape(shown.rotation, shown.scale), uint(jumps.select(0, duration))),
  };
}

/** The pose at the frame's time, relative to the position in the slot's own record. */
function shownBeside(slot: SlotQuads, frame: FrameUniforms): ShownPose {
  const duration = float(slot.former.w);
  const age = stampsSince(slot.offset.w, frame.now);
  const leftOf = (stamps: Node<"float">) => stamps.sub(age).max(0).div(stamps.max(1));
  const remaining = leftOf(duration);
  const turning = leftOf(duration.max(duration.min(1).mul(float(frame.turn))));
  const current = rotationOf(slot.shape);
  const former = rotationOf(slot.former);
  const shortWay = former.mul(former.dot(current).lessThan(0).select(-1, 1));
  return {
    position: travel(slot, frame).add(floatsOf(slot.offset).mul(remaining)),
    rotation: mix(current, shortWay, turning).normalize(),
    scale: mix(scaleOf(slot.shape), scaleOf(slot.former), turning),
  };
}

export function rotate(vector: Node<"vec3">, rotation: Node<"vec4">): Node<"vec3"> {
  const twice = rotation.xyz.cross(vector).mul(2);
  return vector.add(twice.mul(rotation.w)).add(rotation.xyz.cross(twice));
}

/** How far velocity and acceleration have carried the record by the frame's time. */
function travel(record: MotionQuads, frame: FrameUniforms): Node<"vec3"> {
  const horizon = float(frame.horizon);
  const stamps = stampsBetween(timeOf(record), frame.now).clamp(horizon.negate(), horizon);
  const seconds = stamps.div(STAMPS_PER_SECOND);
  return velocityOf(record)
    .add(accelerationOf(record).mul(seconds.mul(0.5)))
    .mul(seconds);
}
