import { type Camera, Matrix4, WebGPUCoordinateSystem } from "three";
import { SkeinError } from "../../shared/errors.ts";
import { type FrameViewport, LIMITS } from "../../shared/stream/terms.ts";

/** In pixels from the top left. */
export interface StreamViewport {
  camera: Camera;
  x?: number;
  y?: number;
  width: number;
  height: number;
}

/** A camera alone gets a viewport of its own shape, as high as the client's canvas. */
export type StreamView = Camera | StreamViewport[];

const FLIP_Y = new Matrix4().makeScale(1, -1, 1);
/** Also from a depth of -1 to 1 to one of 0 to 1. */
const FROM_OPENGL = new Matrix4(1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 0.5, 0.5, 0, 0, 0, 1);

export function viewportsOf(view: StreamView, clientHeight: number): FrameViewport[] {
  const viewports = Array.isArray(view) ? view : [filling(checked(view), clientHeight)];
  return viewports.map(({ camera, x = 0, y = 0, width, height }) => {
    checked(camera).updateWorldMatrix(true, false);
    const toWire = camera.coordinateSystem === WebGPUCoordinateSystem ? FLIP_Y : FROM_OPENGL;
    return {
      x: Math.round(x),
      y: Math.round(y),
      width: Math.round(width),
      height: Math.round(height),
      view: camera.matrixWorldInverse.clone().transpose().elements,
      projection: toWire.clone().multiply(camera.projectionMatrix).transpose().elements,
    };
  });
}

function filling(camera: Camera, height: number): StreamViewport {
  const { elements } = camera.projectionMatrix;
  const width = height * Math.abs(elements[5] / elements[0]);
  const scale = Math.min(1, LIMITS.viewportPixels / width);
  return { camera, width: width * scale, height: height * scale };
}

function checked(camera: Camera): Camera {
  if (camera?.isCamera) return camera;
  const fix = "Give a three.js camera, or a list of { camera, x, y, width, height }.";
  throw new SkeinError("bad-argument", "The view to send has no camera.", fix);
}
