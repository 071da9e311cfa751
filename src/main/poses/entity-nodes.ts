// Nodes that read the entity being drawn. They find its channel through the mesh, so one material can
// serve any kind, channel or back end.

import {
  colorSpaceToWorking,
  deltaTime,
  Fn,
  float,
  normalLocal,
  positionPrevious,
  tangentLocal,
  uint,
  varying,
  vec4,
} from "three/tsl";
import { type Node, type NodeBuilder, type Object3D, SRGBColorSpace } from "three/webgpu";
import { SkeinError } from "../../shared/errors.ts";
import type { FrameUniforms } from "./motion.ts";
import { rotate, type SlotQuads, shownPose } from "./motion-nodes.ts";
import { floatsOf, identityOf, isAlive, kindOf, srgbOf, velocityOf } from "./record-nodes.ts";
import { finite, largestOf } from "./sight.ts";

/** Changes `positionLocal` and its kin for one entity, before the material's own `positionNode` reads them. */
export type Deform = (builder: NodeBuilder, slot: SlotQuads, frame: FrameUniforms) => void;

interface EntitySource {
  draw: { kind: number; isCulled: boolean; radius: number; maxDistance: number; deform: Deform | undefined };
  frame: FrameUniforms;
  /** The state of the instance being drawn. Call while a vertex shader is being built. */
  quads(): SlotQuads;
}

export const entitySources = new WeakMap<Object3D, EntitySource>();

function sourceOf({ object }: NodeBuilder): EntitySource {
  const source = entitySources.get(object);
  if (source !== undefined) return source;
  throw new SkeinError(
    "bad-argument",
    "A material reads an entity node, but its mesh draws no entities.",
    "Use such a material only through draw().",
  );
}

/** Flat, since interpolating a constant adds rounding noise that would break a hash of it. */
function perEntity<Type extends "vec3" | "uint">(
  type: Type,
  read: (slot: SlotQuads) => Node<Type>,
): Node<Type> {
  const value = Fn(
    (builder: NodeBuilder) => read(sourceOf(builder).quads()) as unknown as Node<"vec3">,
    type,
  )();
  return varying(value).setInterpolation("flat") as unknown as Node<Type>;
}

/** TSL nodes for the entity that is being drawn, for use in any stage of a node material. */
export const entity: {
  /** In the working colour space. It already multiplies the material's colour. */
  readonly color: Node<"vec3">;
  /** Three floats. In a zone: the id's low 24 bits, the owner and the flags. */
  readonly data: Node<"vec3">;
  /** In metres a second, in world axes. */
  readonly velocity: Node<"vec3">;
} = {
  color: perEntity("vec3", (slot) => {
    const working = colorSpaceToWorking(vec4(srgbOf(slot), 1), SRGBColorSpace) as unknown as Node<"vec4">;
    return working.rgb;
  }),
  data: perEntity("vec3", (slot) => floatsOf(slot.data)),
  velocity: perEntity("vec3", velocityOf),
};

export const entityIdentity = perEntity("uint", identityOf);

/** Carries a position in the model, with the normal and tangent, to where the entity is shown. */
export function placed(modelPosition: Node<"vec3">): Node<"vec3"> {
  return Fn((builder: NodeBuilder) => {
    const { draw, frame, quads } = sourceOf(builder);
    const slot = quads();
    draw.deform?.(builder, slot, frame);
    const local = modelPosition.toVar();
    const pose = shownPose(slot, frame);
    const rotation = pose.rotation.toVar();
    const scale = pose.scale.toVar();

    if (builder.geometry?.hasAttribute("normal")) {
      // The inverse scale, up to a factor, without dividing by zero.
      normalLocal.assign(rotate(normalLocal.mul(scale.yzx.mul(scale.zxy)), rotation).normalize());
    }
    if (builder.geometry?.hasAttribute("tangent"))
      tangentLocal.assign(rotate(tangentLocal.mul(scale), rotation));
    const position = rotate(local.mul(scale), rotation).add(pose.position);
    // For motion vectors. Turning and corrections are left out.
    if ((builder as NodeBuilder & { needsPreviousData(): boolean }).needsPreviousData())
      positionPrevious.assign(position.sub(velocityOf(slot).mul(deltaTime)));
    if (draw.isCulled) return position;

    // What culling would have left out collapses to a point: an empty slot, one whose page is passing to
    // another kind, and an entity that is out of range.
    const radius = largestOf(scale).mul(finite(draw.radius));
    const { isInRange } = frame.sight.judge(pose.position, radius, float(finite(draw.maxDistance)));
    return position.mul(
      isAlive(slot)
        .and(kindOf(slot).equal(uint(draw.kind)))
        .and(isInRange)
        .select(1, 0),
    );
  })();
}
