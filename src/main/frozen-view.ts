import {
  type Camera,
  Frustum,
  Matrix4,
  type Plane,
  Ray,
  type Vector2,
  Vector3,
  WebGPUCoordinateSystem,
} from "three/webgpu";
import type { Vec3 } from "../shared/vectors.ts";
import type { ViewportSize } from "./gpu/viewport.ts";

/** The camera as one frame was drawn, in scene coordinates. The same object on every frame: copy what you keep. */
export interface View extends ViewportSize {
  readonly viewMatrix: Readonly<Matrix4>;
  readonly projectionMatrix: Readonly<Matrix4>;
  readonly viewProjectionMatrix: Readonly<Matrix4>;
  readonly inverseViewProjectionMatrix: Readonly<Matrix4>;
  readonly position: Readonly<Vector3>;
  readonly frustum: Frustum;
  readonly isPerspective: boolean;
  /** `runtime.origin` on that frame. */
  readonly origin: Readonly<Vector3>;
}

/** A ray that leans less than this towards a plane is parallel, but for rounding. */
const PARALLEL = 1e-9;
const scratch = { point: new Vector3(), ray: new Ray() };

export class FrozenView implements View {
  readonly viewMatrix = new Matrix4();
  readonly projectionMatrix = new Matrix4();
  readonly viewProjectionMatrix = new Matrix4();
  readonly inverseViewProjectionMatrix = new Matrix4();
  readonly position = new Vector3();
  readonly frustum = new Frustum();
  readonly origin = new Vector3();
  isPerspective = true;
  width = 1;
  height = 1;
  pixelRatio = 1;
  /** From the camera's space to the scene's. */
  readonly cameraMatrix = new Matrix4();
  private readonly inverseProjection = new Matrix4();
  /** The near plane's depth in clip space. */
  private nearDepth = -1;

  freeze(camera: Camera, size: ViewportSize, origin: Vec3): void {
    camera.updateWorldMatrix(true, false);
    const { coordinateSystem, reversedDepth } = camera;
    this.cameraMatrix.copy(this.viewMatrix.copy(camera.matrixWorldInverse)).invert();
    this.inverseProjection.copy(this.projectionMatrix.copy(camera.projectionMatrix)).invert();
    this.viewProjectionMatrix.multiplyMatrices(this.projectionMatrix, this.viewMatrix);
    this.inverseViewProjectionMatrix.multiplyMatrices(this.cameraMatrix, this.inverseProjection);
    this.frustum.setFromProjectionMatrix(this.viewProjectionMatrix, coordinateSystem, reversedDepth);
    this.position.setFromMatrixPosition(camera.matrixWorld);
    this.origin.copy(origin);
    this.isPerspective = this.projectionMatrix.elements[15] === 0;
    this.nearDepth = reversedDepth ? 1 : coordinateSystem === WebGPUCoordinateSystem ? 0 : -1;
    this.width = size.width;
    this.height = size.height;
    this.pixelRatio = size.pixelRatio;
  }

  /** The point of the near plane at (x, y), each from -1 to 1, in the camera's space. */
  onNearPlane(x: number, y: number, out: Vector3): Vector3 {
    return out.set(x, y, this.nearDepth).applyMatrix4(this.inverseProjection);
  }

  toRay(x: number, y: number, out: Ray): Ray {
    const near = this.onNearPlane((2 * x) / this.width - 1, 1 - (2 * y) / this.height, out.origin);
    if (this.isPerspective) {
      out.direction.copy(near);
      out.origin.setScalar(0);
    } else out.direction.set(0, 0, -1);
    out.applyMatrix4(this.cameraMatrix).origin.add(this.origin);
    return out;
  }

  toPlane(x: number, y: number, plane: Plane, out: Vector3): Vector3 | null {
    const ray = this.toRay(x, y, scratch.ray);
    return Math.abs(plane.normal.dot(ray.direction)) > PARALLEL ? ray.intersectPlane(plane, out) : null;
  }

  toScreen(world: Vec3, out: Vector2): Vector2 | null {
    const { point } = scratch;
    // Behind is where no ray from the screen goes.
    const start = this.isPerspective ? 0 : this.onNearPlane(0, 0, point).z;
    point.subVectors(world, this.origin).applyMatrix4(this.viewMatrix);
    if (!(point.z < start)) return null;
    point.applyMatrix4(this.projectionMatrix);
    if (!Number.isFinite(point.x + point.y)) return null;
    out.x = ((1 + point.x) * this.width) / 2;
    out.y = ((1 - point.y) * this.height) / 2;
    return out;
  }
}
