import type { Runtime } from "skein3d";
import { PerspectiveCamera } from "three/webgpu";
import { addOrbit } from "../shared/orbit.ts";

export function addCamera(runtime: Runtime): void {
  const camera = new PerspectiveCamera(32, 1, 2, 900);
  // A tall screen has room for the town as seen from higher up. In a wide one it stands to the right of the panel.
  const isTall = runtime.size.width < runtime.size.height;
  if (isTall) camera.position.set(8, 140, 72);
  else camera.position.set(36, 96, 116);
  const orbit = addOrbit(runtime, camera, {
    narrowestAspect: 1.25,
    screenSpacePanning: false,
    minDistance: 12,
    maxDistance: 260,
    maxPolarAngle: 1.4,
    maxTargetRadius: 70,
  });
  if (!isTall) orbit.target.set(-8, 0, 12);
}
