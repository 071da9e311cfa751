import type { Runtime } from "skein3d";
import type { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { PerspectiveCamera } from "three/webgpu";
import { addOrbit } from "../shared/orbit.ts";

export function addCamera(runtime: Runtime): OrbitControls {
  const camera = new PerspectiveCamera(36, 1, 0.5, 200);
  // A tall screen has room for the table as seen from higher up.
  if (runtime.size.width < runtime.size.height) camera.position.set(0, 14.5, 10);
  else camera.position.set(0, 10, 14.6);
  const orbit = addOrbit(runtime, camera, {
    narrowestAspect: 1.25,
    enablePan: false,
    minDistance: 9,
    maxDistance: 32,
    maxPolarAngle: 1.25,
  });
  orbit.target.set(0, -0.3, 0.5);
  return orbit;
}
