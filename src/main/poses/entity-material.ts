import {
  context,
  highpModelNormalViewMatrix,
  highpModelViewMatrix,
  materialColor,
  positionLocal,
  vec4,
} from "three/tsl";
import type { Material, Node, NodeMaterial } from "three/webgpu";
import { entity, placed } from "./entity-nodes.ts";
import { forward } from "./live-view.ts";

type NodeSlots = Partial<
  Pick<NodeMaterial, "positionNode" | "castShadowPositionNode" | "colorNode" | "contextNode">
>;

/** Multiplying the two matrices in JavaScript's doubles keeps entities sharp with the camera far out. */
export const PRECISE_MATRICES = {
  modelViewMatrix: highpModelViewMatrix,
  modelNormalViewMatrix: highpModelNormalViewMatrix,
};

/**
 * A view of the user's material that moves and tints each instance. It is not a copy: later changes to
 * the material show, and the material itself stays usable on ordinary meshes.
 */
export function entityMaterial(source: Material & NodeSlots): Material {
  const view = Object.create(Object.getPrototypeOf(source));
  forward(
    view,
    source,
    Object.getOwnPropertyNames(source).filter((key) => key !== "_listeners"),
  );

  derive(view, source, "positionNode", (own) => placed((own ?? positionLocal) as Node<"vec3">));
  derive(view, source, "castShadowPositionNode", (own) => own && placed(own as Node<"vec3">));
  derive(view, source, "colorNode", (own) =>
    vec4((own ?? materialColor) as Node<"vec4">).mul(vec4(entity.color, 1)),
  );
  derive(view, source, "contextNode", (own) =>
    ((own ?? context()) as Node<"void">).context(PRECISE_MATRICES),
  );
  return view;
}

/** Gives `view` a node that is built around the source's own, and again whenever that one is replaced. */
function derive(
  view: object,
  source: NodeSlots,
  key: keyof NodeSlots,
  build: (own: Node | null) => Node | null,
): void {
  let own = source[key] ?? null;
  let built = build(own);
  Object.defineProperty(view, key, {
    enumerable: true,
    get() {
      if (own !== (source[key] ?? null)) {
        own = source[key] ?? null;
        built = build(own);
      }
      return built;
    },
  });
}
