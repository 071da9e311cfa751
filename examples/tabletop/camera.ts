import type { Runtime } from "skein3d";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { PerspectiveCamera } from "three/webgpu";

/** In a window narrower than this shape, the view widens to keep the table in it. */
const NARROWEST_ASPECT = 1.25;

export function addCamera(runtime: Runtime): OrbitControls {
  const camera = new PerspectiveCamera(36, 1, 0.5, 200);
  camera.position.set(0, 10, 14.6);
  runtime.camera = camera;
  const fit = () => {
    camera.zoom = Math.min(1, camera.aspect / NARROWEST_ASPECT);
    camera.updateProjectionMatrix();
  };
  fit();
  runtime.on("resize", fit);

  const orbit = Object.assign(new OrbitControls(camera, runtime.canvas), {
    enableDamping: true,
    enablePan: false,
    minDistance: 9,
    maxDistance: 32,
    maxPolarAngle: 1.25,
  });
  orbit.target.set(0, -0.3, 0.5);
  runtime.on("frame", ({ delta }) => orbit.update(delta));
  return orbit;
}
