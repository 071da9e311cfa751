import type { Object3D, Vector3 } from "three/webgpu";
import { SkeinError } from "../../shared/errors.ts";
import { asVec3, type VectorLike } from "../../shared/vectors.ts";
import { Pose } from "../poses/pose.ts";
import type { PoseLayer } from "../poses/pose-layer.ts";
import type { Runtime } from "../runtime.ts";
import type { PoseSource } from "../runtime-types.ts";
import { ShownEntity } from "./shown-entity.ts";

/** An object of the scene; an entity of a zone, a physics world or any other feed, as `pick` gives it; or a world point. */
export type LabelTarget = Object3D | { source: Pick<PoseSource, "pose">; id: number } | VectorLike;

/** Writes where the target is drawn, in world coordinates. False if it is not drawn. */
export type Locate = (out: Vector3) => boolean;

interface Feed {
  layer?: PoseLayer;
  pose?(id: number, out: Pose): Pose | null;
}

export function locatorFor(target: LabelTarget, runtime: Runtime): Locate {
  const given = Object(target) as Partial<Object3D & { source: Feed }>;
  const { source, id } = given;
  if (given.isObject3D) {
    const object = target as Object3D;
    return (out) => isShown(object, runtime) && Boolean(object.getWorldPosition(out).add(runtime.origin));
  }
  if (typeof source?.pose === "function" && Number.isInteger(id)) return entityLocator(source, id!, runtime);
  if (typeof asVec3(given as VectorLike).x === "number")
    return (out) => Boolean(out.copy(asVec3(target as VectorLike, out)));
  throw new SkeinError(
    "bad-argument",
    "A label was given nothing that it can follow.",
    "Give an Object3D, a point, or an entity as { source, id }.",
  );
}

function entityLocator(source: Feed, id: number, runtime: Runtime): Locate {
  const { layer } = source;
  if (layer !== undefined) {
    const entity = new ShownEntity(layer, id);
    return (out) => entity.read(out) && isShown(layer.group, runtime);
  }
  const pose = new Pose();
  return (out) => {
    const found = source.pose!(id, pose);
    if (found) out.copy(found.position);
    return Boolean(found);
  };
}

function isShown(object: Object3D, { scene }: Runtime): boolean {
  let step: Object3D | null = object;
  while (step?.visible && step !== scene) step = step.parent;
  return step === scene;
}
