import type { Runtime } from "skein3d";
import { PerspectiveCamera } from "three/webgpu";
import { addOrbit } from "../shared/orbit.ts";

export function addCamera(runtime: Runtime): void {
  const camera = new PerspectiveCamera(32, 1, 2, 900);
  camera.position.set(36, 96, 116);
  const orbit = addOrbit(runtime, camera, {
    narrowestAspect: 1.15,
    screenSpacePanning: false,
    minDistance: 12,
    maxDistance: 260,
    maxPolarAngle: 1.4,
    maxTargetRadius: 70,
  });
  // In a wide window the town stands to the right of the panel.
  orbit.target.set(camera.aspect > 1 ? -8 : 2, 0, 12);
}
