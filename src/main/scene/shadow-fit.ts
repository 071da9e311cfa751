import { Matrix4, Vector3 } from "three/webgpu";
import type { FrozenView } from "../frozen-view.ts";

const ZERO = new Vector3();
/** Texels round the sphere, for snapping and the filter. */
const MARGIN = 4;
const scratch = { corner: new Vector3(), middle: new Vector3(), step: new Vector3(), axis: new Vector3() };

/**
 * Where the sun's shadow map lies. It covers a sphere, whose size does not change as the camera turns, and it
 * moves by whole texels, so a caster that stands still covers the same texels on every frame.
 */
export class ShadowFit {
  /** In world coordinates. */
  readonly centre = new Vector3();
  /** Half of the map's side, in metres. */
  radius = 1;
  /** Its X and Y run along the map, and its Z points at the sun. */
  readonly axes = new Matrix4();
  readonly up = new Vector3(0, 1, 0);

  /** `distance` is how far in front of the camera there are shadows. */
  update(view: FrozenView, toSun: Vector3, settings: { distance: number; resolution: number }): void {
    const { corner, middle, step, axis } = scratch;
    const { distance, resolution } = settings;
    const near = -view.onNearPlane(0, 0, middle).z;
    const far = view.isPerspective ? Math.max(near, distance) : near + distance;
    const spread = view.isPerspective ? far / near : 1;
    const nearReach = view.onNearPlane(1, 1, corner).distanceTo(middle);
    const farReach = nearReach * spread;
    // Equally far from the near corners and the far ones, unless that is past the far plane.
    const depth = Math.min(far, (near + far + (farReach ** 2 - nearReach ** 2) / (far - near || 1)) / 2);
    const needed = (Math.hypot(far - depth, farReach) * resolution) / (resolution - 2 * MARGIN);
    // In steps of 9%, so that a zoom changes the texels now and then instead of on every frame.
    this.radius = 2 ** (Math.ceil(8 * Math.log2(needed)) / 8);
    if (view.isPerspective) middle.multiplyScalar(depth / near);
    middle.z = -depth;
    middle.applyMatrix4(view.cameraMatrix).add(view.origin);

    // Carrying the last frame's Y over keeps the map from spinning as the sun passes overhead.
    if (Math.abs(this.up.dot(toSun)) > 0.99) this.up.set(toSun.y, toSun.z, -toSun.x).cross(toSun);
    this.up.setFromMatrixColumn(this.axes.lookAt(toSun, ZERO, this.up), 1);
    // Steps are counted from the last centre: a grid fixed at the origin would race past when the sun moves.
    const texel = (2 * this.radius) / resolution;
    step.subVectors(middle, this.centre);
    for (let column = 0; column < 3; column++) {
      axis.setFromMatrixColumn(this.axes, column);
      this.centre.addScaledVector(axis, Math.round(step.dot(axis) / texel) * texel);
    }
    // One frame with a broken camera must not spoil the rest.
    if (!Number.isFinite(this.centre.lengthSq())) this.centre.setScalar(0);
  }
}
