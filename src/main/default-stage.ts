// What a runtime shows when the game has set up nothing yet.

import { Color, DirectionalLight, HemisphereLight, PerspectiveCamera, Scene } from "three/webgpu";

export function defaultScene(): Scene {
  const scene = new Scene();
  scene.background = new Color(0x0b1420);
  return scene;
}

export function defaultCamera(): PerspectiveCamera {
  const camera = new PerspectiveCamera(55, 1, 0.1, 5000);
  camera.position.set(0, 28, 52);
  camera.lookAt(0, 0, 0);
  return camera;
}

export function lightIfUnlit(scene: Scene): void {
  if (scene.environment !== null || scene.getObjectByProperty("isLight", true) !== undefined) return;
  const sun = new DirectionalLight(0xffffff, 2.2);
  sun.position.set(30, 80, 20);
  sun.castShadow = true;
  Object.assign(sun.shadow.camera, { left: -50, right: 50, top: 50, bottom: -50, far: 200 });
  sun.shadow.mapSize.setScalar(2048);
  sun.shadow.normalBias = 0.05;
  scene.add(new HemisphereLight(0xcfe4ff, 0x2a3038, 1), sun, sun.target);
}
