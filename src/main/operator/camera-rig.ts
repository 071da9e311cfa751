import { type Camera, MathUtils, OrthographicCamera, PerspectiveCamera, Vector3 } from "three/webgpu";
import type { Vec3 } from "../../shared/vectors.ts";
import type { ViewportSize } from "../gpu/viewport.ts";
import type { Frame } from "../runtime-types.ts";

const TURN = 2 * Math.PI;
const PITCH = -0.153 * TURN;
const TWIST_RATE = 8;
const FOLLOW_RATE = 4;
/** In view heights a second. */
const PAN_SPEED = 0.5;
const ZOOM_STEP = 5;
export const MIN_ZOOM = 10;
export const STANDARD_MAX_ZOOM = 60;
/** At this angle, perspective shows `zoom` metres at the pivot, as the orthographic view does. */
const FIELD_OF_VIEW = MathUtils.radToDeg(2 * Math.atan(0.5));

/** The operator's camera: it looks down at a pivot from `zoom` metres away, at a fixed pitch. */
export class CameraRig {
  /** In world coordinates. */
  readonly pivot = new Vector3();
  /** Also the view's height in metres. */
  zoom = 40;
  /** About world Y, in whole turns from 0 to 1. */
  twist = 0;
  targetTwist = 0;
  isPerspective = false;
  /** From -1 to 1: right, and up the screen. */
  readonly pan = { right: 0, forward: 0 };

  private readonly orthographic = new OrthographicCamera();
  private readonly perspective = new PerspectiveCamera(FIELD_OF_VIEW);
  private readonly shape = { zoom: 0, aspect: 0 };

  constructor(private readonly maxZoom: number) {
    this.orthographic.rotation.order = this.perspective.rotation.order = "YXZ";
  }

  get camera(): Camera {
    return this.isPerspective ? this.perspective : this.orthographic;
  }

  turn(quarters: number): void {
    this.targetTwist = MathUtils.euclideanModulo(this.targetTwist + quarters / 4, 1);
  }

  /** Past the standard range, steps grow with the view, or a large world would take a hundred of them. */
  stepZoom(direction: number): void {
    const larger = direction > 0 ? this.zoom + 1 : this.zoom;
    const step = larger <= STANDARD_MAX_ZOOM ? ZOOM_STEP : ZOOM_STEP * Math.round(this.zoom / 30);
    this.zoom = MathUtils.clamp(this.zoom + Math.sign(direction) * step, MIN_ZOOM, this.maxZoom);
  }

  /** Moves the ground with a pointer that was dragged by a fraction of the view's height. */
  drag(right: number, down: number): void {
    this.slide(-right * this.zoom, (down * this.zoom) / Math.sin(-PITCH));
  }

  survey({ delta }: Frame): void {
    const gap = MathUtils.euclideanModulo(this.targetTwist - this.twist + 0.5, 1) - 0.5;
    this.twist = MathUtils.euclideanModulo(this.twist + gap * Math.min(1, TWIST_RATE * delta), 1);
    const { right, forward } = this.pan;
    if (right === 0 && forward === 0) return;
    const metres = (PAN_SPEED * this.zoom * delta) / Math.hypot(right, forward);
    this.slide(right * metres, forward * metres);
  }

  follow(target: Vec3, { delta }: Frame): void {
    this.pivot.lerp(target, Math.min(1, FOLLOW_RATE * delta));
  }

  /** `origin` is the world position of the scene's. */
  placeCamera(origin: Vec3, size: ViewportSize): void {
    const { camera, zoom, shape } = this;
    const aspect = size.width / size.height;
    if (zoom !== shape.zoom || aspect !== shape.aspect) this.reshape(aspect);
    camera.rotation.set(PITCH, this.twist * TURN, 0);
    camera.position.set(0, 0, zoom).applyQuaternion(camera.quaternion).add(this.pivot).sub(origin);
    camera.updateMatrixWorld();
  }

  private reshape(aspect: number): void {
    const { zoom, orthographic, perspective } = this;
    Object.assign(this.shape, { zoom, aspect });
    const [top, right] = [zoom / 2, (aspect * zoom) / 2];
    // The near plane is behind the camera, so that zooming in cuts nothing tall away.
    Object.assign(orthographic, { top, bottom: -top, right, left: -right, near: -200, far: 400 + 4 * zoom });
    Object.assign(perspective, { aspect, near: zoom / 100, far: 400 + 20 * zoom });
    orthographic.updateProjectionMatrix();
    perspective.updateProjectionMatrix();
  }

  /** Along the ground, relative to the view. */
  private slide(right: number, forward: number): void {
    const sin = Math.sin(this.twist * TURN);
    const cos = Math.cos(this.twist * TURN);
    this.pivot.x += right * cos - forward * sin;
    this.pivot.z -= right * sin + forward * cos;
  }
}
