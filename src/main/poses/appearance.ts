import {
  type BufferGeometry,
  Color,
  type Material,
  MeshStandardNodeMaterial,
  OctahedronGeometry,
} from "three/webgpu";
import { SkeinError } from "../../shared/errors.ts";

/** How one class of entities is drawn. The geometry and the material stay yours to change and dispose. */
export interface Appearance {
  geometry: BufferGeometry;
  /** Any mesh material. A node material's own `positionNode` works in the model's space. */
  material: Material | Material[];
  /** Default true. */
  castShadow?: boolean;
  /** Default true. */
  receiveShadow?: boolean;
}

export function checkAppearance(appearance: Appearance): void {
  const materials = [appearance?.material].flat();
  if (appearance?.geometry?.isBufferGeometry && materials.every((material) => material?.isMaterial)) return;
  throw new SkeinError(
    "bad-argument",
    "draw() needs a three.js geometry and material.",
    "Call it as draw(class, { geometry, material }).",
  );
}

const GOLDEN_TURN = 0.381966;
/** Shared and never disposed: disposing a geometry also frees the pose buffers that were drawn with it. */
const GEM = /* @__PURE__ */ new OctahedronGeometry(0.35);

/** Stands in for a class that the game has not described: a gem, in a colour of the class's own. */
export function defaultAppearance(kind: number): Appearance & { material: Material } {
  const color = new Color().setHSL((0.52 + kind * GOLDEN_TURN) % 1, 0.75, 0.5);
  // It glows a little, so that it shows in a scene with no lights.
  const material = new MeshStandardNodeMaterial({
    color,
    emissive: color,
    emissiveIntensity: 0.25,
    roughness: 0.5,
  });
  return { geometry: GEM, material };
}
