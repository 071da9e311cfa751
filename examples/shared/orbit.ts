import type { Runtime } from "skein3d";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { PerspectiveCamera } from "three/webgpu";
import { axis, zoomAxis } from "./keys.ts";

/** While a key is held: radians, doublings and pixels a second. */
const [TURNING, ZOOMING, PANNING] = [1.4, 1.3, 500];

interface Settings extends Partial<OrbitControls> {
  /** In a window narrower than this shape, the view widens to keep the scene in it. */
  narrowestAspect: number;
}

/** Gives the runtime a camera that a mouse, fingers or keys turn, pan and zoom. */
export function addOrbit(
  runtime: Runtime,
  camera: PerspectiveCamera,
  { narrowestAspect, ...settings }: Settings,
): OrbitControls {
  runtime.camera = camera;
  const fit = () => {
    camera.zoom = Math.min(1, camera.aspect / narrowestAspect);
    camera.updateProjectionMatrix();
  };
  fit();
  runtime.on("resize", fit);

  const orbit = Object.assign(new OrbitControls(camera, runtime.canvas), { enableDamping: true }, settings);
  runtime.on("frame", ({ delta }) => {
    if (!orbit.enabled) return;
    const [left, up] = [axis("ArrowRight", "ArrowLeft"), axis("ArrowDown", "ArrowUp")];
    const [across, ahead] = [axis("KeyD", "KeyA"), axis("KeyS", "KeyW")];
    if (left) orbit.rotateLeft(left * TURNING * delta);
    if (up) orbit.rotateUp(0.5 * up * TURNING * delta);
    if (zoomAxis()) orbit.dollyIn(0.5 ** (zoomAxis() * ZOOMING * delta));
    if (orbit.enablePan && (across || ahead)) orbit.pan(across * PANNING * delta, ahead * PANNING * delta);
    orbit.update(delta);
  });
  return orbit;
}
