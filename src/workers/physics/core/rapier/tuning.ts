import type { Tuning } from "../../../../shared/physics/descriptions.ts";
import type { Vec3 } from "../../../../shared/vectors.ts";
import type { RigidBody } from "./api.ts";
import { collidersOf } from "./colliders.ts";

export function applyTuning(body: RigidBody, changes: Tuning): void {
  const { mass, friction, restitution, linearDamping, angularDamping, gravityScale, ccd } = changes;
  const { lockPosition: slides, lockRotation: turns } = changes;
  if (mass !== undefined && body.isDynamic()) setMass(body, mass);
  if (friction !== undefined) for (const collider of collidersOf(body)) collider.setFriction(friction);
  if (restitution !== undefined)
    for (const collider of collidersOf(body)) collider.setRestitution(restitution);
  if (linearDamping !== undefined) body.setLinearDamping(linearDamping);
  if (angularDamping !== undefined) body.setAngularDamping(angularDamping);
  if (gravityScale !== undefined) body.setGravityScale(gravityScale, true);
  if (ccd !== undefined) body.enableCcd(ccd);
  if (slides !== undefined) body.setEnabledTranslations(...freeAxes(slides), true);
  if (turns !== undefined) body.setEnabledRotations(...freeAxes(turns), true);
  // A lock only keeps forces off an axis, so the body would coast along it for ever.
  if (slides && body.isDynamic()) body.setLinvel(without(slides, body.linvel()), true);
  if (turns && body.isDynamic()) body.setAngvel(without(turns, body.angvel()), true);
}

/** Spreads the mass evenly through the body's volume. */
function setMass(body: RigidBody, mass: number): void {
  const solids = collidersOf(body).filter((collider) => collider.density() > 0);
  const volume = solids.reduce((total, collider) => total + collider.volume(), 0);
  for (const collider of solids) collider.setDensity(mass / volume);
  body.recomputeMassPropertiesFromColliders();
}

const freeAxes = (locked: string) =>
  [!locked.includes("x"), !locked.includes("y"), !locked.includes("z")] as const;

function without(locked: string, { x, y, z }: Vec3): Vec3 {
  const [keepsX, keepsY, keepsZ] = freeAxes(locked);
  return { x: keepsX ? x : 0, y: keepsY ? y : 0, z: keepsZ ? z : 0 };
}
