import type { BodySpec, ColliderSpec, PrimitiveSpec, ShapeSpec } from "../../../../shared/physics/engine.ts";
import {
  type Collider,
  type ColliderDesc,
  colliderGroups,
  type Rapier,
  type RigidBody,
  type Shape,
} from "./api.ts";
import { thinHull } from "./thin-hull.ts";

export function primitiveShape(R: Rapier, shape: PrimitiveSpec): Shape {
  if (shape.type === "box") return new R.Cuboid(shape.size.x / 2, shape.size.y / 2, shape.size.z / 2);
  if (shape.type === "sphere") return new R.Ball(shape.radius);
  if (shape.type === "cylinder") return new R.Cylinder(shape.height / 2, shape.radius);
  const straight = shape.height / 2 - shape.radius;
  return straight > 0 ? new R.Capsule(straight, shape.radius) : new R.Ball(shape.radius);
}

function shapeOf(R: Rapier, shape: ShapeSpec): Shape {
  if (shape.type === "hull") return new R.ConvexPolyhedron(thinHull(shape.points), null);
  // Without these flags, what slides over a flat mesh catches on the edges between its triangles.
  if (shape.type === "mesh")
    return new R.TriMesh(shape.points, shape.indices, R.TriMeshFlags.FIX_INTERNAL_EDGES_TWO_SIDED);
  if (shape.type !== "heightfield") return primitiveShape(R, shape);
  const { heights, columns, width, depth } = shape;
  const rows = heights.length / columns;
  const byColumn = heights.map((_, at) => heights[(at % rows) * columns + Math.floor(at / rows)]!);
  const scale = { x: width, y: 1, z: depth };
  return new R.Heightfield(rows - 1, columns - 1, byColumn, scale, R.HeightFieldFlags.FIX_INTERNAL_EDGES);
}

export function describeCollider(R: Rapier, body: BodySpec, spec: ColliderSpec): ColliderDesc {
  const description = new R.ColliderDesc(shapeOf(R, spec.shape));
  const { ActiveCollisionTypes: Types, ActiveEvents: Events } = R;
  if (spec.position) description.translation = spec.position;
  if (spec.rotation) description.rotation = spec.rotation;
  description.friction = spec.friction;
  description.restitution = spec.restitution;
  // A ball with a restitution of 1 is expected to bounce fully on any floor.
  description.restitutionCombineRule = R.CoefficientCombineRule.Max;
  description.density = weighsNothing(body, spec) ? 0 : body.density;
  description.isSensor = spec.sensor;
  description.solverGroups = colliderGroups(body.layer, body.collidesWith);
  description.collisionGroups = spec.enabled ? description.solverGroups : 0;
  if (spec.sensor || body.events) description.activeEvents |= Events.COLLISION_EVENTS;
  if (spec.sensor)
    description.activeCollisionTypes |=
      body.type === "static" ? Types.KINEMATIC_FIXED : Types.KINEMATIC_KINEMATIC;
  if (body.forceThreshold !== undefined) {
    description.activeEvents |= Events.CONTACT_FORCE_EVENTS;
    description.contactForceEventThreshold = body.forceThreshold;
  }
  return description;
}

/**
 * A sensor on a solid body is not part of its mass. A kinematic body has none, or it would turn about its
 * centre of mass instead of its origin, and the rounding of that would keep it awake.
 */
function weighsNothing(body: BodySpec, spec: ColliderSpec): boolean {
  return body.type !== "dynamic" || (spec.sensor && body.colliders.some(({ sensor }) => !sensor));
}

export function collidersOf(body: RigidBody): Collider[] {
  return Array.from({ length: body.numColliders() }, (_, part) => body.collider(part));
}

/**
 * By its groups, since a body whose colliders Rapier itself has disabled loses its mass and stops falling.
 * The solver's groups, which are never changed, remember them.
 */
export function switchCollider(collider: Collider, enabled: boolean): void {
  collider.setCollisionGroups(enabled ? collider.solverGroups() : 0);
}

/** Rapier keeps a resting contact as it was, friction and all, until a collider moves. */
export function renewContacts(collider: Collider): void {
  collider.setTranslationWrtParent(collider.translationWrtParent()!);
}
