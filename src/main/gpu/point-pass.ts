// WebGL 2 has no compute, but a point that is drawn into a texture is a scattered write.

import { varying, vec2, vec4 } from "three/tsl";
import {
  BufferAttribute,
  BufferGeometry,
  type Camera,
  NearestFilter,
  NoBlending,
  type Node,
  NodeMaterial,
  type Object3D,
  OrthographicCamera,
  Points,
  RenderTarget,
  RGBAIntegerFormat,
  UnsignedIntType,
  type WebGPURenderer,
} from "three/webgpu";

const ANY_CAMERA = new OrthographicCamera();

/** A texture of `uvec4`s. */
export function wordTarget(width: number, height: number): RenderTarget {
  return new RenderTarget(width, height, {
    format: RGBAIntegerFormat,
    type: UnsignedIntType,
    minFilter: NearestFilter,
    magFilter: NearestFilter,
    depthBuffer: false,
  });
}

interface PointWrite {
  value: Node<"uvec4">;
  /** One outside the texture is not written. */
  texel: Node<"ivec2">;
  /** The texture's. */
  size: Node<"vec2">;
}

/** Each of its `count` instances has `points` points, and each point writes one texel. They land in order. */
export function pointPass(
  points: number,
  { value, texel, size }: PointWrite,
): Points<BufferGeometry, NodeMaterial> {
  const material = rawMaterial(varying(value).setInterpolation("flat") as unknown as Node<"uvec4">);
  const { x, y } = vec2(texel).add(0.5).div(size).mul(2).sub(1);
  material.vertexNode = vec4(x, y.negate(), 0, 1);
  const geometry = new BufferGeometry().setAttribute(
    "position",
    new BufferAttribute(new Float32Array(3 * points), 3),
  );
  return Object.assign(new Points(geometry, material), { frustumCulled: false });
}

/** Writes `value` as it is. */
export function rawMaterial(value: Node<"uvec4">): NodeMaterial {
  return Object.assign(new NodeMaterial(), {
    fragmentNode: value,
    blending: NoBlending,
    depthTest: false,
    depthWrite: false,
    fog: false,
  });
}

/** Draws over what `target` holds. */
export function renderInto(
  renderer: WebGPURenderer,
  target: RenderTarget,
  pass: Object3D,
  camera: Camera = ANY_CAMERA,
): void {
  const { autoClear } = renderer;
  const former = renderer.getRenderTarget();
  const mrt = renderer.getMRT();
  renderer.autoClear = false;
  renderer.setMRT(null).setRenderTarget(target);
  renderer.render(pass, camera);
  renderer.setMRT(mrt).setRenderTarget(former);
  renderer.autoClear = autoClear;
}
