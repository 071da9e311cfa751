// Where an entity is shown, as shader maths. Both back ends draw with it.

import { float, mix, uint, uvec4, vec3 } from "three/tsl";
import type { Node } from "three/webgpu";
import { DATA, MOTION, PLACE, SHAPE, STAMPS_PER_SECOND } from "../../shared/channel/record.ts";
import { FORMER, OFFSET } from "./blend-layout.ts";
import type { FrameUniforms } from "./motion.ts";
import {
  accelerationOf,
  epochOf,
  floatsOf,
  floatToBits,
  isAlive,
  metresBetween,
  type Place,
  packShape,
  placeOf,
  type Quad,
  type RecordQuads,
  rotationOf,
  scaleOf,
  stampsBetween,
  stampsSince,
  timeOf,
  velocityOf,
} from "./record-nodes.ts";

export interface BlendQuads {
  offset: Quad;
  former: Quad;
}

export type SlotQuads = RecordQuads & BlendQuads;

export interface ShownPose {
  position: Node<"vec3">;
  rotation: Node<"vec4">;
  scale: Node<"vec3">;
}

/** `load` gives the quad at an index within one record. */
export function recordQuads(load: (quad: number) => Quad): RecordQuads {
  return { place: load(PLACE / 4), motion: load(MOTION / 4), shape: load(SHAPE / 4), look: load(DATA / 4) };
}

export function slotQuads(load: (quad: number) => Quad): SlotQuads {
  return { ...recordQuads(load), offset: load(OFFSET / 4), former: load(FORMER / 4) };
}

/** The pose at the frame's time, relative to `origin`. */
export function shownPose(slot: SlotQuads, frame: FrameUniforms, origin: Place): ShownPose {
  const remaining = float(1)
    .sub(stampsSince(slot.offset.w, frame.now).div(float(slot.former.w).max(1)))
    .max(0);
  const current = rotationOf(slot.shape);
  const former = rotationOf(slot.former);
  const shortWay = former.mul(former.dot(current).lessThan(0).select(-1, 1));
  return {
    position: metresBetween(origin, placeOf(slot))
      .add(travel(slot, frame))
      .add(floatsOf(slot.offset).mul(remaining)),
    rotation: mix(current, shortWay, remaining).normalize(),
    scale: mix(scaleOf(slot.shape), scaleOf(slot.former), remaining),
  };
}

/** The blend that makes `record` start from what `slot` shows now. */
export function blendInto(
  slot: SlotQuads,
  record: RecordQuads,
  frame: FrameUniforms,
  snap: Node<"bool">,
): BlendQuads {
  const shown = shownPose(slot, frame, placeOf(record));
  const jumps = snap.or(isAlive(slot).not()).or(epochOf(slot).notEqual(epochOf(record)));
  const offset = jumps.select(vec3(0), shown.position.sub(travel(record, frame))).toVar();
  const former = jumps.select(record.shape.xyz, packShape(shown.rotation, shown.scale));
  const duration = stampsBetween(frame.now, timeOf(record)).max(float(frame.blend));
  return {
    offset: uvec4(floatToBits(offset.x), floatToBits(offset.y), floatToBits(offset.z), frame.now),
    former: uvec4(former, uint(duration)),
  };
}

export function rotate(vector: Node<"vec3">, rotation: Node<"vec4">): Node<"vec3"> {
  const twice = rotation.xyz.cross(vector).mul(2);
  return vector.add(twice.mul(rotation.w)).add(rotation.xyz.cross(twice));
}

/** How far velocity and acceleration have carried the record by the frame's time. */
function travel(record: RecordQuads, frame: FrameUniforms): Node<"vec3"> {
  const horizon = float(frame.horizon);
  const stamps = stampsBetween(timeOf(record), frame.now).clamp(horizon.negate(), horizon);
  const seconds = stamps.div(STAMPS_PER_SECOND);
  return velocityOf(record)
    .add(accelerationOf(record).mul(seconds.mul(0.5)))
    .mul(seconds);
}
