// Rapier's builds have the same interface, so the types of one serve for all.

import type RAPIER from "@dimforge/rapier3d-simd-compat";

export type Rapier = typeof RAPIER;
export type { Collider, ColliderDesc, RigidBody, Shape, World } from "@dimforge/rapier3d-simd-compat";

const handleBits = new DataView(new ArrayBuffer(8));

/** A handle of Rapier's is a double whose low half is a slot, and whose high half is a generation. */
export function slotOf(handle: number): number {
  handleBits.setFloat64(0, handle, true);
  return handleBits.getInt32(0, true);
}

// Rapier has 16 groups, and lets two things meet when each accepts the other. Queries have the last group,
// which every collider accepts, so that a query sees even a body that collides with nothing.
const QUERY_GROUP = 1 << 15;

export const colliderGroups = (layer: number, collidesWith: number): number =>
  ((1 << (layer + 16)) | collidesWith | QUERY_GROUP) >>> 0;

export const queryGroups = (layers: number): number => ((QUERY_GROUP << 16) | layers) >>> 0;
