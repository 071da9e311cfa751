// What a VR player sends. Head and hands are the same 31 bytes in a packed report and in a CH_PLAYER record.

import { isInWorld } from "../channel/record.ts";
import type { Vec3 } from "../vectors.ts";
import { TRACKED_PARTS, type Tracking } from "../zone-terms.ts";
import { packRotation, unpackRotation } from "./packed/rotation.ts";

const PART_BYTES = 10;
const TRACKING_BYTES = 1 + PART_BYTES * TRACKED_PARTS.length;
const UNITS_PER_METRE = 1000;
const DESTINATION_BYTES = 24;

/** A byte with a bit for each part that is tracked; then for each, three i16 of position and a packed rotation. */
export function writeTracking(tracking: Readonly<Tracking>): Uint8Array {
  const bytes = new Uint8Array(TRACKING_BYTES);
  const view = new DataView(bytes.buffer);
  for (const [index, name] of TRACKED_PARTS.entries()) {
    const part = tracking[name];
    if (part === null) continue;
    const at = 1 + PART_BYTES * index;
    bytes[0]! |= 1 << index;
    for (const [axis, metres] of [part.position.x, part.position.y, part.position.z].entries()) {
      view.setInt16(
        at + 2 * axis,
        Math.max(-32767, Math.min(32767, Math.round(metres * UNITS_PER_METRE))),
        true,
      );
    }
    view.setUint32(at + 6, packRotation(part.rotation), true);
  }
  return bytes;
}

/** Any bytes are valid. Too few mean that nothing is tracked. */
export function readTracking(bytes: Uint8Array): Tracking {
  const tracking: Tracking = { head: null, leftHand: null, rightHand: null };
  if (bytes.length < TRACKING_BYTES) return tracking;
  const view = new DataView(bytes.buffer, bytes.byteOffset, TRACKING_BYTES);
  for (const [index, name] of TRACKED_PARTS.entries()) {
    if ((bytes[0]! & (1 << index)) === 0) continue;
    const at = 1 + PART_BYTES * index;
    const coordinate = (axis: number) => view.getInt16(at + 2 * axis, true) / UNITS_PER_METRE;
    const rotation = { x: 0, y: 0, z: 0, w: 1 };
    unpackRotation(view.getUint32(at + 6, true), rotation);
    tracking[name] = { position: { x: coordinate(0), y: coordinate(1), z: coordinate(2) }, rotation };
  }
  return tracking;
}

/** The body of a packed client's request to teleport: 3 × f64. */
export function writeDestination({ x, y, z }: Vec3): Uint8Array {
  const view = new DataView(new ArrayBuffer(DESTINATION_BYTES));
  for (const [axis, metres] of [x, y, z].entries()) view.setFloat64(8 * axis, metres, true);
  return new Uint8Array(view.buffer);
}

export function readDestination(bytes: Uint8Array): Vec3 | undefined {
  if (bytes.length !== DESTINATION_BYTES) return undefined;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const point = { x: view.getFloat64(0, true), y: view.getFloat64(8, true), z: view.getFloat64(16, true) };
  return isInWorld(point) ? point : undefined;
}
