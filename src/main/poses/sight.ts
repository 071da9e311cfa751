import { float, uniform } from "three/tsl";
import { type Camera, type Node, Vector3 } from "three/webgpu";
import type { Vec3 } from "../../shared/vectors.ts";
import type { ViewportSize } from "../gpu/viewport.ts";
import type { Quality } from "../quality.ts";

/** What a layer needs to know about the frame that is about to be drawn. */
export interface FrameView {
  readonly frame: { readonly time: number };
  readonly camera: Camera;
  readonly size: ViewportSize;
  readonly quality: Quality;
  readonly headset?: { readonly eyePixels: number };
  /** The camera's position, and the scene's origin, in world coordinates. */
  readonly viewpoint: Vec3;
  readonly origin: Vec3;
}

/**
 * How large an entity looks from the runtime's camera. Every pass, a shadow's too, takes its level of
 * detail and its range from here, so that all agree on the shape.
 */
export class Sight {
  /** The camera, relative to the layer's origin. */
  private readonly eye = uniform(new Vector3());
  /** x: pixels for a metre, a metre away. y: 1 with perspective, else 0. z: the fewest pixels that are drawn. */
  private readonly lens = uniform(new Vector3());

  update({ camera, size, headset, quality, viewpoint }: FrameView, layerOrigin: Vec3): void {
    const { elements } = camera.projectionMatrix;
    const lens = this.lens.value;
    this.eye.value.subVectors(viewpoint, layerOrigin);
    lens.x = (quality.detail * (headset?.eyePixels ?? size.height) * Math.abs(elements[5])) / 2;
    lens.y = elements[15] === 0 ? 1 : 0;
    // Without perspective all are equally small, and would vanish together.
    lens.z = quality.detail * quality.minPixels * lens.y;
  }

  /** `pixels` is scaled by the quality's detail. */
  judge(position: Node<"vec3">, radius: Node<"float">, maxDistance: Node<"float">) {
    const distance = position.distance(this.eye);
    const divisor = float(1).add(distance.max(1e-3).sub(1).mul(this.lens.y));
    const pixels = radius.mul(2).mul(this.lens.x).div(divisor);
    return {
      pixels,
      isInRange: distance.lessThanEqual(maxDistance).and(pixels.greaterThanEqual(this.lens.z)),
    };
  }
}

/** Shaders need not handle infinity. */
export const finite = (number: number) => Math.min(number, 1e30);

export function largestOf(scale: Node<"vec3">): Node<"float"> {
  const { x, y, z } = scale.abs();
  return x.max(y).max(z);
}
