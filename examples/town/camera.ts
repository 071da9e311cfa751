import type { Runtime } from "skein3d";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { PerspectiveCamera } from "three/webgpu";

export function addCamera(runtime: Runtime): void {
  const camera = new PerspectiveCamera(32, 1, 2, 900);
  camera.position.set(36, 96, 116);
  runtime.camera = camera;
  const orbit = Object.assign(new OrbitControls(camera, runtime.canvas), {
    enableDamping: true,
    screenSpacePanning: false,
    minDistance: 12,
    maxDistance: 260,
    maxPolarAngle: 1.4,
    maxTargetRadius: 70,
  });
  orbit.target.set(-4, 0, 12);
  runtime.on("frame", ({ delta }) => orbit.update(delta));
}
